"""The knobs of a fitted model. At 0, each leaves the model as it was fitted."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ndse.core.dataset import Floats
from ndse.methods.calibration import Pace
from ndse.models.copula import Copula
from ndse.models.inputs import Inputs
from ndse.models.marginals import Marginals, rounded
from ndse.models.model import Model

OF_CLASS_SHARES = frozenset(("class_ent", "normalised_class_ent", "c1", "c2", "freq_class.sd"))
"""The quantities that the class counts alone decide. No knob moves them."""

_TERMS = "lines", "waves", "trees", "groups", "noise"
_LABEL_STIFFNESS, _COLUMN_STIFFNESS = 5e-4, 5e-3
# Within this of 0, a knob that changes the columns does nothing, so that they stay exactly as fitted.
_PLAY = 0.3
_SURVEYED_ROWS = 1000
_TRACE_OF_NOISE = 1e-3
_SAME_SHARE = 0.02


class Adjustments:
    """A weight for each term of the label and, if asked for, knobs that change the columns.

    Parameters
    ----------
    model : Model
    aspects : collection of {"classes", "columns"}
        With "classes", the classes can be moved apart. With "columns", so can correlations, skewness and tails.
    """

    pace = Pace(0.7, 0.3, 3.0)
    explored_share = 0.0

    def __init__(self, model: Model, aspects: Collection[str], rng: np.random.Generator) -> None:
        self._model, self._seed = model, int(rng.integers(2**63))
        self._turns: list[Callable[[Model, float], Model]] = [
            *([self._separate] if "classes" in aspects else []),
            *([self._couple, _skew, _fatten] if "columns" in aspects else []),
        ]
        self.stiffness = np.array([_LABEL_STIFFNESS] * len(_TERMS) + [_COLUMN_STIFFNESS] * len(self._turns))

    def __call__(self, setting: Floats) -> Model:
        lines, waves, trees, groups, noise = np.exp(np.clip(setting[: len(_TERMS)], -8, 8))
        label = self._model.label
        label = replace(
            label,
            lines=lines * label.lines,
            amplitudes=waves * label.amplitudes,
            trees=replace(label.trees, leaves=trees * label.trees.leaves),
            groups=groups * label.groups,
            noise=float(noise * label.noise),
        )
        model = replace(self._model, label=label)
        for turn, knob in zip(self._turns, np.clip(setting[len(_TERMS) :], -8, 8), strict=True):
            if abs(knob) > _PLAY:
                model = turn(model, knob - np.sign(knob) * _PLAY)
        return model

    def _separate(self, model: Model, amount: float) -> Model:
        """Move each group along the way in which rows with its labels already differ from the others."""
        return _with_copula(model, means=model.copula.means + np.expm1(amount / 2) * self._survey[0])

    def _couple(self, model: Model, amount: float) -> Model:
        """Strengthen the columns' leading factor, or blur them with noise."""
        if amount > 0:
            return _with_copula(model, loadings=amount / 2 * self._survey[1][:, None])
        return _with_copula(model, noise=np.full_like(model.copula.noise, -amount / 2))

    @cached_property
    def _survey(self) -> tuple[Floats, Floats]:
        """Each column's shift for each group, and its sign in the leading factor."""
        model, rng = self._model, np.random.default_rng(self._seed)
        cells = model.draw_cells(_SURVEYED_ROWS, rng)
        scores = Inputs.scores(np.arange(len(cells.scores))).read(cells)
        scores -= scores.mean(axis=1, keepdims=True)
        effects = model.label.groups[cells.groups]
        shifts = scores @ np.linalg.pinv(np.column_stack([effects, np.ones(len(effects))])).T
        factor = np.linalg.svd(scores, full_matrices=False)[0][:, 0]
        return shifts[:, :-1] @ model.label.groups.T + shifts[:, -1:], np.sign(factor)


def _with_copula(model: Model, **parts: Any) -> Model:
    copula: Copula = replace(model.copula, **parts)
    noise = np.maximum(copula.noise, _TRACE_OF_NOISE)
    noise[_ruled(model)] = 0
    return replace(model, copula=replace(copula, noise=noise))


def _ruled(model: Model) -> list[int]:
    """The columns that stay as they were fitted, since moving them would break the table's rules."""
    return [] if model.rules is None else model.rules.columns


def _skew(model: Model, amount: float) -> Model:
    return _with_warped_columns(model, lambda scores: np.exp(amount / 6 * scores))


def _fatten(model: Model, amount: float) -> Model:
    return _with_warped_columns(model, lambda scores: np.exp(amount / 6 * np.abs(scores)))


def _with_warped_columns(model: Model, stretch: Callable[[Floats], Floats]) -> Model:
    """Stretch the steps between a numeric column's knots, by their scores. Its least value and its median stay."""
    marginals: Marginals = model.marginals
    values, ruled = marginals.values.copy(), _ruled(model)
    for index, column in enumerate(model.schema.columns):
        scores, old = marginals.knots(index)
        if column.levels is None and len(np.unique(old)) > 2 and index not in ruled:
            rise = np.append(0, (np.diff(old) * stretch((scores[1:] + scores[:-1]) / 2)).cumsum())
            middle = np.interp(0, scores, rise)
            scale = (np.interp(0, scores, old) - old[0]) / middle if middle > 0 else 1
            new = rounded(old[0] + scale * rise, marginals.decimals[index])
            values[marginals.starts[index] : marginals.starts[index + 1]] = new
    return replace(model, marginals=replace(marginals, values=values))


def with_class_shares(model: Model, shares: Floats) -> Model:
    """The same classes in other shares. Each hidden group grows or shrinks with its class."""
    groups = model.group_shares * (shares / model.class_shares)[model.label.groups.argmax(axis=1)]
    # Other shares of the classes mean other quantiles of the columns.
    holds = model.holds_marginals and bool(np.abs(shares - model.class_shares).max() < _SAME_SHARE)
    return replace(model, class_shares=shares, group_shares=groups / groups.sum(), holds_marginals=holds)
