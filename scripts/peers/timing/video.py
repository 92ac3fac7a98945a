"""Translating a 640×480 video beside a Python loop with the same network."""

import json
from collections.abc import Callable

import numpy as np
import signing_videos as videos
from translation import edit_distance

from timing.bench import Bench, Comparison, Timed, pretrained, read_rows
from timing.training import single_run

STRIDES = {"OpenCV and timm, loop only": 1, "the same at arsl's 10 frames a second": 3}


def translate_with(bench: Bench, backbone: str) -> list[Comparison]:
    folder = bench.sample(bench.options.pictures or 600)
    keys = {"head": {"hidden": [], "dropout": 0}, "train": {"epochs": 60, "batch_size": 16}}
    run = single_run(bench, folder, backbone, keys)
    rows = read_rows(run / "split.csv")
    classes = list(dict.fromkeys(row["label"] for row in rows))

    # The wall is a pale blue, which a fixed range of hues can tell from skin.
    random, wall = (
        np.random.default_rng(0),
        np.full((videos.HEIGHT, videos.WIDTH, 3), (225, 205, 190), np.uint8),
    )
    tests = [row for row in rows if row["part"] == "test"]
    chosen = [tests[i] for i in random.permutation(len(tests))[:40]]
    holds = [videos.moving_over(wall, folder / row["path"], random) for row in chosen]
    shots = list(videos.spell([holds], lambda _, seconds: videos.still(wall, seconds), random))
    video = videos.write_video(bench.folder() / "signs.mp4", shots, 30)

    def ours() -> Timed:
        done = bench.arsl("translate", run, video, "--json")
        return Timed(done.seconds, [sign["label"] for sign in json.loads(done.result)["signs"]])

    def peer(stride: int) -> Callable[[], Timed]:
        def loop() -> Timed:
            network = {
                "backbone": backbone,
                "weights": pretrained(backbone),
                "model": run / "model.safetensors",
            }
            done = bench.peer(
                "video.translate", **network, video=video, size=bench.size, stride=stride
            ).result
            return Timed(done["seconds"], [classes[label] for label in done["labels"]])

        return loop

    race = bench.race({"arsl": ours} | {name: peer(stride) for name, stride in STRIDES.items()}, 1)
    errors = {
        name: edit_distance([row["label"] for row in chosen], read) for name, read in race.results.items()
    }
    seconds = sum(shot.seconds for shot in shots)
    work = f"Translating {seconds:.0f} s of 640×480 at 30 frames a second, {backbone}"
    return [
        race.row(
            work,
            name,
            f"{errors['arsl']} and {errors[name]} errors in {len(chosen)} signs",
            errors["arsl"] <= errors[name] + 4,
        )
        for name in STRIDES
    ]


def translate(bench: Bench) -> list[Comparison]:
    return [row for name in bench.options.backbones or ["mobilenetv2"] for row in translate_with(bench, name)]
