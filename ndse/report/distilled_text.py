"""The held-out comparison of `distill` in words, for the report and the terminal alike."""

import math
from collections.abc import Mapping
from typing import Any

from ndse.report.text import counted


def share(value: float | None) -> str:
    """An AUROC or an accuracy."""
    return "undefined" if value is None or math.isnan(value) else f"{value:.3f}"


def comparison_rows(record: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    """Each way to train, with its AUROC and balanced accuracy. Empty without held-out rows."""
    summary, rows = record["summary"], record["rows"]
    details = summary["details"]
    names = {
        "evolved_rows": counted(rows, "evolved row"),
        "all_rows": f"all {counted(summary['training_rows'], 'training row')}",
        "random_rows": f"{counted(rows, 'random row')}, mean of {details.get('random_draws')} draws",
        "kmeans_centres": f"{counted(rows, 'k-means centre')}, by class",
    }
    return [
        (names[way], share(area), share(details["balanced_accuracy"][way]))
        for way, area in summary.get("held_out_auroc", {}).items()
    ]
