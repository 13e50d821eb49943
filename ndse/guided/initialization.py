"""Fitting the starting point: tables from the prior race each other, and the traits of the winner are calibrated."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ndse.core.dataset import Floats
from ndse.core.protocols import Score
from ndse.core.shape import Shape
from ndse.guided.candidate import Candidate, strata
from ndse.guided.draws import pick
from ndse.guided.marginals import Grain, MarginalLibrary, library_for, loss_beside_binary
from ndse.guided.plausibility import Draft
from ndse.guided.promise import Promise
from ndse.guided.quantities import Goals
from ndse.guided.tables import ColumnSet, arranged, column_set, drawn_columns
from ndse.guided.validity import deduplicated, violations
from ndse.methods.calibration import Calibration, Pace
from ndse.models.traits import FARTHEST_TRAIT, KINDS, ONSET, Traits

_OF_COLUMNS = ("binary", "resolution", "variety", "uniform", "skew", "tails", "dominance", "units", "grid")
_OF_DEPENDENCE = ("correlation", "blocks", "collinearity", "curvature", "halo", "separation", "clusters", "repeats")
_OF_SIGNAL = ("spread", "noise", "flips", "one_sided", "sparsity", "irrelevance", "alignment")
_OF_TERMS = ("lines", "waves", "steps", "grouping", "rules", "parity", "shells")
# The operators blur a table a little, so it starts with more structure than an ordinary one. They also need room.
_USUAL = Traits(collinearity=0.9, curvature=1.8, halo=0.5, separation=0.1, repeats=-0.3, resolution=1.5, binary=-0.5)
# Most real labels are noisy and about linear. Few features show it, but learners do.
_USUAL = _USUAL._replace(noise=0.9, lines=1.0, alignment=0.5, parity=-1.5, shells=-1.0)
# A detailed target does show its noise.
_USUAL_IN_DETAIL = _USUAL._replace(noise=0.0, flips=-0.5)
# Unless a target asks for them, coarse columns would only fill a table with repeated rows.
_WITHOUT_A_TARGET = dict.fromkeys(("repeats", "binary", "grid"), -FARTHEST_TRAIT) | {"resolution": FARTHEST_TRAIT}
# The share of the budget and the most tables. Finding the columns' values as well takes longer.
_LENGTH_WITH_VALUES, _LENGTH_WITHOUT = (0.12, 240), (0.25, 900)
_NEWCOMERS_UNTIL, _VARIANTS_UNTIL, _SURVIVING_SHARE = 0.25, 0.65, 0.15
_SPREAD, _MOVED_SHARE, _NEW_OUTLINE_SHARE, _NEW_MODEL_SHARE = 1.2, 0.2, 0.3, 0.3
_LEAST_REWEIGHED = 12
# Skewed columns correlate strongly only if they rise together, so this share of the outlines has them do so.
_ALIGNED_SHARE = 0.5
_PACE = Pace(0.8, 0.3, 5.0)
# The cost of a trait's square, and of every row being a repeat. Both decide between tables of about equal error.
_STIFFNESS, _REPEAT_PENALTY = 0.025, 1.5
# Some trees need equal rows of different classes, or an index. Such tables look odd, so they must win by a margin.
_GRAINS: tuple[Grain, ...] = "apart", "apart", "apart", "repeating", "indexed"
_ODD_GRAIN_PRICE, _STRAY_REPEATS = 1.6, 0.1
# The price of groups of rows that share their values. There are only a few dozen, so a long table shows a lattice.
_LEAST_GROUP_PRICE, _LATTICE_ROWS = 1.2, 1000
# A target that loses less entropy to ties has no such groups.
_LOSS_OF_GROUPS = 1e-3


class Outline(NamedTuple):
    """What a calibration keeps fixed: the seed of the model and, if the target decides them, the columns' values."""

    seed: int
    columns: ColumnSet | None
    grain: Grain = "apart"


@dataclass(eq=False)
class Entrant:
    """An outline and a setting of the traits, as they have been improved so far."""

    outline: Outline
    setting: Floats
    cost: float = np.inf
    residuals: Floats | None = None


class Proposal(NamedTuple):
    """The origin of a drawn table: an entrant's try with this outline and setting."""

    initialization: "Initialization"
    entrant: Entrant
    outline: Outline
    setting: Floats

    def learn(self, table: Candidate, score: Score) -> None:
        self.initialization.note(self, table, score)


