"""The tuned peer's set-up, untimed and kept on disk: exports, int8 calibration, and the fastest setting."""

import json
import sys
import time
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from checkpoints import key_of, made_once

from pipeline.pictures import read_batch
from pipeline.runtimes import Extractor, Setting

SECONDS_A_TRIAL = 0.4


@dataclass
class Tuner:
    name: str
    weights: Path
    size: int
    cache: Path

    def folder(self) -> Path:
        key = key_of("networks.py", "keras_networks.py", "pipeline/export.py")
        return self.cache / f"exports-{key}" / f"{self.name}-{self.weights.resolve().stem[:12]}-{self.size}"

    def onnx(self) -> Path:
        def make(path: Path) -> None:
            from pipeline.export import export_onnx

            print(f"exporting {self.name}", file=sys.stderr)
            export_onnx(self.name, self.weights, self.size, path)

        return made_once(self.folder() / "f32.onnx", make)

    def int8(self, dataset: str, training_files: list[Path]) -> Path:
        def make(folder: Path) -> None:
            from pipeline.export import quantise

            print(f"calibrating {self.name}", file=sys.stderr)
            spread = training_files[:: max(1, len(training_files) // 64)][:64]
            with redirect_stdout(sys.stderr):  # NNCF's progress bars
                quantise(self.onnx(), read_batch(spread, self.size), folder / "model.xml")

        return made_once(self.folder() / f"int8-{dataset}", make) / "model.xml"

    def candidates(self, model: Path, precision: str, threads: int, batch_one: bool) -> list[Setting]:
        """Batch and streams. ONNX Runtime has no bf16 on a CPU, and does not read OpenVINO's int8 models."""
        plans = {
            "OpenVINO": [(1, 1)] if batch_one else [(1, threads), (4, threads), (16, threads), (16, 1)],
            "ONNX Runtime": [(1, 1)] if batch_one else [(1, threads), (8, threads)],
        }
        return [
            Setting(runtime, str(model), precision, self.size, batch, streams, threads)
            for runtime in (plans if precision == "f32" else ["OpenVINO"])
            for batch, streams in dict.fromkeys(plans[runtime])
        ]

    def fastest(self, model: Path, precision: str, threads: int, batch_one: bool) -> tuple[Setting, float]:
        """The best setting on this machine, and its pictures a second."""
        settings = self.candidates(model, precision, threads, batch_one)

        def make(path: Path) -> None:
            print(f"tuning {self.name} at {precision}", file=sys.stderr)
            trials = [asdict(setting) | {"rate": trial(setting, batch_one)} for setting in settings]
            path.write_text(json.dumps(trials, indent=1))

        name = f"tuning-{key_of('pipeline/tuning.py', 'pipeline/runtimes.py')}-{precision}-{threads}"
        record = made_once(self.folder() / f"{name}{'-batch-one' * batch_one}.json", make)
        rates = [entry["rate"] for entry in json.loads(record.read_text())]
        return settings[int(np.argmax(rates))], max(rates)


def trial(setting: Setting, batch_one: bool) -> float:
    runtime = Extractor(setting).runtime
    shape = (setting.batch, setting.size, setting.size, 3)
    pictures = np.random.default_rng(0).integers(0, 256, shape, np.uint8)

    def seconds_for(rounds: int) -> float:
        start = time.perf_counter()
        if batch_one:
            for _ in range(rounds):
                runtime.run_one(pictures)
        else:
            runtime.run_all(rounds * setting.streams, lambda _: pictures)
        return time.perf_counter() - start

    seconds_for(1)  # warms up
    rounds = 1
    while (seconds := seconds_for(rounds)) < SECONDS_A_TRIAL / 2:
        rounds = round(rounds * SECONDS_A_TRIAL / seconds)
    return rounds * setting.streams * setting.batch / seconds
