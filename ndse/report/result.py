"""The report of `generate`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ndse.core import registry
from ndse.core.dataset import Dataset
from ndse.report.data_view import view_data
from ndse.report.distilled import render_distilled
from ndse.report.figures import HALF, WIDE
from ndse.report.page import render
from ndse.report.search_charts import Record, convergence_chart, map_chart, residual_chart
from ndse.report.text import summary
from ndse.targets.scale import reference_table

_MOST_BARS = 40
_MOST_DRAWN = 20
_MOSTLY = 0.9
_LAYOUTS = {"distilled": render_distilled}


def render_result(entries: Sequence[Record], datasets: Sequence[Dataset], real: Dataset | None = None) -> str:
    """One self-contained page, from the entries of ``result.json`` and their datasets.

    The first dataset is shown in full, and the others beside it, as is the `real` table that it imitates.
    """
    layout = registry.declared("fitness", entries[0]["settings"]["fitness"], "report_layout")
    return _LAYOUTS[layout](entries, datasets) if layout in _LAYOUTS else _render_match(entries, datasets, real)


def _render_match(entries: Sequence[Record], datasets: Sequence[Dataset], real: Dataset | None) -> str:
    first, drawn = entries[0], entries[:_MOST_DRAWN]
    # A plugin's model of real rows has no form, and nothing says which of their values may be shown.
    real = real if "kinds" in first else None
    barred, place = _barred_features(first), _place_among_real(drawn)
    # Under another fitness, the error is not a distance and cannot be compared with one.
    is_distance = math.isclose(first.get("distance") or 0, first["error"]) and "distance" in first
    nearest = first.get("nearest_real") if is_distance else None
    return render(
        "result.html",
        entries=entries,
        first=first,
        drawn=len(drawn),
        is_distance=is_distance,
        summary=summary(first),
        barred=barred,
        residuals=residual_chart(drawn, barred) if barred else None,
        convergence=convergence_chart(drawn, nearest and nearest["error"], HALF if place else WIDE),
        place=place,
        data=view_data(datasets[0]) if real is None else None,
        twin=None if real is None else _view_twin(real, datasets[0], first),
    )


def _view_twin(real: Dataset, twin: Dataset, record: Record) -> Any:
    from ndse.report.twin import view_twin

    return view_twin(real, twin, record)


def _barred_features(record: Record) -> list[str]:
    """The target's features in their order: all of them, or as many of the furthest off as fit."""
    names = list(record["target"])
    sizes = abs(np.array([record["residuals"][name] for name in names], dtype=float))
    return [names[index] for index in sorted(np.argsort(-sizes, kind="stable")[:_MOST_BARS])]


def _place_among_real(records: Sequence[Record]) -> dict[str, Any] | None:
    """The map of the target's features that the reference vectors have, if they have any."""
    first = records[0]
    table = reference_table(first.get("feature_set"), first.get("task", "classification"))
    known = {} if table is None else {name: table.column(name) for name in first["target"] if name in table.names}
    # A dataset needs every feature for its place, so those that many lack are left out.
    names = [name for name, values in known.items() if np.isfinite(values).mean() >= _MOSTLY]
    if not names:
        return None
    real = np.column_stack([known[name] for name in names])
    real = real[np.isfinite(real).all(axis=1)]
    results = np.array([[record["achieved"][name] for name in names] for record in records], dtype=float)
    low, high = np.array([np.broadcast_to(first["target"][name], 2) for name in names], dtype=float).T
    target = np.fmin(np.fmax(results[0], low), high)
    return {
        "chart": map_chart(real, target, results, names),
        "features": len(names),
        "datasets": len(real),
        "has_range": bool((low < high).any()),
    }
