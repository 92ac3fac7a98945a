"""Checks and runs every NAME.onnx in a folder: NAME.in gives NAME.out, both safetensors files of f32.

Prints each file's metadata as JSON.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from safetensors.numpy import load_file, save_file

TYPES = {"tensor(uint8)": np.uint8, "tensor(float)": np.float32}


def run(file: Path) -> dict[str, object]:
    onnx.checker.check_model(file, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options)
    given = load_file(file.with_suffix(".in"))
    inputs = {port.name: given.pop(port.name).astype(TYPES[port.type]) for port in session.get_inputs()}
    if given:
        sys.exit(f"{file} has no input named {list(given)}")
    outputs = zip(session.get_outputs(), session.run(None, inputs), strict=True)
    save_file({port.name: values.astype(np.float32) for port, values in outputs}, file.with_suffix(".out"))
    return {key: json.loads(text) for key, text in session.get_modelmeta().custom_metadata_map.items()}


if __name__ == "__main__":
    print(json.dumps({file.stem: run(file) for file in sorted(Path(sys.argv[1]).glob("*.onnx"))}))
