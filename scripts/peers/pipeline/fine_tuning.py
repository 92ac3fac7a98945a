"""Fine-tuning a whole backbone in PyTorch: channels last, fused Adam, OpenCV augmentation."""

import time
from collections.abc import Iterator
from pathlib import Path

import networks
import numpy as np
import torch
from torch import Tensor, nn

from pipeline.heads import dense, fit
from pipeline.pictures import augmented, read_batch, read_split


class Classifier(nn.Module):
    def __init__(self, network: networks.Features, classes: int) -> None:
        super().__init__()
        self.network = network
        self.classifier = dense(network.width, classes)

    def forward(self, pictures: Tensor) -> tuple[Tensor, None]:
        return self.classifier(self.network(pictures)), None


def fine_tune(
    root: str,
    split: str,
    backbone: str,
    weights: str,
    size: int,
    train: dict[str, float],
    augment: dict[str, float],
) -> dict[str, float]:
    """The seconds of training and validation, on pictures that are already in memory."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    random = np.random.default_rng(0)
    parts = read_split(split)
    pictures = read_batch([Path(root, path) for path in parts.paths], size)
    network = networks.load(backbone, Path(weights))
    model = Classifier(network, len(parts.classes)).to(memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(model.parameters(), train["lr"], fused=True)

    def batches(part: str) -> Iterator[tuple[Tensor, Tensor]]:
        order = random.permutation(parts.rows[part])
        for rows in np.split(order, np.arange(train["batch_size"], len(order), train["batch_size"])):
            batch = pictures[rows]
            if part == "train":
                batch = np.stack([augmented(picture, augment, random) for picture in batch])
            yield network.normalise(batch), torch.from_numpy(parts.labels[rows])

    start = time.perf_counter()
    loss = fit(model, optimiser, batches, int(train["epochs"]))
    return {"seconds": time.perf_counter() - start, "loss": loss}
