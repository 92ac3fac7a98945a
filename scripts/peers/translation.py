"""Measures `arsl translate` on videos composed from held-out pictures, and on photos with true boxes.

Prints JSON. RUN is a run's folder, or a results folder with one run. Settings are chosen with
--part validation; the published figures are the test part's.
"""

import argparse
import csv
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import signing_videos as videos
import yaml  # type: ignore[import-untyped]
from numpy.random import Generator

TEXT = (
    "سلام مدرسة كتاب بيت ملح شمس قمر طعام صديق عمل طبيب شارع مدينة بحر جبل حديقة سيارة "
    "قطار هاتف نافذة خبز حليب تفاح زيت ثوب ذهب مريض ظهر غرفة فندق لغة وقت يوم ليل "
    "صباح شكرا ممتاز جامعة طائرة عائلة مطر ثلج نظارة رياضة خريطة دقيقة لذيذ وزير ضيف باب"
)
DIGITS = "٠١٢٣٤٥٦٧٨٩"
ROOT = Path(__file__).resolve().parents[2]


def edit_distance(first: Sequence[str], second: Sequence[str]) -> int:
    row = list(range(len(second) + 1))
    for i, one in enumerate(first):
        above, row = row, [i + 1]
        for j, other in enumerate(second):
            row.append(min(above[j] + (one != other), above[j + 1] + 1, row[j] + 1))
    return row[-1]


class Trial:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.run = next(iter(sorted(options.run.glob("runs/*"))), options.run)
        self.options = options
        self.scratch = scratch
        data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "arsl"
        self.data = Path(os.environ.get("ARSL_DATA") or data)

    def random(self) -> Generator:
        return np.random.default_rng([self.options.seed, self.options.part == "test"])

    def command(self, name: str, *arguments: Any) -> list[str]:
        program = os.environ.get("ARSL_BINARY") or ROOT / "scripts/arsl"
        return [str(word) for word in (program, name, self.run, *arguments, "--threads", 1)]

    def arsl(self, name: str, *arguments: Any) -> str:
        return subprocess.run(
            self.command(name, *arguments), stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def translate(self, source: Path, crop: str | None) -> dict[str, Any]:
        return json.loads(self.arsl("translate", source, "--json", *(["--crop", crop] if crop else [])))

    def held_out(self, dataset: str) -> dict[str, list[Path]]:
        """The pictures of each label in the chosen part of the run's split."""
        with open(self.run / "split.csv", encoding="utf-8-sig", newline="") as stream:
            rows = [row for row in csv.DictReader(stream) if row["part"] == self.options.part]
        folders = (Path(folder) for folder, _, _ in os.walk(self.data / dataset))
        root = next(folder for folder in folders if (folder / rows[0]["path"]).exists())
        pictures = defaultdict(list)
        for row in rows:
            pictures[row["label"]].append(root / row["path"])
        return pictures

    def photos(self) -> list[Path]:
        part = "test" if self.options.part == "test" else "valid"
        return sorted((self.data / "asl_letters_yolo" / part / "images").iterdir())

    def wrong_pictures(self, files: list[Path]) -> int:
        labels = [answer["label"] for answer in json.loads(self.arsl("predict", *files, "--json"))]
        return sum(label != file.parent.name for label, file in zip(labels, files, strict=True))

    def score(self, video: Path, truth: str, crop: str | None) -> dict[str, Any]:
        """Errors are edits, spaces included; the rate is over the signs alone."""
        result = self.translate(video, crop)
        errors = edit_distance(truth, result["text"])
        return {
            "errors": errors,
            "rate": round(errors / len(truth.replace(" ", "")), 4),
            "view": result["view"],
            "text": result["text"],
        }


def labels_by_letter() -> dict[str, str]:
    card = yaml.safe_load((ROOT / "datasets/arsl2018.yaml").read_text())
    return {entry["letter"].replace("أ", "ا"): name for name, entry in card["classes"].items()}


def letters(trial: Trial) -> dict[str, Any]:
    """Fifty words from ArSL2018. Each hold is one picture, so voting has no second picture to lean on."""
    pictures, labels, random = trial.held_out("arsl2018"), labels_by_letter(), trial.random()
    files = [
        [pictures[labels[letter]][random.integers(len(pictures[labels[letter]]))] for letter in word]
        for word in TEXT.split()
    ]
    side = 128
    holds = [[videos.filling_frame(file, side, random) for file in word] for word in files]
    shots = list(videos.spell(holds, lambda _, seconds: videos.empty_frame(seconds, side, random), random))
    every = [file for word in files for file in word]
    result: dict[str, Any] = {"signs": len(every), "wrong as single pictures": trial.wrong_pictures(every)}
    for rate in (15, 30):
        video = videos.write_video(trial.scratch / f"letters-{rate}.mp4", shots, rate)
        result[f"{rate} frames a second"] = trial.score(video, TEXT, trial.options.crop or "none")
    return result


def digits(trial: Trial) -> dict[str, Any]:
    """Numbers of five digits, each over another background."""
    pictures, random = trial.held_out("digits"), trial.random()
    files = [file for label in sorted(pictures) for file in pictures[label]]
    files = [files[i] for i in random.permutation(len(files))[:120]]
    numbers = [files[start : start + 5] for start in range(0, len(files), 5)]
    rooms = videos.rooms(trial.photos())
    scenes = [videos.background(index, rooms, random) for index in range(len(numbers))]
    holds = [
        [videos.moving_over(scene, file, random) for file in number]
        for scene, number in zip(scenes, numbers, strict=True)
    ]
    shots = videos.spell(holds, lambda index, seconds: videos.still(scenes[index], seconds), random)
    video = videos.write_video(trial.scratch / "digits.mp4", shots, 15)
    truth = " ".join("".join(DIGITS[int(file.parent.name)] for file in number) for number in numbers)
    alone = {"signs": len(files), "wrong as single pictures": trial.wrong_pictures(files), "truth": truth}
    return alone | trial.score(video, truth, trial.options.crop)


def no_hand(trial: Trial) -> dict[str, Any]:
    """Forty backgrounds for two seconds each, then forty blank or noisy frames."""
    random, rooms = trial.random(), videos.rooms(trial.photos())
    scenes = [videos.still(videos.background(index, rooms, random), 2) for index in range(40)]
    blanks = [videos.empty_frame(1, 128, random) for _ in range(40)]
    scenery = videos.write_video(trial.scratch / "scenery.mp4", scenes, 10)
    blank = videos.write_video(trial.scratch / "blank.mp4", blanks, 10)
    return {
        "backgrounds": trial.translate(scenery, trial.options.crop)["text"],
        "blank": trial.translate(blank, trial.options.crop)["text"],
        "blank, --crop none": trial.translate(blank, "none")["text"],
    }


def iou(first: np.ndarray, second: np.ndarray) -> float:
    shared = np.prod((np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])).clip(0))
    return shared / (np.prod(first[2:] - first[:2]) + np.prod(second[2:] - second[:2]) - shared)


