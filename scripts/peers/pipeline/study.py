"""The study from files to test accuracies: features once for each backbone, then the heads."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from pipeline import heads
from pipeline.pictures import read_split


def files_of(root: str, sweep: list[dict[str, Any]]) -> list[Path]:
    return [Path(root, path) for path in read_split(sweep[0]["split"]).paths]


def trainings_on(features: np.ndarray, file: Path, sweep: list[dict[str, Any]]) -> list[heads.Training]:
    save_file({"features": features}, file)
    return [heads.Training(str(file), **training) for training in sweep]


def plain(root: str, out: str, sweep: list[dict[str, Any]], weights: dict[str, str], size: int) -> float:
    import networks

    from pipeline.plain import extract

    trainings = []
    for name, file in weights.items():
        features = extract(networks.load(name, Path(file)), files_of(root, sweep), size)
        trainings += trainings_on(features, Path(out, name), sweep)
    return float(np.mean([heads.train(training, tuned=False)[1] for training in trainings]))


def tuned(root: str, out: str, sweep: list[dict[str, Any]], settings: dict[str, Any], threads: int) -> float:
    from pipeline.runtimes import Extractor, Setting

    workers = heads.Workers(threads)
    trainings = []
    for name, setting in settings.items():
        trainings += trainings_on(
            Extractor(Setting(**setting))(files_of(root, sweep)), Path(out, name), sweep
        )
    return float(np.mean(workers.accuracies(trainings)))
