"""The report of `selector`: what its picks lose on real tables, beside the usual ways to choose."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ndse.report import text
from ndse.report.figures import ACCENT, FAINT, INK, WARM, WIDE, chart, set_frame, short
from ndse.report.page import render

Record = Mapping[str, Any]

_ALONE, _TRYING, _SINGLE_BEST, _CROSS_VALIDATION = "alone", "trying", "single_best", "cross_validation"
# With fewer, resampling the tables says nothing of chance.
_LEAST_TABLES, _MOST_DRAWN = 5, 40


def render_selector(manifest: Record, study: Record | None = None) -> str:
    """One self-contained page."""
    found, settings = manifest["assessment"], manifest["settings"]
    shares = ("best_streamed", "best_real", "picked")
    return render(
        "selector.html",
        manifest=manifest,
        found=found,
        verdicts=verdicts(found),
        titles=found and _titles(found),
        regrets=found and regret_table(found),
        by_table=found and _by_table(found, manifest["score"]),
        most_drawn=_MOST_DRAWN,
        learners=[
            [one["name"], *(f"{one[share]:.0%}" for share in shares), one["failures"]] for one in manifest["learners"]
        ],
        settings={**settings, "scoring": manifest["score"], **manifest["versions"]},
    )


def regret_table(found: Record) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each way to choose."""
    has_intervals = len(found["tables"]) >= _LEAST_TABLES
    rows = []
    for way, title in _titles(found).items():
        (regret, *ends), closed = found["ways"][way]["regret"], found["ways"][way]["gap_closed"]
        interval = " to ".join(map(_score, ends)) if has_intervals else ""
        rows.append([title, _score(regret), interval, "" if closed is None else f"{closed:.0%}"])
    return ["way to choose", "regret", "95% interval", "gap closed"], rows


def verdicts(found: Record | None) -> list[str]:
    """In plain words, whether the selector beats the single best learner, and cross-validation."""
    if found is None:
        return ["No real table could be scored, so the selector is untested."]
    alone, trying = (found["ways"][way]["less"] for way in (_ALONE, _TRYING))
    always = f"always using {found['single_best']}"
    if len(found["tables"]) < _LEAST_TABLES:
        beside = "better" if alone[_SINGLE_BEST][0] < 0 else "no better"
        tables = text.counted(len(found["tables"]), "real table")
        return [f"The selector is {beside} than {always}, but {tables} cannot show whether that is chance."]
    return [
        f"The selector is {_beside(alone[_SINGLE_BEST], always)}.",
        f"It is {_beside(alone[_CROSS_VALIDATION], 'cross-validating every learner')}.",
        f"Once it tries {found['tries']}, it is {_beside(trying[_CROSS_VALIDATION], 'that')}.",
    ]


def _beside(difference: list[float], other: str) -> str:
    mean, low, high = difference
    if high < 0 or low > 0:
        return f"{'better' if high < 0 else 'worse'} than {other}, by {_score(abs(mean))}"
    if mean >= 0:
        return f"no better than {other}" + (f": it loses {_score(mean)} more, which may be chance" if mean else "")
    return f"not clearly better than {other}: it loses {_score(-mean)} less, which may be chance"


def _titles(found: Record) -> dict[str, str]:
    return {
        _ALONE: "The selector alone",
        _TRYING: f"The selector, trying {found['tries']}",
        _CROSS_VALIDATION: "Cross-validating all",
        _SINGLE_BEST: f"Always {found['single_best']}",
    }


def _score(value: float) -> str:
    return f"{value:.4f}"


@chart
def _by_table(figure: Figure, found: Record, score: str) -> str:
    tables = sorted(found["tables"].items(), key=lambda pair: max(pair[1].values()))[-_MOST_DRAWN:]
    set_frame(figure, WIDE, 0.24 * len(tables) + 0.95, left=1.7, top=0.4)
    axes, places = figure.add_subplot(xlabel=f"{short(score)} lost to the best learner"), np.arange(len(tables))
    marks = {
        _ALONE: ("o", ACCENT, 5),
        _TRYING: ("+", INK, 10),
        _CROSS_VALIDATION: ("D", WARM, 7),
        _SINGLE_BEST: ("s", FAINT, 8),
    }
    for at, (way, title) in enumerate(_titles(found).items()):
        (marker, colour, size), regrets = marks[way], [one[way] for _, one in tables]
        axes.plot(regrets, places, marker, color=colour, markersize=size, zorder=9 - at, label=short(title))
    axes.set_yticks(places, [short(name, 22) for name, _ in tables])
    axes.set_ylim(-0.6, len(tables) - 0.4)
    axes.grid(axis="y")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(marks))
    return "The regret of each way to choose, on each real table"
