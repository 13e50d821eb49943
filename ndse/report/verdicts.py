"""A study's findings in words, which claim no more than the intervals allow."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from ndse.learners.tasks import LEARNING
from ndse.report import text

Record = Mapping[str, Any]

_AGAINST_SINGLE_BEST = "regret_less_single_best"


def verdicts(study: Record) -> list[list[str]]:
    """For each training size, a headline on choosing a learner, and then the findings on the synthetic datasets."""
    twins = sum(one["target"] is not None for one in study["datasets"])
    kind, found = LEARNING[study.get("task", "classification")].kind, []
    starts = [at for at, row in enumerate(study["summary"]) if row["model"] == "single best"]
    for start, end in pairwise([*starts, None]):
        rows = study["summary"][start:end]
        # With one learner there is nothing to choose.
        sentences = [_selection_verdict(rows, kind)] if len(study["compared"]) > 1 else []
        sentences += [_error_verdict(row, twins) for row in rows if row["model"] == "real + synthetic"]
        found.append(sentences + [_control_verdict(row) for row in rows if "control" in row])
    return found


def _selection_verdict(rows: Sequence[Record], kind: str) -> str:
    """Whether picking by the meta-model loses less than always picking the same learner."""
    single = rows[0]
    selectors = [row for row in rows if row["model"] == "real" or ("synthetic" in row["model"] and row["synthetic"])]
    start, rival = f"With {single['train']} real datasets,", f"the single best {kind} (regret {single['regret']:.3f})"
    # A study by ndse 0.2 has no interval of these differences.
    if _AGAINST_SINGLE_BEST not in single:
        regrets = ", ".join(f"{row['model']} {row['regret']:.3f}" for row in selectors)
        return f"{start} these are the selectors' regrets, beside {rival}: {regrets}."
    winners = [row["model"] for row in selectors if row[f"{_AGAINST_SINGLE_BEST}_high"] < 0]
    subject = f"training on {' or on '.join(winners)} data gives a selector that" if winners else "no selector clearly"
    changes = "; ".join(f"{row['model']} {interval(row, _AGAINST_SINGLE_BEST, '+z.3f')}" for row in selectors)
    return f"{start} {subject} beats {rival}. Regret against it: {changes}."


def _control_verdict(row: Record) -> str:
    def finding(measure: str) -> str:
        name = f"{measure}_less_control"
        lower, higher = row[f"{name}_high"] < 0, row[f"{name}_low"] > 0
        word = "a lower" if lower else "a higher" if higher else "no clear difference in"
        return f"{word} {measure}, {interval(row, name, '+z.3f')}"

    return (
        f"Against as many from {row['control']}, training on about {row['synthetic']:,.0f} synthetic datasets alone "
        f"gives {finding('regret')}, and {finding('error')}."
    )


def _error_verdict(row: Record, twins: int) -> str:
    start = f"With {row['train']} real datasets,"
    if not row["synthetic"]:
        return f"{start} no synthetic one could be trained on, so nothing is known of their use."
    about = "" if row["synthetic"] == round(row["synthetic"]) else "about "
    count = max(round(row["synthetic"]), 1)
    start += f" adding {about}{text.counted(count, 'synthetic one')}"
    if count < twins / 2:
        start += f" (only twins of those {row['train']} are admitted, out of {twins:,})"
    change, low, high = (row[f"error_change{end}"] for end in ("", "_low", "_high"))
    if high < 0:
        return f"{start} lowers the prediction error by {-change:.1%} (95% interval {-high:.1%} to {-low:.1%})."
    if low > 0:
        return f"{start} raises the prediction error by {change:.1%} (95% interval {low:.1%} to {high:.1%})."
    return f"{start} makes no clear difference to the prediction error: {interval(row, 'error_change', '+z.1%')}."


def interval(row: Record, name: str, form: str) -> str:
    """A summary's figure with its 95% interval."""
    if row["model"] == "real" and name.endswith("_change"):
        return ""
    return f"{row[name]:{form}} ({row[f'{name}_low']:{form}} to {row[f'{name}_high']:{form}})"
