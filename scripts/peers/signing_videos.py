"""Videos of signing, composed from still pictures: uneven holds, jitter and empty gaps. None is filmed."""

import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from sklearn.datasets import load_sample_images

cv2.setNumThreads(1)

WIDTH, HEIGHT = 640, 480


@dataclass
class Shot:
    seconds: float
    draw: Callable[[float], np.ndarray]  # a BGR frame, from the seconds since the shot began


def frames_of(shots: Iterable[Shot], rate: float) -> Iterator[np.ndarray]:
    """The same scene whatever the rate."""
    start, index = 0.0, 0
    for shot in shots:
        while index / rate < start + shot.seconds:
            yield shot.draw(index / rate - start)
            index += 1
        start += shot.seconds


def write_video(file: Path, shots: Iterable[Shot], rate: float) -> Path:
    frames = frames_of(shots, rate)
    first = next(frames)
    source = (
        f"-f rawvideo -pixel_format bgr24 -video_size {first.shape[1]}x{first.shape[0]} -framerate {rate}"
    )
    coding = "-c:v libx264 -preset superfast -crf 20 -pix_fmt yuv420p -threads 1"
    command = ["ffmpeg", "-v", "error", "-y", *source.split(), "-i", "-", *coding.split(), f"file:{file}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        for frame in chain([first], frames):
            encoder.stdin.write(frame.tobytes())
    if encoder.returncode != 0:
        raise RuntimeError(f"ffmpeg could not write {file}")
    return file


def wobble(random: Generator, most: list[float]) -> Callable[[float], np.ndarray]:
    """Values that wander smoothly within ±most."""
    speeds, phases = random.uniform(2, 9, (2, len(most))), random.uniform(0, 7, (2, len(most)))
    return lambda time: np.sin(speeds * time + phases).mean(0) * most


def spell(words: list[list[Shot]], gap: Callable[[int, float], Shot], random: Generator) -> Iterator[Shot]:
    """Short gaps between a word's signs, and a pause after it. `gap` is given the word's number."""
    for number, word in enumerate(words):
        for sign in word:
            yield gap(number, random.uniform(0.25, 0.5))
            yield sign
        yield gap(number, random.uniform(1, 1.5))


def filling_frame(file: Path, side: int, random: Generator) -> Shot:
    picture = cv2.resize(cv2.imread(str(file)), (side, side), interpolation=cv2.INTER_AREA)
    jitter = wobble(random, [4, 0.04, 0.03 * side, 0.03 * side])

    def draw(time: float) -> np.ndarray:
        angle, zoom, right, down = jitter(time)
        warp = cv2.getRotationMatrix2D((side / 2, side / 2), angle, 1 + zoom)
        warp[:, 2] += (right, down)
        return cv2.warpAffine(picture, warp, (side, side), borderMode=cv2.BORDER_REPLICATE)

    return Shot(random.uniform(0.5, 1.3), draw)


def empty_frame(seconds: float, side: int, random: Generator) -> Shot:
    """Black, white or grey, evenly or unevenly lit, clean or noisy."""
    wall = random.choice([0, 255, random.uniform(20, 235)]) + random.choice([0, 40]) * np.linspace(
        -1, 1, side
    )
    noises = random.normal(0, random.choice([0, 4, 15, 60]), (3, side, side))
    frames = [
        cv2.cvtColor(np.clip(wall + noise, 0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR) for noise in noises
    ]
    return Shot(seconds, lambda time: frames[int(time * 30) % 3])


def cut_out(file: Path) -> tuple[np.ndarray, np.ndarray]:
    """A digit's picture, and how much of each pixel is hand: what is more saturated than the white wall."""
    picture = cv2.resize(cv2.imread(str(file)), (200, 200), interpolation=cv2.INTER_AREA)
    blue, _, red = cv2.split(cv2.GaussianBlur(picture, (3, 3), 0).astype(np.float32))
    warmth = np.clip(128 + 255 * (red - blue) / (red + blue + 40), 0, 255).astype(np.uint8)
    mask = cv2.threshold(warmth, 0, 1, cv2.THRESH_OTSU)[1]
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    largest = labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    return picture, cv2.GaussianBlur(largest.astype(np.float32), (3, 3), 0)


def moving_over(background: np.ndarray, file: Path, random: Generator) -> Shot:
    picture, alpha = cut_out(file)
    side = int(random.uniform(200, 340))
    room = np.array([WIDTH - side, HEIGHT - side])
    start, velocity = random.uniform(0, room), random.uniform(-70, 70, 2)
    jitter = wobble(random, [6, 0.03])

    def draw(time: float) -> np.ndarray:
        angle, zoom = jitter(time)
        warp = cv2.getRotationMatrix2D((100, 100), angle, (1 + zoom) * side / 200)
        warp[:, 2] += side / 2 - 100
        hand, cover = (cv2.warpAffine(layer, warp, (side, side)) for layer in (picture, alpha))
        left, top = np.clip(start + velocity * time, 0, room).astype(int)
        frame = background.copy()
        behind = frame[top : top + side, left : left + side]
        behind[:] = cv2.blendLinear(hand, behind, cover, 1 - cover)
        return frame

    return Shot(random.uniform(0.5, 1.3), draw)


def true_box(photo: Path) -> np.ndarray:
    """Left, top, right and bottom, from the photo's YOLO label."""
    label = (photo.parents[1] / "labels" / photo.name).with_suffix(".txt")
    x, y, width, height = map(float, label.read_text().split()[1:5])
    return np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2])


def rooms(photos: list[Path]) -> list[np.ndarray]:
    """What lies above the hand, in the photos that have enough of it: walls, wooden floors and furniture."""
    found = []
    for photo in photos:
        if (top := true_box(photo)[1]) > 0.25:
            picture = cv2.imread(str(photo))
            found.append(picture[: int(top * len(picture))])
    return found


def background(number: int, rooms: list[np.ndarray], random: Generator) -> np.ndarray:
    """In turn: paint of any colour, a room, coloured clutter, and part of a photo of a temple or a flower."""
    kind = number % 4
    if kind in (0, 2):
        light = random.uniform(0.85, 1.1, (3, 3, 1)) * random.uniform(30, 230, 3)
        wall = cv2.resize(light, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC).clip(0, 255).astype(np.uint8)
        for _ in range(12 if kind == 2 else 0):
            corner = random.integers(-50, [WIDTH, HEIGHT])
            far = corner + random.integers(20, 220, 2)
            cv2.rectangle(wall, corner.tolist(), far.tolist(), random.uniform(0, 255, 3).tolist(), cv2.FILLED)
        return wall
    if kind == 1:
        source = rooms[random.integers(len(rooms))]
    else:
        source = load_sample_images().images[random.integers(2)][..., ::-1]
    width = int(min(source.shape[1], source.shape[0] * WIDTH / HEIGHT) * random.uniform(0.7, 1))
    height = width * HEIGHT // WIDTH
    top, left = random.integers(0, [source.shape[0] - height + 1, source.shape[1] - width + 1])
    return cv2.resize(
        source[top : top + height, left : left + width], (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC
    )


def still(picture: np.ndarray, seconds: float) -> Shot:
    return Shot(seconds, lambda _: picture)
