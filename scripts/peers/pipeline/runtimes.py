"""Features from an exported network, on OpenVINO or ONNX Runtime."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline.pictures import batches, read_batch


@dataclass(frozen=True)
class Setting:
    runtime: str
    model: str
    precision: str
    size: int
    batch: int
    streams: int
    threads: int

    def __str__(self) -> str:
        return f"{self.runtime}, batch {self.batch}, streams {self.streams}"


Reader = Callable[[int], np.ndarray]


class OpenVino:
    def __init__(self, setting: Setting) -> None:
        import openvino

        core = openvino.Core()
        model = core.read_model(setting.model)
        model.reshape([setting.batch, setting.size, setting.size, 3])
        config: dict[str, object] = {
            "NUM_STREAMS": setting.streams,
            "INFERENCE_NUM_THREADS": setting.threads,
            "ENABLE_HYPER_THREADING": True,
        }
        # An int8 model may run its other layers as OpenVINO sees fit.
        if setting.precision != "int8":
            config["INFERENCE_PRECISION_HINT"] = setting.precision
        compiled = core.compile_model(model, "CPU", config)
        self.request = compiled.create_infer_request()
        # Two requests a stream, so that none waits for pictures to be decoded.
        self.queue = openvino.AsyncInferQueue(compiled, 2 * setting.streams)

    def run_one(self, pictures: np.ndarray) -> np.ndarray:
        return self.request.infer(pictures, share_inputs=True)[0]

    def run_all(self, count: int, read: Reader) -> list[np.ndarray]:
        results = {}
        self.queue.set_callback(
            lambda request, i: results.update({i: request.get_output_tensor().data.copy()})
        )
        for index in range(count):
            self.queue.start_async(read(index), index)
        self.queue.wait_all()
        return [results[index] for index in range(count)]


class OnnxRuntime:
    def __init__(self, setting: Setting) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = setting.threads // setting.streams
        options.add_free_dimension_override_by_name("batch", setting.batch)
        self.session = onnxruntime.InferenceSession(
            setting.model, options, providers=["CPUExecutionProvider"]
        )
        self.pool = ThreadPoolExecutor(setting.streams)

    def run_one(self, pictures: np.ndarray) -> np.ndarray:
        return self.session.run(None, {"pictures": pictures})[0]

    def run_all(self, count: int, read: Reader) -> list[np.ndarray]:
        return list(self.pool.map(lambda index: self.run_one(read(index)), range(count)))


class Extractor:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.runtime = OpenVino(setting) if setting.runtime == "OpenVINO" else OnnxRuntime(setting)

    def __call__(self, files: list[Path]) -> np.ndarray:
        # The network is compiled for one batch size, so the last batch is filled up.
        groups = batches(files + files[:1] * (-len(files) % self.setting.batch), self.setting.batch)
        results = self.runtime.run_all(
            len(groups), lambda index: read_batch(groups[index], self.setting.size)
        )
        return np.concatenate(results)[: len(files)]
