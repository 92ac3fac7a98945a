"""Saves seeded maps of a detector, and prints their boxes and losses, cell by cell with torchvision."""

import json
import sys
from dataclasses import dataclass

import torch
from safetensors.torch import save_file
from torch.nn import functional
from torchvision import ops

BINS, CLASSES, BOXES_IN_PICTURES = 16, 3, (1, 0, 4, 7)


@dataclass
class Cells:
    centres: torch.Tensor
    sides: torch.Tensor
    bins: torch.Tensor
    logits: torch.Tensor

    def boxes(self) -> torch.Tensor:
        reach = self.bins.softmax(2) @ torch.arange(float(BINS)) * self.sides[:, None]
        return torch.cat([self.centres - reach[:, :2], self.centres + reach[:, 2:]], 1)

    def reach(self, cell: int, box: torch.Tensor) -> torch.Tensor:
        return torch.cat([self.centres[cell] - box[:2], box[2:] - self.centres[cell]]) / self.sides[cell]


def cells_of(maps: list[torch.Tensor], picture: int) -> Cells:
    counts = [len(each[picture]) for each in maps[::2]]
    places = torch.tensor(
        [[(x + 0.5) / n, (y + 0.5) / n, 1 / n] for n in counts for y in range(n) for x in range(n)]
    )
    bins = torch.cat([each[picture].reshape(-1, 4, BINS) for each in maps[::2]])
    logits = torch.cat([each[picture].flatten(0, 1) for each in maps[1::2]])
    return Cells(places[:, :2], places[:, 2], bins, logits)


def detections(cells: Cells) -> list[list[float]]:
    cell, label = torch.where(cells.logits.sigmoid() >= 0.25)
    boxes, scores = cells.boxes()[cell].clamp(0, 1), cells.logits.sigmoid()[cell, label]
    kept = ops.batched_nms(boxes, scores, label, 0.7)[:100]
    return [[*boxes[i].tolist(), int(label[i]), float(scores[i])] for i in kept]


def assign(cells: Cells, boxes: torch.Tensor, labels: torch.Tensor) -> list[tuple[int, int, float]]:
    """The cell, true box and target of each positive."""
    overlaps = ops.box_iou(boxes, cells.boxes()).double()
    merits = cells.logits.sigmoid().T[labels] ** 0.5 * overlaps**6
    owners: dict[int, int] = {}
    for box in range(len(boxes)):
        ranked = merits[box].argsort(descending=True).tolist()
        for cell in [cell for cell in ranked if cells.reach(cell, boxes[box]).min() > 0][:10]:
            if cell not in owners or overlaps[box, cell] > overlaps[owners[cell], cell]:
                owners[cell] = box
    positives = []
    for cell, box in owners.items():
        own = [other for other, owner in owners.items() if owner == box]
        positives.append(
            (cell, box, float(merits[box, cell] / merits[box, own].max() * overlaps[box, own].max()))
        )
    return positives


def loss_sums(cells: Cells, boxes: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Of the box, class and DFL losses, and of the targets."""
    sums, targets = torch.zeros(4), torch.zeros_like(cells.logits)
    for cell, box, target in assign(cells, boxes, labels):
        targets[cell, labels[box]] = target
        reach = cells.reach(cell, boxes[box])
        below, above = (
            functional.cross_entropy(cells.bins[cell], reach.long() + i, reduction="none") for i in (0, 1)
        )
        sums[0] += target * ops.complete_box_iou_loss(cells.boxes()[cell], boxes[box], eps=1e-9)
        sums[2] += target * torch.lerp(below, above, reach.frac()).mean()
    sums[1] = functional.binary_cross_entropy_with_logits(cells.logits, targets, reduction="sum")
    sums[3] = targets.sum()
    return sums


def main() -> None:
    torch.manual_seed(0)
    count, maps = len(BOXES_IN_PICTURES), []
    for n in (8, 4, 2):
        maps.append(torch.randn(count, n, n, 4 * BINS) - torch.arange(BINS).repeat(4) * 4 / n)
        maps.append(torch.randn(count, n, n, CLASSES) - 1.5)
    save_file({str(i): each for i, each in enumerate(maps)}, sys.argv[1])

    pictures, sums = [], torch.zeros(4)
    for picture, number in enumerate(BOXES_IN_PICTURES):
        cells, corners = cells_of(maps, picture), torch.rand(number, 2) * 0.4
        boxes = torch.cat([corners, corners + 0.15 + torch.rand(number, 2) * 0.45], 1)
        labels = torch.randint(CLASSES, (number,))
        sums += loss_sums(cells, boxes, labels)
        truth = [[*box.tolist(), int(label), 1] for box, label in zip(boxes, labels, strict=True)]
        pictures.append({"truth": truth, "detections": detections(cells)})
    box_loss, class_loss, dfl_loss = (sums[:3] * torch.tensor([7.5, 0.5, 1.5]) / sums[3]).tolist()
    print(
        json.dumps(
            {"pictures": pictures, "box_loss": box_loss, "class_loss": class_loss, "dfl_loss": dfl_loss}
        )
    )


if __name__ == "__main__":
    main()
