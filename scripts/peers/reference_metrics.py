"""Prints scikit-learn's figures for the predictions in a JSON file, for the tests to compare with."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.decomposition import PCA


def scores(labels: np.ndarray, predicted: np.ndarray, classes: int) -> dict[str, Any]:
    every = list(range(classes))
    precision, recall, f1, support = metrics.precision_recall_fscore_support(
        labels, predicted, labels=every, zero_division=0
    )
    per_class = {
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "specificity": np.array(
            [metrics.recall_score(labels != c, predicted != c, zero_division=0) for c in every]
        ),
        "g_measure": np.sqrt(precision * recall),
        "support": support,
    }
    occurring = np.union1d(labels, predicted)
    result = {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "one_vs_rest_accuracy": np.mean(
            [metrics.accuracy_score(labels == c, predicted == c) for c in occurring]
        ),
        "confusion": metrics.confusion_matrix(labels, predicted, labels=every).tolist(),
        "per_class": [{name: values[c].item() for name, values in per_class.items()} for c in every],
    }
    for mean in ("macro", "weighted"):
        values = metrics.precision_recall_fscore_support(labels, predicted, average=mean, zero_division=0)
        result |= {f"{mean}_{name}": values[i] for i, name in enumerate(("precision", "recall", "f1"))}
    for name in ("specificity", "g_measure"):
        result[f"macro_{name}"] = per_class[name][occurring].mean()
        result[f"weighted_{name}"] = np.average(per_class[name], weights=support)
    return result


def curves(is_class: np.ndarray, probabilities: np.ndarray) -> dict[str, Any] | None:
    if not is_class.any():
        return None
    false_rate, true_rate, _ = metrics.roc_curve(is_class, probabilities, drop_intermediate=False)
    precision, recall, _ = metrics.precision_recall_curve(is_class, probabilities)
    return {
        "roc": np.column_stack([false_rate, true_rate]).tolist(),
        "roc_area": metrics.roc_auc_score(is_class, probabilities),
        "precision_recall": np.column_stack([recall, precision]).tolist(),
        "average_precision": metrics.average_precision_score(is_class, probabilities),
    }


def figures(case: dict[str, Any]) -> dict[str, Any]:
    labels = np.array(case["labels"])
    probabilities = np.array(case["probabilities"]).reshape(len(labels), -1)
    classes = probabilities.shape[1]
    return {
        "scores": scores(labels, np.array(case["predicted"]), classes),
        "curves": [curves(labels == c, probabilities[:, c]) for c in range(classes)],
        "plane": PCA(2, svd_solver="full").fit_transform(probabilities).ravel().tolist(),
    }


if __name__ == "__main__":
    print(json.dumps([figures(case) for case in json.loads(Path(sys.argv[1]).read_text())]))
