"""The backbones that only Keras has weights for.

Keras runs on its OpenVINO back end, because it does not offer NASNetMobile on PyTorch.
"""

import os

# OpenVINO sends usage statistics unless CI is set.
os.environ.update(KERAS_BACKEND="openvino", CI="true")

import tempfile
from pathlib import Path

import h5py
import keras
import numpy as np
import openvino
from checkpoints import KERAS_NAMES
from keras.src.legacy.saving import legacy_h5_format

# So that the reader meets both kinds of file, this one is saved as a whole model, classifier included.
# The other is a body alone with names of fixed length, as Keras 2 wrote them.
SAVED_WHOLE = "nasnetmobile"


def build(name: str, size: int) -> keras.Model:
    application = getattr(keras.applications, KERAS_NAMES[name])
    whole = name == SAVED_WHOLE
    return application(weights=None, input_shape=(size, size, 3), include_top=whole, pooling="avg")


def seeded_range(name: str, shape: tuple[int, ...]) -> tuple[float, float]:
    """This back end cannot train, so batch norm is not calibrated: each layer keeps the signal's size."""
    if name in ("gamma", "moving_variance"):
        return 0.8, 1.2
    if len(shape) == 1:
        return -0.1, 0.1
    variance = 1 / np.prod(shape[:2]) if name == "depthwise_kernel" else 2 / np.prod(shape[:-1])
    return -np.sqrt(3 * variance), np.sqrt(3 * variance)


def fix_name_lengths(file: h5py.File) -> None:
    for group in (file, *file.values()):
        for key in {"layer_names", "weight_names"} & set(group.attrs):
            group.attrs[key] = np.array(list(group.attrs[key]), dtype="S")


def save_seeded(name: str, path: Path) -> None:
    random = np.random.default_rng(0)
    model = build(name, 96)
    for weight in model.weights:
        shape = tuple(weight.shape)
        weight.assign(random.uniform(*seeded_range(weight.name, shape), shape).astype(np.float32))
    with h5py.File(path, "w") as file:
        if name == SAVED_WHOLE:
            legacy_h5_format.save_weights_to_hdf5_group(file.create_group("model_weights"), model)
        else:
            legacy_h5_format.save_weights_to_hdf5_group(file, model)
            fix_name_lengths(file)


def features(name: str, weights: Path, pictures: np.ndarray) -> np.ndarray:
    model = build(name, pictures.shape[1])
    model.load_weights(weights)
    pool = next(layer for layer in model.layers if isinstance(layer, keras.layers.GlobalAveragePooling2D))
    # Exported, because `predict` drops to bf16 on a processor that has it.
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/body.xml"
        keras.Model(model.input, pool.output).export(path, format="openvino", verbose=False)
        compiled = openvino.compile_model(path, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    # Both networks scale their input alike.
    return compiled(keras.applications.xception.preprocess_input(pictures.astype(np.float32)))[0]
