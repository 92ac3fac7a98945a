"""Rows about training: heads, fine-tuning, the whole study, and using what it made."""

import json
from dataclasses import asdict
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from pipeline import heads as peer_heads
from pipeline.pictures import read_split
from safetensors.numpy import save_file
from safetensors.torch import save_model

from timing.bench import ROOT, Bench, Comparison, Race, Timed, geometric_mean, pretrained, read_rows

DOWNLOADABLE = ["mobilenetv2", "densenet121", "vgg16"]
FEATURE_WIDTHS = [512, 1024, 1280, 2048, 4032]
RANDOM_SPLIT = {"method": "random", "ratio": "80:20"}
# Ratio, hidden layers and batch size: what configs/bidirectional.yaml trains for each backbone.
PAPER_SWEEP = [
    *(("80:20", [250], batch) for batch in (16, 32, 64, 128)),
    *(("80:20", hidden, 64) for hidden in ([256], [256, 128], [256, 128, 64])),
    ("70:30", [256], 64),
]
# The two sides draw different weights, orders and dropout masks, so their accuracies differ a little.
ACCURACY_TOLERANCE = 0.03
LOSS_TOLERANCE = 0.3


def accuracy_row(race: Race, work: str, against: str) -> Comparison:
    ours, theirs = race.results["arsl"], race.results[against]
    check = f"mean test accuracy {ours:.1%} and {theirs:.1%}"
    return race.row(work, against, check, abs(ours - theirs) <= ACCURACY_TOLERANCE)


def peer_sweep(bench: Bench, folder: Path, epochs: int) -> list[dict[str, Any]]:
    splits = {ratio: bench.split(folder, ratio) for ratio in ("80:20", "70:30")}
    return [
        {"split": splits[ratio], "hidden": hidden, "batch_size": batch, "epochs": epochs}
        for ratio, hidden, batch in PAPER_SWEEP
    ]


def run_study(bench: Bench, folder: Path, out: Path, cache: Path) -> Timed:
    keys = {
        "sweep.backbone": bench.options.backbones or DOWNLOADABLE,
        "prepare.steps": [],
        "prepare.size": bench.size,
        "train.epochs": study_epochs(bench),
    }
    overrides = [f"dataset={folder}", *(f"{key}={json.dumps(value)}" for key, value in keys.items())]
    done = bench.arsl("run", ROOT / "configs/bidirectional.yaml", *overrides, "--out", out, cache=cache)
    return Timed(done.seconds, [float(row["test_accuracy"]) for row in read_rows(out / "summary.csv")])


def study_epochs(bench: Bench) -> int:
    return bench.options.epochs or 50


def study(bench: Bench) -> list[Comparison]:
    folder = bench.sample(bench.options.pictures)
    weights = {name: pretrained(name) for name in bench.options.backbones or DOWNLOADABLE}
    tuners = [bench.tuner(name) for name in weights]
    settings = {t.name: asdict(t.fastest(t.onnx(), "f32", bench.threads, batch_one=False)[0]) for t in tuners}
    shared = {"root": folder, "out": bench.folder(), "sweep": peer_sweep(bench, folder, study_epochs(bench))}
    trainings = len(weights) * len(PAPER_SWEEP)

    def ours() -> Timed:
        done = run_study(bench, folder, bench.folder(), bench.folder())
        assert len(done.result) == trainings, "PAPER_SWEEP no longer matches configs/bidirectional.yaml"
        return Timed(done.seconds, mean(done.result))

    contenders = {
        "tuned": lambda: bench.peer("study.tuned", **shared, settings=settings, threads=bench.threads),
        "arsl": ours,
        "plain": lambda: bench.peer("study.plain", **shared, weights=weights, size=bench.size),
    }
    race = bench.race(contenders, 1)
    work = f"The study, whole process, {trainings} trainings of {study_epochs(bench)} epochs"
    return [accuracy_row(race, work, against) for against in ("tuned", "plain")]