class Initialization:
    """Proposes tables from the prior for a part of the budget, and learns from their scores.

    With a `library`, the columns' values are chosen from it. Without one, they follow from the traits too.
    """

    def __init__(self, shape: Shape, goals: Goals, library: MarginalLibrary | None, budget: int) -> None:
        self._shape, self._goals, self._library = shape, goals, library
        self._promise = Promise(goals)
        self._held = {} if goals.emphasis.weights.any() else _WITHOUT_A_TARGET
        if loss_beside_binary(shape.rows, goals) < _LOSS_OF_GROUPS:
            self._held = {"repeats": -FARTHEST_TRAIT}
        names = _OF_DEPENDENCE + _OF_SIGNAL + _OF_TERMS + (() if library else _OF_COLUMNS)
        self._names = tuple(name for name in names if name not in self._held)
        usual = _USUAL_IN_DETAIL if goals.is_detailed else _USUAL
        self._usual = np.array([getattr(usual, name) for name in self._names])
        share, most = _LENGTH_WITH_VALUES if library else _LENGTH_WITHOUT
        self._length, self._proposed = min(int(budget * share), most), 0
        self._entrants: list[Entrant] = []
        self._is_reweighed = False
        self._calibration: Calibration | None = None

    @property
    def is_over(self) -> bool:
        return self._proposed >= self._length

    def newcomer(self, rng: np.random.Generator) -> Candidate:
        """A table of a new outline and random traits, which every other time are those of one of the rare `KINDS`."""
        setting = _SPREAD * rng.standard_normal(len(self._names))
        kind = list(KINDS.values())[self._proposed // 2 % len(KINDS)] if self._proposed % 2 else {}
        for place, name in enumerate(self._names):
            if name in kind:
                setting[place] = kind[name] - self._usual[place] + setting[place] / 3
        entrant = Entrant(self._outline(rng), setting)
        if self._calibration is None and not self.is_over:
            self._entrants.append(entrant)
        return self._drawn(entrant, entrant.outline, setting, rng)

    def propose(self, rng: np.random.Generator) -> Candidate:
        """The next table: at first a newcomer, then a variant of one of the best, and then a probe of the winner."""
        progress = self._proposed / self._length
        if not self._entrants or progress < _NEWCOMERS_UNTIL:
            return self.newcomer(rng)
        if not self._is_reweighed:
            self._reweigh()
        if self._calibration is None:
            self._entrants.sort(key=attrgetter("cost"))
            if progress < _VARIANTS_UNTIL:
                remaining = (_VARIANTS_UNTIL - progress) / (_VARIANTS_UNTIL - _NEWCOMERS_UNTIL)
                survivors = 1 + int(len(self._entrants) * _SURVIVING_SHARE * remaining**2)
                return self._variant(self._entrants[pick(rng, survivors)], rng)
            stiffness, probes = np.full(len(self._names), _STIFFNESS), self._length - self._proposed
            self._calibration = Calibration(self._entrants[0].setting, stiffness, probes, _PACE)
        return self._drawn(self._entrants[0], self._entrants[0].outline, self._calibration.propose(rng), rng)

    def note(self, proposal: Proposal, table: Candidate, score: Score) -> None:
        """Judge a table by its promise, and by how improbable its traits and its repeated rows are."""
        residuals, entrant = self._promise.residuals(score), proposal.entrant
        if self._calibration is not None and entrant is self._entrants[0]:
            self._calibration.observe(proposal.setting, residuals)
        if residuals is None:
            return
        cost = score.cost
        if score.residuals is not None and table.draft is not None:
            cost = float(residuals @ residuals + _STIFFNESS * proposal.setting @ proposal.setting)
            if proposal.outline.grain != "apart":
                cost *= _ODD_GRAIN_PRICE
            if self._traits(proposal.setting).repeats > ONSET:
                cost *= _LEAST_GROUP_PRICE + (self._shape.rows / _LATTICE_ROWS) ** 2
            table.draft.handicap = cost / max(score.cost - score.floor, 1e-9)
        cost += _REPEAT_PENALTY * violations(table.columns).repeated_rows / len(table.y)
        if self._calibration is None and cost < entrant.cost:
            entrant.outline, entrant.setting, entrant.cost = proposal.outline, proposal.setting, cost
            entrant.residuals = residuals if len(residuals) == len(self._promise.weights) else None

    def _reweigh(self) -> None:
        self._is_reweighed, scored = True, [one for one in self._entrants if one.residuals is not None]
        if len(scored) >= _LEAST_REWEIGHED:
            rises = self._promise.reweigh(np.array([one.residuals for one in scored]))
            for one, rise in zip(scored, rises, strict=True):
                one.cost += rise

    def _traits(self, setting: Floats) -> Traits:
        return Traits.of(self._usual + setting, self._names)._replace(**self._held)

    def _variant(self, entrant: Entrant, rng: np.random.Generator) -> Candidate:
        moves = _SPREAD * rng.standard_normal(len(self._names)) * (rng.random(len(self._names)) < _MOVED_SHARE)
        outline = self._outline(rng) if rng.random() < _NEW_OUTLINE_SHARE else entrant.outline
        if rng.random() < _NEW_MODEL_SHARE:
            outline = outline._replace(seed=int(rng.integers(2**63)))
        return self._drawn(entrant, outline, entrant.setting + moves, rng)

    def _outline(self, rng: np.random.Generator) -> Outline:
        seed, library = int(rng.integers(2**63)), self._library
        if library is None:
            return Outline(seed, None)
        grain = _GRAINS[pick(rng, len(_GRAINS))]
        chosen = library.choose(self._goals, self._shape.columns, rng, grain)
        columns = column_set(library.columns[chosen])._replace(are_aligned=rng.random() < _ALIGNED_SHARE)
        return Outline(seed, columns, grain)

    def _drawn(self, entrant: Entrant, outline: Outline, setting: Floats, rng: np.random.Generator) -> Candidate:
        self._proposed += 1
        traits, fixed = self._traits(setting), np.random.default_rng(outline.seed)
        values = outline.columns or drawn_columns(self._shape, traits, fixed)
        columns, y, scores = arranged(values, self._shape, self._labels, traits, fixed)
        keeps_repeats = outline.grain == "repeating" and violations(columns).repeated_rows > _STRAY_REPEATS * len(y)
        columns = deduplicated(columns, None if keeps_repeats else strata(y), rng)
        return Candidate(columns, y, Proposal(self, entrant, outline, setting), Draft(columns, scores))

    @cached_property
    def _labels(self) -> NDArray[Any]:
        """The labels to hand out, sorted."""
        if self._shape.task == "classification":
            return self._shape.labels()
        moments = self._goals.value("label_skewness", 0), self._goals.value("label_kurtosis", -0.5)
        return library_for(self._shape.rows).nearest(*moments)
