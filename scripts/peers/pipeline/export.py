"""timm's networks as ONNX, and as OpenVINO's int8."""

import logging
import warnings
from pathlib import Path

import networks
import numpy as np
import torch
from timm.layers.pool2d_same import MaxPool2dSame
from torch import nn


class FromBytes(nn.Module):
    """Takes pictures as OpenCV gives them, so that the runtime normalises them and NumPy need not."""

    def __init__(self, network: networks.Features) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.network(
            (pictures.permute(0, 3, 1, 2).float() - self.network.mean) / self.network.deviation
        )


def same_max_pool(maps: torch.Tensor) -> torch.Tensor:
    """A 3×3 pool of stride 2 as one operator: timm's would export a padded copy of the map before it."""
    odd = int(maps.shape[-1]) % 2
    return nn.functional.max_pool2d(maps, 3, 2, padding=odd, ceil_mode=not odd)


def export_onnx(name: str, weights: Path, size: int, path: Path) -> None:
    model = FromBytes(networks.load(name, weights)).eval().requires_grad_(False)
    for layer in model.modules():
        if isinstance(layer, MaxPool2dSame):
            layer.forward = same_max_pool
    # The tracer warns that the picture's size becomes a constant, which is the intent.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            (torch.zeros(1, size, size, 3, dtype=torch.uint8),),
            path,
            input_names=["pictures"],
            dynamic_axes={"pictures": {0: "batch"}},
            dynamo=False,
        )


def quantise(onnx: Path, pictures: np.ndarray, path: Path) -> None:
    import nncf
    import openvino

    nncf.set_log_level(logging.ERROR)
    model = openvino.Core().read_model(onnx)
    model.reshape([1, *pictures.shape[1:]])
    quantised = nncf.quantize(model, nncf.Dataset(list(pictures[:, None])), subset_size=len(pictures))
    path.parent.mkdir()
    openvino.save_model(quantised, path, compress_to_fp16=False)