def rerun(bench: Bench) -> list[Comparison]:
    folder, out, cache = bench.sample(bench.options.pictures), bench.folder(), bench.folder()

    def run() -> Timed:
        return run_study(bench, folder, out, cache)

    first = run()
    race = bench.race({"arsl": run}, 3)
    race.seconds["its first run"] = [first.seconds]
    work = f"Running the finished study of {study_epochs(bench)} epochs again"
    return [race.row(work, "its first run", "the same test accuracies", race.results["arsl"] == first.result)]


def synthetic_features(bench: Bench, split_file: Path, width: int) -> Path:
    """For the split's pictures: a class's centre plus noise, rectified as a backbone's features are."""
    split = read_split(split_file)
    random = np.random.default_rng(width)
    centres = random.normal(size=(len(split.classes), width)) * 6 / np.sqrt(width)
    features = np.maximum(centres[split.labels] + random.normal(size=(len(split.labels), width)), 0)
    file = bench.folder() / "features.safetensors"
    save_file({"features": features.astype(np.float32), "labels": split.labels}, file)
    file.with_suffix(".csv").write_bytes(split_file.read_bytes())
    return file


def race_heads(bench: Bench, features: Path, config: dict[str, Any], sweep: list[dict[str, Any]]) -> Race:
    def ours() -> Timed:
        done = json.loads(
            bench.arsl("train", features, bench.config(config), "--out", bench.folder(), "--json").result
        )
        return Timed(done["seconds"], mean(run["test_accuracy"] for run in done["runs"]))

    def tuned() -> Timed:
        trainings = [training | {"features": features} for training in sweep]
        done = bench.peer("heads.sweep", trainings=trainings, threads=bench.threads).result
        return Timed(done["seconds"], done["accuracy"])

    return bench.race({"arsl": ours, "tuned": tuned}, 2)


def heads(bench: Bench) -> list[Comparison]:
    epochs = bench.options.epochs or 10
    sweep = peer_sweep(bench, bench.sample(bench.options.pictures), epochs)
    config = {
        "split": RANDOM_SPLIT,
        "head": {"type": "dnn", "dropout": 0.5},
        "train": {"epochs": epochs, "optimizer": "adam", "lr": 0.001},
        "sweep": [
            {"split.ratio": [ratio], "head.hidden": [hidden], "train.batch_size": [batch]}
            for ratio, hidden, batch in PAPER_SWEEP
        ],
    }
    rows = []
    for width in bench.options.widths or FEATURE_WIDTHS:
        race = race_heads(bench, synthetic_features(bench, sweep[0]["split"], width), config, sweep)
        rows.append(accuracy_row(race, f"{len(sweep)} DNN heads of {epochs} epochs, width {width}", "tuned"))
    return rows + geometric_mean("DNN heads", rows)


def autoencoder(bench: Bench) -> list[Comparison]:
    epochs, hidden, seeds = bench.options.epochs or 5, [786, 384, 174], list(range(bench.threads))
    split = bench.split(bench.sample(bench.options.pictures))
    config = {
        "split": RANDOM_SPLIT,
        "head": {"type": "autoencoder", "hidden": hidden, "variant": "both", "dropout": 0.5},
        "train": {"epochs": epochs, "batch_size": 32, "optimizer": "sgd", "lr": 0.001, "momentum": 0.9},
        "sweep": {"seed": seeds},
    }
    training = {"split": split, "hidden": hidden, "batch_size": 32, "epochs": epochs, "autoencoder": True}
    rows = []
    for width in bench.options.widths or [1536]:
        features = synthetic_features(bench, split, width)
        race = race_heads(bench, features, config, [training | {"seed": seed} for seed in seeds])
        rows.append(
            accuracy_row(race, f"{len(seeds)} autoencoder heads of {epochs} epochs, width {width}", "tuned")
        )
    return rows


