"""Prints pycocotools' mAP for each folder that holds a truth.json and a detections.json."""

import contextlib
import io
import json
import sys
from pathlib import Path
from typing import Any

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def scores(folder: Path) -> dict[str, Any]:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(folder / "truth.json")
        found = json.loads((folder / "detections.json").read_text())
        evaluation = COCOeval(truth, truth.loadRes(found) if found else COCO(), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    # By threshold, recall and class, for boxes of any size and 100 detections. A class with no box has -1.
    precision = evaluation.eval["precision"][:, :, :, 0, -1]
    return {
        "map50_95": evaluation.stats[0],
        "map50": evaluation.stats[1],
        "ap50_95": precision.mean(axis=(0, 1)).tolist(),
        "precision50": precision[0].T.tolist(),
    }


if __name__ == "__main__":
    print(json.dumps([scores(Path(folder)) for folder in sys.argv[1:]]))
