"""The network that bridge.cpp left in a folder, as ordinary PyTorch modules."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn


def read_floats(file: Path) -> torch.Tensor:
    return torch.frombuffer(bytearray(file.read_bytes()), dtype=torch.float32)


def layer_of(fields: list[str], inputs: int) -> Callable[..., torch.Tensor]:
    op, _, _, *numbers, activation, epsilon, rate = fields
    channels, window, stride, groups, bias = map(int, numbers)
    padding = (window - 1) // 2
    layers: dict[str, Callable[[], Callable[..., torch.Tensor]]] = {
        "conv": lambda: nn.Conv2d(inputs, channels, window, stride, padding, groups=groups, bias=bool(bias)),
        "dense": lambda: nn.Linear(inputs, channels),
        "batch_norm": lambda: nn.BatchNorm2d(channels, float(epsilon)),
        "activation": lambda: {"relu": nn.ReLU, "relu6": nn.ReLU6}[activation](),
        "add": lambda: torch.add,
        "concat": lambda: lambda *parts: torch.cat(parts, 1),
        "max_pool": lambda: nn.MaxPool2d(window, stride, padding),
        "avg_pool": lambda: nn.AvgPool2d(window, stride, padding),
        "global_pool": lambda: lambda x: x.mean((2, 3)),
        "dropout": lambda: nn.Dropout(float(rate)),
    }
    return layers[op]()


class Network(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        nodes = [line.split(";") for line in (folder / "graph").read_text().splitlines()]
        self.sources = [[int(source) for source in node[2].split()] for node in nodes[1:]]
        self.last_reader = {source: i for i, sources in enumerate(self.sources) for source in sources}
        self.layers = [
            layer_of(node, int(nodes[sources[0]][3]))
            for node, sources in zip(nodes[1:], self.sources, strict=True)
        ]
        self.owned = nn.ModuleList(layer for layer in self.layers if isinstance(layer, nn.Module))
        for node, layer in zip(nodes[1:], self.layers, strict=True):
            if not isinstance(layer, nn.Module):
                continue
            for name, tensor in layer.state_dict().items():
                if tensor.is_floating_point():
                    tensor.copy_(read_floats(folder / f"{node[1]}.{name}").view_as(tensor))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        values = {0: x}
        for i, (layer, sources) in enumerate(zip(self.layers, self.sources, strict=True)):
            values[i + 1] = layer(*(values[source] for source in sources))
            for source in set(sources):
                if self.last_reader[source] == i:
                    del values[source]
        return values[len(self.layers)]