def single_run(bench: Bench, folder: Path, backbone: str, keys: dict[str, Any]) -> Path:
    """The folder of one run on pictures that are only resized."""
    common = {"dataset": str(folder), "backbone": backbone, "split": RANDOM_SPLIT}
    out = bench.folder()
    bench.arsl(
        "run", bench.config(common | {"prepare": {"steps": [], "size": bench.size}} | keys), "--out", out
    )
    return next((out / "runs").iterdir())


def fine_tuning_of(bench: Bench, folder: Path, backbone: str) -> Comparison:
    weights = bench.tuner(backbone).weights
    train = {"epochs": bench.options.epochs or 2, "batch_size": 32, "optimizer": "adam", "lr": 0.0003}
    augment = {"shift": 0.1, "rotation": 10, "zoom": 0.1, "brightness": 0.2}
    keys = {"weights": str(weights), "finetune": {"from": "stem"}, "head": {"hidden": [], "dropout": 0}}
    data: dict[str, Any] = {"root": folder, "split": bench.split(folder), "size": bench.size}

    def ours() -> Timed:
        run = single_run(bench, folder, backbone, keys | {"train": train, "augment": augment})
        seconds = json.loads((run / "metrics.json").read_text())["timing"]["train"]
        return Timed(seconds, float(read_rows(run / "history.csv")[-1]["train_loss"]))

    def pytorch() -> Timed:
        job = {"backbone": backbone, "weights": weights, "train": train, "augment": augment}
        done = bench.peer("fine_tuning.fine_tune", **data, **job).result
        return Timed(done["seconds"], done["loss"])

    race = bench.race({"arsl": ours, "PyTorch": pytorch}, 1)
    first, second = race.results.values()
    pictures = len(read_split(data["split"]).rows["train"])
    work = f"Fine-tuning {backbone}, {train['epochs']} epochs of {pictures} pictures of {bench.size}"
    check = f"last training loss {first:.2f} and {second:.2f}"
    return race.row(work, "PyTorch", check, abs(first - second) <= LOSS_TOLERANCE)


def fine_tuning(bench: Bench) -> list[Comparison]:
    folder = bench.sample(bench.options.pictures or 400)
    return [
        fine_tuning_of(bench, folder, name) for name in bench.options.backbones or ["resnet18", "mobilenetv2"]
    ]


def cold_start_of(bench: Bench, folder: Path, backbone: str) -> Comparison:
    weights, split_file = pretrained(backbone), bench.split(folder)
    split = read_split(split_file)
    picture = folder / split.paths[split.rows["train"][0]]
    model = single_run(
        bench, folder, backbone, {"head": {"hidden": [256]}, "train": {"epochs": 30, "batch_size": 16}}
    )

    features, head = bench.folder() / "features.safetensors", bench.folder() / "head.safetensors"
    bench.arsl("extract", folder, "--backbone", backbone, "--size", bench.size, "--out", features)
    training = peer_heads.Training(str(features), str(split_file), [256], batch_size=16, epochs=30)
    save_model(peer_heads.train(training, tuned=True)[0], head)

    def ours() -> Timed:
        done = bench.arsl("predict", model, picture, "--json")
        return Timed(done.seconds, json.loads(done.result)[0]["label"])

    job = {
        "backbone": backbone,
        "weights": weights,
        "head": head,
        "classes": split.classes,
        "size": bench.size,
    }
    race = bench.race({"arsl": ours, "plain": lambda: bench.peer("plain.predict", **job, picture=picture)}, 3)
    first, second = race.results.values()
    return race.row(
        f"One picture from a cold start, {backbone}", "plain", f"labels {first} and {second}", first == second
    )


def cold_start(bench: Bench) -> list[Comparison]:
    folder = bench.sample(bench.options.pictures or 320)
    return [cold_start_of(bench, folder, name) for name in bench.options.backbones or ["mobilenetv2"]]
