"""The usual loop from video to text: OpenCV's decoder and HSV skin mask, timm, and a vote over 14 frames."""

import time
from collections import Counter, deque
from pathlib import Path
from typing import Any

import cv2
import networks
import numpy as np
import torch
from safetensors.torch import load_file

from pipeline.pictures import fit_in_square


def hand_in(frame: np.ndarray) -> np.ndarray | None:
    mask = cv2.inRange(cv2.cvtColor(frame, cv2.COLOR_BGR2HSV), (0, 25, 40), (30, 200, 255))
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    mask = cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel), cv2.MORPH_CLOSE, kernel)
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not contours or cv2.contourArea(largest := max(contours, key=cv2.contourArea)) < 1500:
        return None
    left, top, width, height = cv2.boundingRect(largest)
    side = int(1.2 * max(width, height))
    return cv2.getRectSubPix(frame, (side, side), (left + width / 2, top + height / 2))


@torch.inference_mode()
def translate(backbone: str, weights: str, model: str, video: str, size: int, stride: int) -> dict[str, Any]:
    """Looks at one frame in `stride`. The time is the loop's alone, without imports or loading."""
    network = networks.load(backbone, Path(weights))
    tensors = load_file(model)
    head = tensors["0/head.classifier.weight"], tensors["0/head.classifier.bias"]

    def classify(picture: np.ndarray) -> int:
        square = cv2.cvtColor(fit_in_square(picture, size), cv2.COLOR_BGR2RGB)
        return int(torch.nn.functional.linear(network(network.normalise(square[None])), *head).argmax())

    classify(np.zeros((size, size, 3), np.uint8))
    start = time.perf_counter()
    capture = cv2.VideoCapture(video, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, torch.get_num_threads()])
    window: deque[int | None] = deque(maxlen=round(14 / stride))
    labels, held = [], None
    while (frame := capture.read()[1]) is not None:
        hand = hand_in(frame)
        window.append(None if hand is None else classify(hand))
        winner, votes = Counter(window).most_common(1)[0]
        if winner != held and votes > 7 / stride:
            held = winner
            labels += [] if winner is None else [winner]
        for _ in range(stride - 1):
            capture.grab()
    return {"seconds": time.perf_counter() - start, "labels": labels}
