"""A trained selector."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ndse.analysis.meta_model import MetaModel
from ndse.core.dataset import Task


@dataclass(frozen=True)
class SavedLearner:
    """A learner as a file remembers it. `description` is only ever shown and compared, and `preset` is ndse's own."""

    name: str
    description: str
    preset: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Selector:
    """Predicts each of some learners' scores on a table. `recommend` asks it.

    Attributes
    ----------
    task : {"classification", "regression"}
    scoring : str
        The score's name in scikit-learn, or that of the user's own scorer.
    label_power : float
        For a score in the label's units, their power: 2 for a squared error. Otherwise 0.
    candidates : tuple of SavedLearner
    model : MetaModel
    estimators : mapping
        By name, the learners that it can try. They are never saved.
    scorer : str, callable or None
        What scores those. A callable is never saved.
    """

    task: Task
    scoring: str
    label_power: float
    candidates: tuple[SavedLearner, ...]
    model: MetaModel
    estimators: Mapping[str, Any] = field(default_factory=dict)
    scorer: Any = None

    @property
    def learners(self) -> list[str]:
        """The names of those that it chooses among."""
        return [one.name for one in self.candidates]

    def __repr__(self) -> str:
        return f"Selector({', '.join(self.learners)}, by {self.scoring})"
