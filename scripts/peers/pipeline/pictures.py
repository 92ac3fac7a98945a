"""Decoding, preparing and augmenting with the OpenCV calls that arsl makes."""

import csv
import multiprocessing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

# The callers spread whole pictures over the cores.
cv2.setNumThreads(1)


@dataclass
class Split:
    """What `arsl split` writes."""

    paths: list[str]
    classes: list[str]
    labels: np.ndarray
    rows: dict[str, np.ndarray]  # of each part


def read_split(file: Path | str) -> Split:
    with open(file, encoding="utf-8-sig", newline="") as stream:
        records = list(csv.DictReader(stream))
    classes = list(dict.fromkeys(record["label"] for record in records))
    parts = np.array([record["part"] for record in records])
    return Split(
        [record["path"] for record in records],
        classes,
        np.array([classes.index(record["label"]) for record in records]),
        {part: np.flatnonzero(parts == part) for part in ("train", "validation", "test")},
    )


def decode(file: Path, size: int) -> np.ndarray:
    """BGR. A large photo is shrunk while it is decoded."""
    flag = cv2.IMREAD_COLOR
    if file.stat().st_size > 100_000:
        with Image.open(file) as header:
            spare = max(header.size) / max(320, 2 * size)
        reductions = {
            8: cv2.IMREAD_REDUCED_COLOR_8,
            4: cv2.IMREAD_REDUCED_COLOR_4,
            2: cv2.IMREAD_REDUCED_COLOR_2,
        }
        flag = next((reduced for factor, reduced in reductions.items() if spare >= factor), flag)
    return cv2.imread(str(file), flag)


def fit_in_square(picture: np.ndarray, size: int) -> np.ndarray:
    scale = size / max(picture.shape[:2])
    height, width = (round(side * scale) for side in picture.shape[:2])
    picture = cv2.resize(
        picture, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    )
    if height == width:
        return picture
    top, left = (size - height) // 2, (size - width) // 2
    return cv2.copyMakeBorder(
        picture, top, size - height - top, left, size - width - left, cv2.BORDER_CONSTANT
    )


def read_batch(files: list[Path], size: int) -> np.ndarray:
    """RGB bytes as [count, size, size, 3]."""
    return np.stack(
        [fit_in_square(cv2.cvtColor(decode(file, size), cv2.COLOR_BGR2RGB), size) for file in files]
    )


def batches(files: list[Path], batch: int) -> list[list[Path]]:
    return [files[start : start + batch] for start in range(0, len(files), batch)]


def augmented(picture: np.ndarray, most: dict[str, float], random: np.random.Generator) -> np.ndarray:
    size = picture.shape[0]
    angle, zoom, gain, right, down = random.uniform(-1, 1, 5)
    warp = cv2.getRotationMatrix2D(((size - 1) / 2,) * 2, angle * most["rotation"], 1 + zoom * most["zoom"])
    warp[:, 2] += np.array([right, down]) * size * most["shift"]
    toned = cv2.convertScaleAbs(picture, alpha=1 + gain * most["brightness"])
    return cv2.warpAffine(toned, warp, (size, size), borderMode=cv2.BORDER_REPLICATE)


def equalise_file(root: Path, out: Path, size: int, path: str) -> None:
    separated = cv2.cvtColor(decode(root / path, size), cv2.COLOR_BGR2YCrCb)
    separated[..., 0] = cv2.createCLAHE(2, (8, 8)).apply(separated[..., 0])
    picture = fit_in_square(cv2.cvtColor(separated, cv2.COLOR_YCrCb2BGR), size)
    cv2.imwrite(str((out / path).with_suffix(".png")), picture)


def prepare(root: str, split: str, out: str, size: int, threads: int) -> None:
    """As `arsl prepare --steps ahe`."""
    paths = read_split(split).paths
    for folder in {Path(out, path).parent for path in paths}:
        folder.mkdir(parents=True, exist_ok=True)
    with multiprocessing.get_context("fork").Pool(threads) as pool:
        pool.map(partial(equalise_file, Path(root), Path(out), size), paths, chunksize=32)
