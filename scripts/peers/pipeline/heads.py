"""PyTorch heads on stored features. Tuned: fused optimisers, no denormals, one process a core."""

import multiprocessing
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from safetensors.numpy import load_file
from torch import Tensor, nn

from pipeline.pictures import Split, read_split

Batches = Iterable[tuple[Tensor, Tensor]]


@dataclass
class Training:
    features: str  # a safetensors file
    split: str
    hidden: list[int]
    batch_size: int
    epochs: int
    seed: int = 0
    autoencoder: bool = False


def dense(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.xavier_uniform_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class Dnn(nn.Module):
    """Like every model here, returns class scores and any loss beside the cross-entropy."""

    def __init__(self, width: int, hidden: list[int], classes: int) -> None:
        super().__init__()
        self.hidden = nn.ModuleList(dense(*sizes) for sizes in pairwise([width, *hidden]))
        self.classifier = dense(hidden[-1], classes)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor | None]:
        for layer in self.hidden:
            x = layer(x).relu_()
        return self.classifier(nn.functional.dropout(x, 0.5, self.training)), None


class Autoencoder(nn.Module):
    """Densely connected, and trained to classify and to reconstruct."""

    def __init__(self, width: int, hidden: list[int], classes: int) -> None:
        super().__init__()

        def stack(sizes: list[int]) -> nn.ModuleList:
            return nn.ModuleList(dense(sum(sizes[:i]), sizes[i]) for i in range(1, len(sizes)))

        self.encoder = stack([width, *hidden])
        self.decoder = stack([*reversed(hidden), width])
        self.classifier = dense(width + sum(hidden), classes)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor | None]:
        codes = [features]
        for layer in self.encoder:
            codes.append(layer(torch.cat(codes, 1)).relu_())
        decoded = codes[-1:]
        for layer in self.decoder[:-1]:
            decoded.append(layer(torch.cat(decoded, 1)).relu_())
        error = nn.functional.mse_loss(self.decoder[-1](torch.cat(decoded, 1)), features)
        return self.classifier(nn.functional.dropout(torch.cat(codes, 1), 0.5, self.training)), error


@torch.inference_mode()
def accuracy(model: nn.Module, batches: Batches) -> float:
    model.eval()
    return float(torch.cat([model(x)[0].argmax(1) == y for x, y in batches]).float().mean())


def train_epoch(model: nn.Module, optimiser: torch.optim.Optimizer, batches: Batches) -> float:
    model.train()
    total, count = 0.0, 0
    for x, y in batches:
        scores, other_loss = model(x)
        loss = nn.functional.cross_entropy(scores, y)
        optimiser.zero_grad()
        (loss if other_loss is None else loss + other_loss).backward()
        optimiser.step()
        total, count = total + loss.item() * len(y), count + len(y)
    return total / count


def fit(
    model: nn.Module, optimiser: torch.optim.Optimizer, batches: Callable[[str], Batches], epochs: int
) -> float:
    """Leaves the model at its best epoch by validation, and returns the last epoch's training loss."""
    best, kept, loss = -1.0, {}, 0.0
    for _ in range(epochs):
        loss = train_epoch(model, optimiser, batches("train"))
        if (score := accuracy(model, batches("validation"))) > best:
            best, kept = score, {name: tensor.clone() for name, tensor in model.state_dict().items()}
    model.load_state_dict(kept)
    return loss


def train(training: Training, tuned: bool) -> tuple[nn.Module, float]:
    """The head and its test accuracy."""
    torch.manual_seed(training.seed)
    features = torch.from_numpy(load_file(training.features)["features"])
    split: Split = read_split(training.split)
    parts = {
        part: (features[rows], torch.from_numpy(split.labels[rows])) for part, rows in split.rows.items()
    }

    def batches(part: str) -> Iterator[tuple[Tensor, Tensor]]:
        x, y = parts[part]
        if part != "train":
            return iter([(x, y)])
        order = torch.randperm(len(y))
        return zip(x[order].split(training.batch_size), y[order].split(training.batch_size), strict=True)

    model = (Autoencoder if training.autoencoder else Dnn)(
        features.shape[1], training.hidden, len(split.classes)
    )
    if training.autoencoder:
        optimiser = torch.optim.SGD(model.parameters(), 1e-3, momentum=0.9, fused=tuned or None)
    else:
        optimiser = torch.optim.Adam(model.parameters(), 1e-3, fused=tuned or None)
    fit(model, optimiser, batches, training.epochs)
    return model, accuracy(model, batches("test"))


def tuned_accuracy(training: Training) -> float:
    torch.set_flush_denormal(True)
    return train(training, tuned=True)[1]


class Workers:
    """One process a core. Make it before any library starts threads, which would not survive the fork."""

    def __init__(self, threads: int) -> None:
        torch.set_num_threads(1)
        # The first optimiser imports much of PyTorch; the workers inherit that.
        torch.optim.Adam([torch.zeros(1, requires_grad=True)], fused=True).step()
        self.pool = multiprocessing.get_context("fork").Pool(threads)

    def accuracies(self, trainings: list[Training]) -> list[float]:
        longest_first = sorted(trainings, key=lambda training: training.batch_size)
        with self.pool:
            return self.pool.map(tuned_accuracy, longest_first, chunksize=1)


def sweep(trainings: list[dict[str, Any]], threads: int) -> dict[str, float]:
    """As `arsl train`. Starting Python and the workers is not counted."""
    workers = Workers(threads)
    start = time.perf_counter()
    accuracies = workers.accuracies([Training(**training) for training in trainings])
    return {"seconds": time.perf_counter() - start, "accuracy": float(np.mean(accuracies))}
