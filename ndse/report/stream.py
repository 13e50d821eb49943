"""The report of `stream`: its first datasets, mapped over the real ones to which its prior is fitted."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ndse.analysis.projection import principal_projection
from ndse.core.dataset import Floats
from ndse.report import space, text
from ndse.report.figures import ACCENT, WARM, WIDE, chart, set_frame, short
from ndse.report.page import render
from ndse.report.study import page_values

Record = Mapping[str, Any]

# Datasets are independent draws, so the first ones are a fair sample, and the page stays small.
_MOST_SHOWN = 1500
_PANELS_ACROSS, _MOST_PANELS = 4, 12
_FIRST = ("nr_inst", "nr_attr", "nr_class", "class_ent", "cor.mean", "skewness.mean", "mut_inf.max", "nodes_per_inst")
_QUANTILES = (0.1, 0.5, 0.9)


def render_stream(manifest: Record, study: Record | None = None) -> str:
    """One self-contained page."""
    entries, collection, settings = manifest["datasets"][:_MOST_SHOWN], manifest["collection"], manifest["settings"]
    made = pd.DataFrame([one["achieved"] for one in entries], dtype=float)
    real = pd.DataFrame([one["values"] for one in collection], columns=made.columns, dtype=float)
    if settings["task"] == "classification":
        made["nr_class"], real["nr_class"] = ([one["classes"] for one in part] for part in (entries, collection))
    made = made.dropna(axis=1, how="all")
    is_current = study and study.get("suite") == {one["name"]: one["sha256"] for one in manifest["datasets"]}
    panels = dict.fromkeys([*settings["where"], *_FIRST, *made.columns[::-1]])
    return render(
        "stream.html",
        manifest=manifest,
        settings={name: value for name, value in settings.items() if name not in ("where", "like", "max_rows")},
        ranges=[f"{name} {_in_words(*ends)}" for name, ends in settings["where"].items()],
        sizes={
            name: np.quantile([one[name] for one in entries], [0, 0.5, 1]) for name in ("rows", "columns", "classes")
        },
        points=[
            *([one["name"], "real"] for one in collection),
            *([one["name"], text.size(one), f"like {one['like']}"] for one in entries),
        ],
        real=len(collection),
        map=_map(real, made),
        histograms=_histograms(real, made, [name for name in panels if name in made][:_MOST_PANELS]),
        quantiles=[[name, *_quantiles(made[name]), *_quantiles(real[name])] for name in made],
        study=page_values(study) if study and is_current else None,
        is_stale=study and not is_current,
        is_fill=False,
        coverage={},
    )


def _in_words(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return f"at least {text.number(low)}" if high is None else f"at most {text.number(high)}"
    return text.wanted(low if low == high else [low, high])


def _quantiles(values: pd.Series) -> list[str]:
    return [text.number(values.quantile(share)) if values.notna().any() else "" for share in _QUANTILES]


def _map(real: pd.DataFrame, made: pd.DataFrame) -> space.Map | None:
    """Of the features that both have. An undefined value stands at the median."""
    names = [name for name in made if real[name].notna().any()]
    if not names:
        return None
    both = pd.concat([real[names], made[names]])
    vectors = both.fillna(both.median()).to_numpy()
    units = np.diff(np.quantile(vectors, [0.05, 0.95], axis=0), axis=0)[0] / 3
    return space.overview(vectors, principal_projection(vectors, np.where(units > 1e-9, units, 1.0), names))


@chart
def _histograms(figure: Figure, real: pd.DataFrame, made: pd.DataFrame, names: Sequence[str]) -> str:
    rows = -(-len(names) // _PANELS_ACROSS)
    set_frame(figure, WIDE, 1.6 * rows + 0.2, left=0.15, bottom=0.3)
    figure.subplots_adjust(hspace=0.65, wspace=0.15)
    for number, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, _PANELS_ACROSS, number, title=short(name), yticks=[])
        streamed, known = made[name].dropna().to_numpy(), real[name].dropna().to_numpy()
        edges, is_logarithmic = _edges(np.concatenate([streamed, known]))
        for values, colour, is_filled in ((streamed, WARM, True), (known, ACCENT, False)):
            counts = np.histogram(values.clip(edges[0], edges[-1]), edges)[0] / max(len(values), 1)
            axes.stairs(counts, edges, fill=is_filled, color=colour, alpha=0.55 if is_filled else 1, linewidth=1.4)
        if is_logarithmic:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
        axes.spines["left"].set_visible(False)
    return f"The distributions of {', '.join(names)} over streamed and real datasets"


def _edges(values: Floats) -> tuple[Floats, bool]:
    """Bins over nearly all of the values, and whether they are logarithmic. A small count has one for each value."""
    low, high = np.quantile(values, [0.005, 0.995], method="nearest")
    if low == high or (high - low <= 30 and not (values % 1).any()):
        return np.arange(low - 0.5, high + 1), False
    is_logarithmic = bool(low >= 1 and high > 30 * low)
    return (np.geomspace if is_logarithmic else np.linspace)(low, high, 19), is_logarithmic
