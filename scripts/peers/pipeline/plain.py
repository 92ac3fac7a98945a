"""timm as it comes: features, and one picture's label."""

from pathlib import Path

import networks
import numpy as np
import torch
from safetensors.torch import load_file

from pipeline.heads import Dnn
from pipeline.pictures import batches, read_batch


@torch.inference_mode()
def run(network: networks.Features, pictures: np.ndarray) -> np.ndarray:
    return network(network.normalise(pictures).contiguous()).numpy()


def extract(network: networks.Features, files: list[Path], size: int) -> np.ndarray:
    return np.concatenate([run(network, read_batch(group, size)) for group in batches(files, 32)])


def predict(backbone: str, weights: str, head: str, classes: list[str], picture: str, size: int) -> str:
    network = networks.load(backbone, Path(weights))
    classifier = Dnn(network.width, [256], len(classes)).eval()
    classifier.load_state_dict(load_file(head))
    scores, _ = classifier(torch.from_numpy(extract(network, [Path(picture)], size)))
    return classes[int(scores.argmax())]
