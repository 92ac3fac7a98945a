"""Run as `python -m gpu` from scripts/peers. Exits 1 if arsl's results differ from PyTorch's."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from gpu.build import build_bridge
from gpu.network import Network, read_floats

# The main study's heads: (batch, depth).
HEADS = [(16, 1), (32, 1), (64, 1), (128, 1), (64, 2), (64, 3)]


def after_warm_up(
    warm_up: Callable[[], object], work: Callable[[], torch.Tensor]
) -> tuple[float, torch.Tensor]:
    """Both must end by reading their result back, which waits for the device."""
    warm_up()
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


class Benchmark:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.device = torch.device(options.device)
        self.bridge = build_bridge(self.device.type == "cuda")
        self.pictures = torch.randint(
            256, (options.pictures, options.size, options.size, 3), dtype=torch.uint8
        )
        self.labels = torch.arange(options.pictures, dtype=torch.int32) % 14
        self.features = torch.randn(options.pictures, 1280) + 0.1 * torch.randn(14, 1280)[self.labels]
        for name in ("pictures", "labels", "features"):
            getattr(self, name).numpy().tofile(folder / name)

    def ours(self, **arguments: object) -> tuple[float, torch.Tensor]:
        arguments |= {"folder": self.folder, "device": self.device}
        command = [str(self.bridge), *(str(part) for pair in arguments.items() for part in pair)]
        return float(subprocess.check_output(command)), read_floats(self.folder / "result")

    def extraction(self, backbone: str) -> tuple[float, float, float]:
        """Our seconds, PyTorch's, and the relative difference of the results."""
        seconds, found = self.ours(
            backbone=backbone, size=self.options.size, precision=self.options.precision
        )
        network = Network(self.folder).to(self.device).eval()
        network = network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        pictures = self.pictures.pin_memory() if self.device.type == "cuda" else self.pictures

        def extract() -> torch.Tensor:
            narrow = torch.autocast(self.device.type, torch.bfloat16, self.options.precision == "bf16")
            with torch.inference_mode(), narrow:
                batches = (batch.to(self.device, non_blocking=True) for batch in pictures.split(256))
                return (
                    torch.cat([network(batch.permute(0, 3, 1, 2) / 255) for batch in batches]).float().cpu()
                )

        theirs, expected = after_warm_up(extract, extract)
        return seconds, theirs, float((found - expected.flatten()).norm() / expected.norm())

    def train(self, batch: int, epochs: int) -> torch.Tensor:
        head = Network(self.folder).to(self.device)
        optimiser = torch.optim.Adam(head.parameters(), 0.001, fused=True)
        features, labels = self.features.to(self.device), self.labels.long().to(self.device)
        losses = torch.zeros(epochs, device=self.device)
        for epoch in range(epochs):
            for x, y in zip(features.split(batch), labels.split(batch), strict=True):
                loss = torch.nn.functional.cross_entropy(head(x), y)
                loss.backward()  # type: ignore[no-untyped-call]
                optimiser.step()
                optimiser.zero_grad()
                losses[epoch].add_(loss.detach(), alpha=len(y) / len(labels))
        return losses.cpu()

    def heads(self) -> tuple[float, float, float]:
        """The two draw different dropout masks, so the losses are compared in a run without dropout."""
        _, found = self.ours(batch=64, depth=2, dropout=0, epochs=2, precision="f32")
        expected = self.train(64, 2)
        ours = theirs = 0.0
        for batch, depth in HEADS:
            ours += self.ours(
                batch=batch, depth=depth, dropout=0.5, epochs=self.options.epochs, precision="f32"
            )[0]
            theirs += after_warm_up(
                partial(self.train, batch, 1), partial(self.train, batch, self.options.epochs)
            )[0]
        return ours, theirs, float((found - expected).norm() / expected.norm())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda:0")
    parser.add_argument("--precision", choices=["f32", "bf16"], default="f32", help="of extraction")
    parser.add_argument("--backbones", nargs="*", default=["mobilenetv2", "resnet50", "densenet121", "vgg16"])
    parser.add_argument("--pictures", type=int, default=4499)
    parser.add_argument("--size", type=int, default=128)
    parser.add_argument("--epochs", type=int, default=20)
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False

    agrees = True
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(options, Path(folder))
        rows = {f"Extraction, {name}": partial(benchmark.extraction, name) for name in options.backbones}
        print("| Work | arsl, s | PyTorch, s | Speed-up | Relative difference |\n|---|--:|--:|--:|--:|")
        for work, measure in (rows | {"Six heads": partial(benchmark.heads)}).items():
            ours, theirs, difference = measure()
            print(
                f"| {work} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.2f} | {difference:.1e} |", flush=True
            )
            agrees &= difference < (1e-3 if options.precision == "f32" else 1e-1)
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