def boxes(trial: Trial) -> dict[str, Any]:
    """The ASL photos, with a black frame after each so that none helps with the next."""
    photos, folder = trial.photos(), trial.scratch / "photos"
    folder.mkdir(exist_ok=True)
    for index, photo in enumerate(photos):
        shutil.copyfile(photo, folder / f"{2 * index}.jpg")
        cv2.imwrite(str(folder / f"{2 * index + 1}.png"), np.zeros((8, 8), np.uint8))
    crop = ["--crop", trial.options.crop] if trial.options.crop else []
    looks = map(json.loads, trial.arsl("translate", folder, "--fps", 0.1, "--trace", *crop).splitlines()[::2])
    overlaps = [
        iou(np.array(look.get("box", [0] * 4)), videos.true_box(photo))
        for look, photo in zip(looks, photos, strict=True)
    ]
    found = int(sum(overlap >= 0.5 for overlap in overlaps))
    return {"photos": len(photos), "IoU of 0.5 or more": found, "share": round(found / len(photos), 4)}


def memory(trial: Trial) -> dict[str, Any]:
    """The peak for a minute of small, slow video, and for sixty of that minute."""
    pictures, random = trial.held_out("arsl2018"), trial.random()
    holds = [[videos.filling_frame(files[0], 64, random)] for files in pictures.values()]
    shots = videos.spell(holds, lambda _, seconds: videos.empty_frame(seconds, 64, random), random)
    video = videos.write_video(trial.scratch / "signs.mp4", shots, 2)
    result = {}
    for name, seconds in (("minute", 60), ("hour", 3600)):
        looped = trial.scratch / f"{name}.mp4"
        subprocess.run(
            [
                "ffmpeg",
                "-v",
                "error",
                "-y",
                "-stream_loop",
                "-1",
                "-i",
                video,
                "-t",
                str(seconds),
                "-c",
                "copy",
                looped,
            ],
            check=True,
        )
        result[f"{name}, MiB"] = peak_memory(
            trial.command("translate", looped, "--crop", trial.options.crop or "none")
        )
    return result


def peak_memory(command: list[str]) -> float:
    """Read from /proc, since a child's own account starts at the size of this process."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.01)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return round(peak / 1024, 1)


def main() -> None:
    trials = {"letters": letters, "digits": digits, "no-hand": no_hand, "boxes": boxes, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("run", type=Path, metavar="RUN")
    parser.add_argument("--crop", help="passed to arsl translate")
    parser.add_argument("--part", choices=["validation", "test"], default="test")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to leave the videos")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="arsl-translation-") as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        print(json.dumps(trials[options.trial](Trial(options, folder)), ensure_ascii=False, indent=1))


if __name__ == "__main__":
    main()
