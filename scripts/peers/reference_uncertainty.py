"""Prints SciPy's and scikit-learn's intervals, tests and calibration for the cases in a JSON file."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import log_loss


def interval(hits: np.ndarray, groups: np.ndarray) -> dict[str, list[float]]:
    bootstrap = stats.bootstrap(
        (np.bincount(groups, hits), np.bincount(groups)),
        lambda right, pictures, axis: right.sum(axis) / pictures.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=20_000,
        rng=0,
    )
    wilson = stats.binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return {"bootstrap": list(bootstrap.confidence_interval), "wilson": list(wilson)}


def p_value(first: np.ndarray, second: np.ndarray, groups: np.ndarray) -> float:
    if groups.max() + 1 == len(groups):  # McNemar's exact test
        return stats.binomtest(int((first > second).sum()), int((first != second).sum())).pvalue
    return stats.permutation_test(
        (np.bincount(groups, first), np.bincount(groups, second)),
        lambda a, b, axis: (a - b).sum(axis),
        permutation_type="samples",
        n_resamples=20_000,  # exact for up to 14 groups
        rng=0,
    ).pvalue


def figures(case: dict[str, Any]) -> dict[str, Any]:
    first, second, groups = (np.array(case[name], dtype=int) for name in ("first", "second", "groups"))
    confidences = np.array(case["confidences"])
    accuracy, confidence = calibration_curve(first, confidences, n_bins=10)
    counts, _ = np.histogram(confidences, bins=10, range=(0, 1))
    return interval(first, groups) | {
        "p": p_value(first, second, groups),
        "bins": np.column_stack([confidence, accuracy]).tolist(),
        "ece": np.average(abs(accuracy - confidence), weights=counts[counts > 0]),
        "log_loss": log_loss(np.ones_like(first), confidences, labels=[0, 1]),
    }


if __name__ == "__main__":
    print(json.dumps([figures(case) for case in json.loads(Path(sys.argv[1]).read_text())]))
