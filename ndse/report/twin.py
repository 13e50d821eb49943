"""The real table beside its twin: learners' scores, distributions, correlations and densities."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from metafeatures.feature_set import FeatureSet
from metafeatures.groups import learners
from metafeatures.kernels.learners.scores import standardised
from ndse.core.dataset import Dataset, Floats, Ints
from ndse.core.sampling import stratified_sample
from ndse.report import text
from ndse.report.figures import PALETTE, WIDE, chart, set_frame, short
from ndse.report.twin_columns import distribution_chart
from ndse.report.twin_rows import rows_chart
from ndse.tables.form import Form
from ndse.tables.kinds import MadeUp
from ndse.tables.real import RealTable
from ndse.targets.features import measure

_MOST_ROWS, _MOST_PLOTTED = 20_000, 3000
_MOST_COLUMNS, _MOST_CORRELATED, _MOST_NAMED = 120, 60, 40
_PREVIEW_ROWS, _MOST_PREVIEWED = 8, 20
_TITLES = "real", "twin"
_LEARNERS = "linear model", "5 nearest neighbours", "RBF support vector machine", "decision tree", "random forest"

Pair = tuple[Dataset, Dataset]


@dataclass(frozen=True)
class TwinView:
    """What ``twin.html`` shows."""

    kinds: dict[str, list[str]]
    exposure: str
    metric: str
    measured_rows: int
    scores: list[tuple[str, str, str, str]]
    columns: int
    modelled: int
    distributions: Markup | None
    distributed: int
    correlations: Markup | None
    correlated: int
    scatter: Markup
    legend: list[tuple[str, str]]
    headings: list[str]
    preview: list[list[str]]


def view_twin(data: Dataset, twin: Dataset, record: Mapping[str, Any]) -> TwinView:
    """The twin's first rows are scored, as in its search, beside as many real ones."""
    measured_rows = record.get("measured_rows", record["rows"])
    real, schema = RealTable.of(data), twin.full_schema
    assert isinstance(schema.form, Form)
    kinds = [field.kind for field in schema.form.fields]
    measured = stratified_sample(real, measured_rows), _first(twin, measured_rows)
    modelled = np.array([at for at, kind in enumerate(kinds) if not isinstance(kind, MadeUp) or kind.common], np.int64)
    attributes = modelled[modelled < real.X.shape[1]]
    shown, correlated = _spread(modelled, _MOST_COLUMNS), _spread(attributes, _MOST_CORRELATED)
    first = list(islice(schema.form.text_columns(_first(twin, _PREVIEW_ROWS), units=True), _MOST_PREVIEWED))
    classes = schema.classes if schema.has_label else ()
    exposure = text.exposure(record["exposure"])
    return TwinView(
        kinds={
            kind: [name for name, its in record["kinds"].items() if its == kind] for kind in record["kinds"].values()
        },
        exposure=exposure[0].upper() + exposure[1:],
        metric="R2" if real.task == "regression" else "AUROC",
        measured_rows=measured_rows,
        scores=_scores(measured) if schema.has_label else [],
        columns=len(kinds),
        modelled=len(modelled),
        distributions=distribution_chart(stratified_sample(real, _MOST_ROWS), _first(twin, _MOST_ROWS), kinds, shown)
        if len(shown)
        else None,
        distributed=len(shown),
        correlations=_correlation_chart(measured, correlated) if len(correlated) > 1 else None,
        correlated=len(correlated),
        scatter=rows_chart(stratified_sample(real, _MOST_PLOTTED), _first(twin, _MOST_PLOTTED)),
        legend=[(colour, short(name)) for colour, name in zip(PALETTE, classes, strict=False)],
        headings=[short(column.name) for column in first],
        preview=[[short(one.cells[row] or "", 40) for one in first] for row in range(min(len(twin.y), _PREVIEW_ROWS))],
    )


def _first(dataset: Dataset, rows: int) -> Dataset:
    taken = dataset.take(np.arange(min(rows, len(dataset.y))))
    return taken if taken.gaps is None else taken.with_gaps(taken.gaps)


def _spread(columns: Ints, most: int) -> Ints:
    return columns[np.linspace(0, len(columns) - 1, min(len(columns), most)).round().astype(np.int64)]


def _scores(pair: Pair) -> list[tuple[str, str, str, str]]:
    extract = FeatureSet(learners.regressors() if pair[0].task == "regression" else learners.classifiers())
    real, twin = (measure(extract, table) for table in pair)
    return [
        (name, f"{one:.3f}", f"{other:.3f}", text.signed(other - one))
        for name, one, other in zip(_LEARNERS, real, twin, strict=True)
    ]


def _correlations(columns: Floats) -> Floats:
    """Spearman's, and 0 for a constant column."""
    units = np.array([standardised(_ranks(values)) for values in columns])
    return units @ units.T / columns.shape[1]


def _ranks(values: Floats) -> Floats:
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")).astype(np.float64)


@chart
def _correlation_chart(figure: Figure, pair: Pair, shown: Ints) -> str:
    names = [short(pair[0].full_schema.columns[index].name, 20) for index in shown]
    set_frame(figure, WIDE, 3.95, left=1.75, right=0.7, bottom=0.1)
    figure.subplots_adjust(wspace=0.04)
    for axes, table, title in zip(figure.subplots(1, 2), pair, _TITLES, strict=True):
        image = axes.imshow(_correlations(table.X.T[shown]), cmap="RdBu", vmin=-1, vmax=1, interpolation="none")
        axes.set(title=title, xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
    if len(names) <= _MOST_NAMED:
        figure.axes[0].set_yticks(range(len(names)), names, fontsize=min(8, 250 / len(names)))
    figure.colorbar(image, figure.add_axes((0.935, 0.2, 0.012, 0.55)), ticks=[-1, 0, 1]).outline.set_visible(False)
    return "Rank correlations between the columns, real and twin"
