"""Operators for the features in the columns' units that the solver does not tally, such as ``max.max``."""

import numpy as np

from metafeatures.groups.pymfe.statistical import LOCATIONS, PROFILE, profiles
from ndse.core.dataset import Floats
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import pick, pick_weighted
from ndse.guided.operator import Operator
from ndse.guided.units.library import in_units
from ndse.guided.units.solver import FARTHEST, LEAST_SD, MOST_SD

_EXTREMES = [f"{name}.{summary}" for name in PROFILE[:-2] for summary in ("min", "median", "max")]
# Scaling the whole table scales each of these by this power of the factor.
_POWERS = {
    "gravity": 1,
    **{f"{name}.{summary}": 2 for name in ("cov", "eigenvalues") for summary in ("mean", "sd", "max")},
}


def move_extreme(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Shift or stretch the columns that keep one such feature from its goal. Rows keep their ranks."""
    names = [name for name in _EXTREMES if name in parent.goals.places]
    if not names or parent.numeric == 0:
        return None
    wanted, stiffness = parent.steps_and_stiffness(names)
    number = pick_weighted(rng, stiffness * wanted**2)
    measure, _, summary = names[number].partition(".")
    values = parent.encoded.context[profiles][PROFILE.index(measure)]
    now = getattr(np, summary)(values)
    goal, columns = now + wanted[number] * (1 if rng.random() < 0.7 else rng.random()), parent.columns.copy()
    # The columns that lie between the two values, which include the one that gives the feature its value.
    between = (values >= min(now, goal)) & (values <= max(now, goal)) | (abs(values - now) == abs(values - now).min())
    for column in np.flatnonzero(between[: parent.numeric]).tolist():
        _assign(columns[column], _with_value(columns[column], measure, values[column], goal, rng))
    return parent.with_columns(columns)


def scale_table(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Scale all numeric columns alike, unless the target states their spread."""
    names = [name for name in _POWERS if name in parent.goals.places]
    if not names or parent.goals.places.keys() & {"sd.mean", "var.mean"}:
        return None
    name = names[pick(rng, len(names))]
    goal, columns = parent.goals.value(name, 0), parent.columns.copy()
    factor = np.clip(goal / max(goal - parent.wanted(name), 1e-12), 1e-4, 1e4) ** (1 / _POWERS[name])
    for column in columns[: parent.numeric]:
        _assign(column, column * factor)
    return parent.with_columns(columns)


def _assign(column: Floats, values: Floats) -> None:
    """In place and rounded, unless trees could no longer tell the values apart."""
    least, sd = values.min(), values.std()
    if max(LEAST_SD, abs(least) / FARTHEST) < sd < MOST_SD:
        column[:] = in_units((values - least) / sd, least, sd)


def _with_value(column: Floats, measure: str, now: float, goal: float, rng: np.random.Generator) -> Floats:
    """Shifted, or stretched about 0 or one of its ends. Unchanged if that would turn it round."""
    if measure in LOCATIONS and rng.random() < 0.3:
        return column + (goal - now)
    anchor = 0.0 if measure.endswith("_mean") else (0.0, column.min(), column.max())[pick(rng, 3)]
    origin = anchor if measure in LOCATIONS else 0.0
    if (goal - origin) * (now - origin) <= 0:
        return column
    return anchor + (column - anchor) * ((goal - origin) / (now - origin)) ** (0.5 if measure == "var" else 1)


OPERATORS = (Operator(move_extreme, moves=_EXTREMES), Operator(scale_table, moves=list(_POWERS)))
