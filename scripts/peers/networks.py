"""The backbones as timm builds them, with their makers' weights or with seeded ones."""

from pathlib import Path

import h5py
import numpy as np
import timm
import torch
from checkpoints import TIMM_NAMES
from safetensors import safe_open
from safetensors.torch import save_file
from timm.layers.pool2d_same import MaxPool2dSame
from torch import nn


class Features(nn.Module):
    """From normalised pictures to pooled features."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model
        self.width: int = model.num_features
        self.mean = torch.tensor(model.pretrained_cfg["mean"]).view(1, 3, 1, 1) * 255
        self.deviation = torch.tensor(model.pretrained_cfg["std"]).view(1, 3, 1, 1) * 255

    def normalise(self, pictures: np.ndarray) -> torch.Tensor:
        """RGB bytes as [count, height, width, 3], to a channels-last tensor."""
        return (torch.from_numpy(pictures).permute(0, 3, 1, 2) - self.mean) / self.deviation

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.model.forward_features(pictures).mean((2, 3))


def drawn_pictures(count: int, size: int) -> np.ndarray:
    """Seeded blotches under fine noise, each with its own colour and coarseness."""
    random = torch.Generator().manual_seed(size)
    pictures = []
    for index in range(count):
        blotches = torch.rand(1, 3, 3 + 4 * index, 3 + 4 * index, generator=random)
        picture = 150 * nn.functional.interpolate(blotches, size, mode="bilinear")[0]
        picture += 75 * torch.rand(3, 1, 1, generator=random) + 30 * torch.rand(
            3, size, size, generator=random
        )
        pictures.append(picture.permute(1, 2, 0).to(torch.uint8))
    return torch.stack(pictures).numpy()


def without_weights(name: str) -> nn.Module:
    with torch.device("meta"):
        model = timm.create_model(TIMM_NAMES[name])
    if name.startswith("vgg"):
        del model.pre_logits  # 120 million weights that the features do not use
    return model


def save_seeded(name: str, path: Path) -> None:
    """A checkpoint of seeded weights, with batch-norm statistics measured on a few pictures."""
    torch.manual_seed(0)
    model = without_weights(name).to_empty(device="cpu").requires_grad_(False)
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.reset_running_stats()
            layer.momentum = 1.0
            layer.weight.uniform_(0.4, 0.8)
            layer.bias.uniform_(0.1, 0.7)  # positive, or deep networks would amplify rounding errors
        elif isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.kaiming_uniform_(layer.weight)
            if layer.bias is not None:
                layer.bias.uniform_(-0.1, 0.1)
    network = Features(model).train()
    network(network.normalise(drawn_pictures(6, 112)))
    save_file(model.state_dict(), path)


def xception_from_keras(path: Path) -> nn.Module:
    """timm's Xception with Keras' padding, epsilon and weights, so that benchmarks treat it as the others."""
    model = timm.create_model("legacy_xception")
    layers = []
    for part in model.children():
        if hasattr(part, "rep") and part.skip is not None:
            part.rep[-1] = MaxPool2dSame(3, 2)
            layers += [*part.rep.modules(), part.skip, part.skipbn]
        else:
            layers += part.modules()
    with h5py.File(path) as file, torch.no_grad():
        groups = [file[name] for name in file.attrs["layer_names"]]
        stored = (
            torch.from_numpy(group[name][:]) for group in groups for name in group.attrs["weight_names"]
        )
        for layer in layers:
            if isinstance(layer, nn.Conv2d):
                layer.weight.copy_(next(stored).permute((2, 3, 0, 1) if layer.groups > 1 else (3, 2, 0, 1)))
            elif isinstance(layer, nn.BatchNorm2d):
                layer.eps = 1e-3
                for tensor in (layer.weight, layer.bias, layer.running_mean, layer.running_var):
                    tensor.copy_(next(stored))
    return model


def load(name: str, path: Path) -> Features:
    if name == "xception":
        return Features(xception_from_keras(path)).eval()
    model = without_weights(name)
    with safe_open(path, "pt") as file:
        model.load_state_dict({key: file.get_tensor(key) for key in model.state_dict()}, assign=True)
    return Features(model).eval()
