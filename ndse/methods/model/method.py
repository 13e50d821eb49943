"""The model method as a plugin."""

import math
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from metafeatures.feature_set import specs_of
from metafeatures.groups import learners
from metafeatures.spec import FeatureSpec
from ndse.core.dataset import Dataset, Floats
from ndse.core.errors import InputError
from ndse.core.protocols import Extractor, Score, Trial
from ndse.core.sampling import stratified_sample
from ndse.core.shape import Shape, apportion
from ndse.core.target import Target
from ndse.methods.calibration import Calibration, Pace
from ndse.methods.model.adjustments import OF_CLASS_SHARES, Adjustments, with_class_shares
from ndse.methods.model.prior_knobs import PriorKnobs
from ndse.methods.resizing import conform
from ndse.models.balance import MOST_TRIES, Balance, balanceable, with_rows_of
from ndse.models.fitting import fit_model
from ndse.models.model import Model, numbered, stacked
from ndse.tables.reading import read_table

_MEASURED_ROWS = 2000
_VECTOR_BUDGET = 2000
_UNLABELLED_FEATURES = "cor.mean,attr_ent.mean"
# A twin's default budget is at most this many rows and cells in all. Small tables are noisy, and quick to measure.
_TWIN_ROWS, _TWIN_CELLS = 120_000, 2_500_000
_LEAST_TWIN_BUDGET, _MOST_TWIN_BUDGET = 60, 120
# The budget's last part chooses among draws of the final model. Past this many, that gains little.
_CHOOSING_SHARE, _LONGEST_CHOOSING = 0.55, 200
# A balanced draw costs at most this share of the search that made its model.
_BALANCING_SHARE = 0.05


class Knobs(Protocol):
    """A family of models, in which a setting of 0 is the most plausible."""

    stiffness: Floats
    pace: Pace
    explored_share: float

    def __call__(self, setting: Floats) -> Model: ...


@dataclass(frozen=True, eq=False)
class Draw:
    """A model, the setting of the knobs that gave it, and a table of its rows."""

    knobs: Knobs
    setting: Floats
    model: Model
    table: Dataset
    seed: int


