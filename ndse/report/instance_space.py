"""The instance space and the mean ranks, as a contrast and a study both show them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ndse.analysis.instance_space import TOLERANCE
from ndse.analysis.ranks import Ranks
from ndse.core.dataset import Flags
from ndse.report import text
from ndse.report.figures import ACCENT, FAINT, INK, MUTED, WARM, WIDE, chart, set_frame, short

Record = Mapping[str, Any]

_FOOTPRINT = "#d9eedf"
_GOOD = "#14804a"
# A marker and its size, and its colour where all kinds are told apart.
_KINDS = {"synthetic": ("o", 2.6, FAINT), "real": ("D", 3.2, ACCENT), "found": ("*", 8.5, WARM)}
_MOST_DRAWN = 400
_ROW_HEIGHT = 0.2


def space_figures(space: Record | None, ranks: Record | None) -> dict[str, Markup]:
    """By the name of its file, each figure for which there is enough."""
    return {**({"space": _footprints(space)} if space else {}), **({"ranks": _differences(ranks)} if ranks else {})}


def space_values(space: Record | None, ranks: Record | None) -> dict[str, Any]:
    """What ``instance_space.html`` shows beside the figures."""
    if space is None:
        return {"space": None, "ranks": ranks}
    return {
        "space": space,
        "ranks": ranks,
        "tolerance": TOLERANCE,
        "axes": [_axis_in_words(space["projection"], axis) for axis in (0, 1)],
        "scales": list(zip(*(space["projection"][key] for key in ("features", "median", "units")), strict=True)),
        "footprints": [_footprint_row(name, footprint) for name, footprint in space["footprints"].items()],
    }


def _axis_in_words(projection: Record, axis: int) -> str:
    terms = sorted(zip(projection["plane"], projection["features"], strict=True), key=lambda one: -abs(one[0][axis]))
    written = " ".join(
        f"{'-' if row[axis] < 0 else '+'} {abs(row[axis]):.2f} {name}" for row, name in terms if row[axis]
    )
    return f"{projection['labels'][axis]} = {written.removeprefix('+ ') or 0}"


def _footprint_row(name: str, footprint: Record) -> list[str]:
    purity, usual = ("" if footprint[key] is None else f"{footprint[key]:.0%}" for key in ("purity", "usual_share"))
    density = f"{footprint['density']:.2f}" if footprint["area"] else ""
    return [name, text.percent(footprint["area"]), density, purity, f"{footprint['tested']:,}", usual]


def _flags(rows: Sequence[str]) -> Flags:
    return np.array([list(row) for row in rows]) == "1"


@chart
def _footprints(figure: Figure, space: Record) -> str:
    from scipy.ndimage import gaussian_filter

    names, places, kinds = list(space["footprints"]), np.array(space["places"]), np.array(space["kinds"])
    across = 3 if len(names) in (2, 5, 8) else min(len(names) + 1, 4)
    down = -(-(len(names) + 1) // across)
    set_frame(figure, WIDE, 0.95 * WIDE / across * down + 0.5, left=0.55, bottom=0.75)
    figure.subplots_adjust(wspace=0.1, hspace=0.36)
    (left, bottom), (right, top) = space["corners"]
    # A found or a real dataset may lie far outside, and is then drawn on the edge.
    places, drawn = places.clip(*space["corners"]), _drawn(kinds)
    panels = [figure.add_subplot(down, across, number + 1) for number in range(len(names) + 1)]
    for number, (axes, title) in enumerate(zip(panels, ["All datasets", *map(short, names)], strict=True)):
        axes.set(title=title, xlim=(left, right), ylim=(bottom, top))
        is_first, is_last = number % across == 0, number + across >= len(panels)
        axes.set(ylabel="z2" * is_first, xlabel="z1" * is_last)
        axes.tick_params(labelleft=is_first)
    for kind, shown in drawn.items():
        _points(panels[0], places[shown], kind, _KINDS[kind][2], f"{kind} ({(kinds == kind).sum():,})")
    for axes, footprint, is_good in zip(panels[1:], space["footprints"].values(), _flags(space["good"]).T, strict=True):
        if footprint["area"]:
            cells = gaussian_filter(_flags(footprint["cells"]).astype(float), 0.6)
            axes.contourf(cells, [0.4, 2], colors=[_FOOTPRINT], origin="lower", extent=(left, right, bottom, top))
        for colour, chosen in ((FAINT, ~is_good), (_GOOD, is_good)):
            for kind, shown in drawn.items():
                _points(axes, places[shown & chosen], kind, colour)
    panels[0].plot([], [], "o", markersize=4, color=_GOOD, label="the learner is good")
    panels[0].fill([], [], color=_FOOTPRINT, label="its footprint")
    figure.legend(loc="lower center", ncols=5, borderaxespad=0.1, handletextpad=0.4)
    return f"The datasets in the instance space, and the footprints of {', '.join(names)}"


def _drawn(kinds: np.ndarray) -> dict[str, Flags]:
    """Of each kind, as many as a panel can hold, at even steps."""
    steps = {kind: (kinds == kind).sum() // (_MOST_DRAWN + 1) + 1 for kind in _KINDS if kind in kinds}
    return {kind: (kinds == kind) & ((kinds == kind).cumsum() % step == 0) for kind, step in steps.items()}


def _points(axes: Axes, places: np.ndarray, kind: str, colour: str, label: str | None = None) -> None:
    marker, size, _ = _KINDS[kind]
    axes.plot(*places.T, marker, markersize=size, markeredgewidth=0, color=colour, label=label, clip_on=False)


@chart
def _differences(figure: Figure, record: Record) -> str:
    """Demšar's diagram: the better half is named on the left, and a bar joins those that cannot be told apart."""
    ranks, names = Ranks(*(record[key] for key in Ranks._fields)), record["learners"]
    order, cliques, count = np.argsort(ranks.means, kind="stable").tolist(), ranks.cliques(), len(names)
    first_label, half = 0.5 * len(cliques) + 1, -(-count // 2)
    set_frame(figure, WIDE, _ROW_HEIGHT * (first_label + half) + 0.85, left=2.4, right=2.4, bottom=0.1, top=0.75)
    axes = figure.add_subplot(
        xlim=(1, count), ylim=(first_label + half - 0.5, 0), xticks=range(1, count + 1), yticks=[]
    )
    axes.xaxis.tick_top()
    axes.spines["top"].set_visible(True)
    axes.spines[["left", "bottom"]].set_visible(False)
    for place, learner in enumerate(order):
        mean, is_left = ranks.means[learner], place < half
        edge, depth = (1, place + first_label) if is_left else (count, count - 1 - place + first_label)
        axes.plot([mean, mean, edge], [0, depth, depth], color=MUTED, linewidth=0.9, clip_on=False)
        side: dict[str, Any] = {"xytext": (-5 if is_left else 5, 0), "ha": "right" if is_left else "left"}
        axes.annotate(
            f"{short(names[learner])} ({mean:.2f})", (edge, depth), textcoords="offset points", va="center", **side
        )
    for number, clique in enumerate(cliques, 1):
        ends = [ranks.means[clique[0]], ranks.means[clique[-1]]]
        axes.plot(ends, [0.5 * number] * 2, color=INK, linewidth=3.5, solid_capstyle="round", clip_on=False)
    ruler = [1, min(1 + ranks.critical_difference, count)]
    axes.plot(ruler, [-1.9, -1.9], "|-", color=WARM, clip_on=False)
    axes.text(1, -2.4, f"critical difference {ranks.critical_difference:.2f}", color=WARM)
    return f"Mean ranks, best first: {', '.join(names[at] for at in order)}"
