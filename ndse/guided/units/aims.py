"""The features of a target that follow from the columns' values alone, as the solver's `Aim`."""

import numpy as np

from metafeatures.groups.pymfe.statistical import PROFILE
from ndse.core.dataset import Ints
from ndse.guided.quantities import OF_POSITIVE_VALUES, Goals
from ndse.guided.units.solver import AVERAGE, SD, TOTAL, Aim
from ndse.guided.units.tallies import TRAITS

_COUNTED = ("nr_outliers", "nr_norm", "nr_bin", "width")
_SUMMARIES = {"mean": AVERAGE, "sd": SD}
TALLIED = {
    **{name: (TRAITS.index(name), TOTAL) for name in _COUNTED if name != "width"},
    **{
        f"{name}.{word}": (trait, summary)
        for trait, name in enumerate(TRAITS)
        for word, summary in _SUMMARIES.items()
        if name not in _COUNTED
    },
    "eigenvalues.mean": (TRAITS.index("var"), AVERAGE),
}
"""Each such feature's trait and summary."""

# A relative miss in the number of encoded columns moves several features of the tree.
_WIDTH_STIFFNESS = 30.0
_LIMIT_STIFFNESS = 1e3


def places_of(goals: Goals) -> Ints:
    """Where the target has the features that are `TALLIED`."""
    return np.array([place for place, spec in enumerate(goals.specs) if spec.quantity in TALLIED], np.int64)


def aim_for(goals: Goals, width: float | None, widest: int | None = None) -> Aim:
    """The features at `places_of`, and then the number of encoded columns: about `width`, and not above `widest`."""
    places = places_of(goals)
    roles = [TALLIED[goals.specs[place].quantity] for place in places]
    stiffness = goals.emphasis.weights[places] / goals.sigmas[places] ** 2
    ends = [*zip(*goals.bounds[:, places], stiffness, strict=True)]
    ends += [(width, width, _WIDTH_STIFFNESS / width**2)] if width else []
    ends += [(0, widest, _LIMIT_STIFFNESS)] if widest else []
    roles += [(TRAITS.index("width"), TOTAL)] * (len(ends) - len(roles))
    trait, summary = np.array(roles, np.int64).reshape(-1, 2).T.copy()
    low, high, stiffness = np.array(ends, float).reshape(-1, 3).T.copy()
    return Aim(trait, summary, low, high, stiffness, needs_positive_values(goals), _usual_sd(goals))


def needs_positive_values(goals: Goals) -> bool:
    return any(name.partition(".")[0] in OF_POSITIVE_VALUES for name in goals.places)


def encoded_width(goals: Goals) -> float | None:
    """The number of columns once the nominal ones are dummy-coded, if the target tells."""
    if goals.value("var_importance.mean", 0) > 0:
        return 1 / goals.value("var_importance.mean", 0)
    per_column = goals.value("nodes_per_attr", 0)
    return goals.value("nodes", 0) / per_column if per_column > 0 else None


def _usual_sd(goals: Goals) -> float:
    """From the first of the target's features that says something of it."""
    guesses = (
        goals.value("sd.mean", 0),
        *(max(goals.value(f"{name}.mean", 0), 0) ** 0.5 for name in ("var", "eigenvalues", "cov")),
        *(abs(goals.value(f"{name}.mean", 0)) / 3 for name in PROFILE),
    )
    return float(next((guess for guess in guesses if guess > 0), 1.0))
