"""Instance Optimization's fitness: how well a classifier trained on a small table ranks the real rows."""

import logging
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ndse.core.dataset import Dataset, Floats, Ints
from ndse.core.errors import InputError
from ndse.core.protocols import Score
from ndse.core.shape import Shape
from ndse.learners.estimators import FailureLimit, name_of
from ndse.learners.roc import areas, memberships
from ndse.learners.terms import level_counts
from ndse.learners.training import AdditiveLearner, make_learner
from ndse.tables.reading import read_in_own_units

_log = logging.getLogger(__name__)

# Scores held at once, so that memory does not grow with the population.
_MOST_SCORES = 2_000_000
# Sums and ranges of larger values overflow.
_LARGEST_VALUE = 1e300
_CLEAR_LOSS = 0.03


class Auroc:
    """One minus the AUROC on real rows of a classifier trained on the candidate: Figure 2 of Mayo and Sun.

    Parameters
    ----------
    data : Dataset
        The real rows.
    shape : Shape, optional
    seed : int
    classifier : str or estimator
        "nb" and "svm" have fast paths. Any scikit-learn classifier that gives scores will do.
    holdout : float
        The share of each class that the search never sees, on which `summary` judges the result.
    validation : float
        The share of the other rows on which candidates are scored, V in the paper.

    Attributes
    ----------
    training : Dataset
        The rows that are not held out.
    learner : TableLearner
    """

    default_method = "table"
    default_budget = 4_000
    default_rows = 10
    tasks = ("classification",)
    reader = staticmethod(read_in_own_units)
    report_layout = "distilled"

    def __init__(
        self,
        data: Dataset,
        shape: Shape | None = None,
        seed: int = 0,
        *,
        classifier: Any = "nb",
        holdout: float = 0.25,
        validation: float = 1.0,
    ) -> None:
        if not isinstance(holdout, int | float | np.number) or not 0 <= holdout < 1:
            raise InputError(f"holdout must be a share from 0 to below 1, such as 0.25, not {holdout!r}.")
        if not isinstance(validation, int | float | np.number) or not 0 < validation <= 1:
            raise InputError(f"validation must be a share above 0 and at most 1, not {validation!r}.")
        if max(data.X.max(), -data.X.min()) > _LARGEST_VALUE:
            raise InputError(f"The data has values beyond {_LARGEST_VALUE:g}. Give them in a larger unit.")
        rng = np.random.default_rng(seed)
        held_out = _drawn(data.y, np.minimum(np.ceil(holdout * data.class_counts), data.class_counts - 1), rng)
        self.training = data.take(~held_out) if held_out.any() else data
        self._held_out = np.flatnonzero(held_out)
        scored = _drawn(self.training.y, np.ceil(validation * self.training.class_counts), rng)
        sample = self.training.take(scored)

        self.learner = make_learner(classifier, self.training, seed)
        self._data, self._seed, self._name = data, seed, name_of(classifier)
        self._grade = self.learner.scorer(sample.X)
        self._classes = len(data.class_counts)
        self._members = memberships(sample.y, self._classes)
        levels = level_counts(data)
        self._nominal, self._levels = np.flatnonzero(levels), levels[levels > 0]
        self._width = len(levels)
        self._failures = FailureLimit("Ask for more rows, or choose another classifier.")
        self._chunk = max(1, _MOST_SCORES // self._members.size)
        if isinstance(self.learner, AdditiveLearner):
            # Another classifier is scored one candidate at a time, so that a search can stop between them.
            self.batch = self._batch
        if self._name == "nb" and shape is not None and min(shape.class_counts) < 2 and not levels.all():
            _log.warning(
                "A class with one row has no spread for Naive Bayes to learn. Ask for %d rows or more.",
                3 * shape.classes,
            )

    def __call__(self, dataset: Dataset) -> Score:
        score = self._failures.attempt(lambda one: self._batch([one])[0], dataset)
        return Score(math.inf) if score is None else score

    def summary(self, dataset: Dataset) -> dict[str, Any]:
        """The held-out AUROC beside other ways to train, the paper's statistics, and the model."""
        from ndse.learners.comparison import compare

        facts = compare(self.learner, dataset, self.training, self._data.take(self._held_out), self._seed)
        found = facts.get("held_out_auroc")
        if found and found["evolved_rows"] < found["kmeans_centres"] - _CLEAR_LOSS:
            _log.warning(
                "On held-out rows, k-means centres train better than the evolved rows: AUROC %.3f "
                "against %.3f. A larger `budget=` may help, and so may the option start=real.",
                found["kmeans_centres"],
                found["evolved_rows"],
            )
        facts["details"]["held_out_rows"] = self._held_out.tolist()
        return {"classifier": self._name, **facts}

    def _batch(self, datasets: Sequence[Dataset]) -> list[Score]:
        first = datasets[0]
        labels = first.y.tobytes()
        if any(one.X.shape != first.X.shape or one.y.tobytes() != labels for one in datasets):
            return [self._batch([one])[0] for one in datasets]
        tables = np.array([one.X for one in datasets])
        self._refuse_other_columns(tables)
        if len(set(first.y.tolist())) != self._classes or first.y.max() >= self._classes:
            return [Score(math.inf)] * len(datasets)
        scores: list[Score] = []
        for start in range(0, len(datasets), self._chunk):
            found = areas(self._grade(tables[start : start + self._chunk], first.y), self._members)
            scores += map(Score, (1 - found.sum(axis=1) / found.shape[1]).tolist())
        return scores

    def _refuse_other_columns(self, tables: Floats) -> None:
        if tables.shape[2] == self._width and np.isfinite(tables).all():
            if not len(self._nominal):
                return
            codes = tables.take(self._nominal, axis=2)
            if ((codes >= 0) & (codes < self._levels) & (codes == np.rint(codes))).all():
                return
        raise InputError('The auroc fitness needs candidates with the real columns and levels. Use `method="table"`.')


def _drawn(y: Ints, counts: Floats, rng: np.random.Generator) -> NDArray[np.bool_]:
    """A mask of so many random rows of each class."""
    mask = np.zeros(len(y), bool)
    for label, count in enumerate(counts):
        mask[rng.permutation(np.flatnonzero(y == label))[: int(count)]] = True
    return mask