class ModelMethod:
    """Steers a samplable model to the target, then chooses among its draws. ``docs/twins.md`` explains it.

    Parameters
    ----------
    shape : Shape
    target : Target, optional
    data : Dataset, optional
        Real rows, to which the model is first fitted. Without them it starts from random settings.
    extractor : Extractor, optional
        Its features' groups decide which knobs are turned.
    budget : int
    steer : bool
        Without it the model stays as it was fitted, and the whole budget chooses among its draws.
    """

    default_optimizer = "local"
    tasks = ("classification", "regression")
    reader = staticmethod(read_table)
    limits = (1_000_000, 5_000, 200_000_000)

    @staticmethod
    def defaults(data: Dataset | None) -> dict[str, Any]:
        """The options that suit real rows, or a vector, where the user gives none."""
        if data is None:
            return {"budget": _VECTOR_BUDGET}
        if not data.full_schema.has_label:
            return {"features": _UNLABELLED_FEATURES, "budget": _LEAST_TWIN_BUDGET}
        affordable = min(_TWIN_ROWS, _TWIN_CELLS // data.X.shape[1]) // min(len(data.y), _MEASURED_ROWS)
        return {
            "features": "regressors" if data.task == "regression" else "classifiers",
            "budget": min(max(affordable, _LEAST_TWIN_BUDGET), _MOST_TWIN_BUDGET),
        }

    @staticmethod
    def measured(data: Dataset, rows: int | None) -> Dataset:
        """The real rows on which the target is measured. Candidates have as many, however long the result is."""
        return stratified_sample(data, min(rows or _MEASURED_ROWS, _MEASURED_ROWS))

    def __init__(
        self,
        shape: Shape,
        target: Target | None = None,
        data: Dataset | None = None,
        extractor: Extractor | None = None,
        budget: int = _VECTOR_BUDGET,
        *,
        steer: bool = True,
    ) -> None:
        if data is not None and shape.columns != data.X.shape[1]:
            raise InputError(
                f"A model of real rows has their {data.X.shape[1]} columns, not {shape.columns}. "
                "Leave out `columns=`, and leave out columns with `drop=`."
            )
        self._shape, self._target, self._data = shape, target, data
        self._specs = () if extractor is None else specs_of(extractor)
        rows = shape.rows if data is None else min(len(data.y), shape.rows, _MEASURED_ROWS)
        self._counts = apportion(np.array(shape.class_counts, np.float64), max(rows, shape.classes))
        self._probes = budget - min(int(budget * _CHOOSING_SHARE), _LONGEST_CHOOSING) if steer else 0
        self._knobs: Knobs | None = None
        self._calibration: Calibration | None = None
        self._final: Model | None = None
        self._leader: Trial | None = None
        self._seen, self._lowest = 0, math.inf

    def sample(self, rng: np.random.Generator) -> Draw:
        if self._data is not None:
            self._knobs = self._knobs or self._fit(self._data, rng)
        elif self._knobs is None or self._calibration is None:
            self._knobs = PriorKnobs(self._shape, self._target, rng)
        knobs, calibration = self._knobs, self._calibration
        if calibration is None:
            return self._draw(knobs, rng.standard_normal(len(knobs.stiffness)) * (knobs.explored_share > 0), rng)
        if not calibration.is_over:
            return self._draw(knobs, calibration.propose(rng), rng)
        self._final = self._final or knobs(calibration.centre)
        return self._draw(knobs, calibration.centre, rng, self._final)

    def encode(self, dataset: Dataset, rng: np.random.Generator) -> Draw:
        """A model that is fitted to the dataset."""
        if self._data is not None:
            raise InputError("A model of real rows starts fitted to them. Leave out `init=`.")
        shape = self._shape
        if dataset.X.shape[1] != shape.columns or np.count_nonzero(dataset.class_counts) != shape.classes:
            dataset = conform(dataset, shape, rng)
        knobs = self._fit(dataset, rng)
        return self._draw(knobs, np.zeros(len(knobs.stiffness)), rng)

    def decode(self, genome: Draw) -> Dataset:
        return genome.table

    def mutate(self, genome: Draw, score: Score | None, rng: np.random.Generator) -> Draw:
        """A probe of the calibration and, once the model is final, a draw of it with some rows drawn again."""
        fresh = self.sample(rng)
        if self._leader is None or not fresh.model is self._leader.genome.model is self._final:
            return fresh
        return replace(fresh, table=with_rows_of(self._leader.genome.table, fresh.table, rng))

    def crossover(self, first: Draw, second: Draw, rng: np.random.Generator) -> tuple[Draw, Draw]:
        """Two draws of one model exchange rows."""
        if first.model is not second.model:
            return first, second
        tables = with_rows_of(first.table, second.table, rng), with_rows_of(second.table, first.table, rng)
        return replace(first, table=tables[0]), replace(second, table=tables[1])

    def observe(self, trial: Trial) -> None:
        draw, leader = trial.genome, self._leader
        self._seen, self._lowest = self._seen + 1, min(self._lowest, trial.score.cost)
        if leader is None or self._standing(trial) < self._standing(leader):
            self._leader = leader = trial
        if self._calibration is not None:
            if draw.knobs is self._knobs and not self._calibration.is_over:
                self._calibration.observe(draw.setting, self._residuals(trial.score))
        elif self._knobs is None or self._seen >= self._knobs.explored_share * self._probes:
            self._knobs = knobs = leader.genome.knobs
            self._calibration = Calibration(
                leader.genome.setting, knobs.stiffness, self._probes - self._seen, knobs.pace
            )

    def model(self, genome: Draw) -> Model:
        """What fresh rows are drawn from. Where a vector is all that it stands for, its draws are held to that."""
        target, tries = self._target, min(int(self._seen * _BALANCING_SHARE), MOST_TRIES)
        if self._data is not None or target is None or tries < 2 or balanceable(target.names) != self._specs:
            return genome.model
        return replace(genome.model, balance=Balance(target, tries))

    def finish(self, genome: Draw) -> Dataset:
        """The table that was scored, and after it fresh rows up to the shape's."""
        blocks, missing = [genome.table], self._shape.rows - len(genome.table.y)
        if missing > 0:
            owed = np.maximum(self._shape.class_counts - self._counts, 0)
            blocks += _with_quotas(genome.model, owed).blocks(missing, seed=genome.seed)
        return numbered(stacked(blocks), genome.seed, 0, self._shape.rows)

    def _fit(self, data: Dataset, rng: np.random.Generator) -> Adjustments:
        model = replace(fit_model(data, rng), rows=self._shape.rows)
        if model.task == "classification":
            model = with_class_shares(model, np.array(self._shape.class_counts) / self._shape.rows)
        return Adjustments(model, _aspects(self._specs), rng)

    def _draw(self, knobs: Knobs, setting: Floats, rng: np.random.Generator, model: Model | None = None) -> Draw:
        model = model or knobs(setting)
        table = _with_quotas(model, self._counts).draw(int(self._counts.sum()), rng)
        return Draw(knobs, setting, model, table, int(rng.integers(2**63)))

    def _standing(self, trial: Trial) -> tuple[bool, float]:
        """Any draw of the final model leads over a probe, which may just have been lucky."""
        return trial.genome.model is not self._final, trial.score.cost

    def _residuals(self, score: Score) -> Floats | None:
        """In sigmas, for a feature of the usual weight. A bare cost counts from the lowest so far."""
        if math.isinf(score.cost):
            return None
        if score.residuals is None or self._target is None:
            return np.array([score.cost - self._lowest])
        weights = self._target.weights
        return score.residuals * np.sqrt(weights / np.median(weights[weights > 0]))


def _with_quotas(model: Model, counts: Any) -> Model:
    return replace(model, class_shares=counts / counts.sum()) if model.task == "classification" else model


def _aspects(specs: tuple[FeatureSpec, ...]) -> set[str]:
    """What must be free to change besides the label. Learners' scores need nothing more."""
    groups = {spec.group for spec in specs if spec.quantity not in OF_CLASS_SHARES} - {learners.GROUP}
    if not specs or groups & {"statistical", "other"}:
        return {"classes", "columns"}
    return {"classes"} if groups else set()
