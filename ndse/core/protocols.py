"""The four roles that plugins play, and the values that pass between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ndse.core.dataset import Dataset, Floats, Ints

Genome = Any
"""Whatever a method varies. Only that method looks inside it, unless it is a `VectorMethod`."""


@dataclass(frozen=True, slots=True, eq=False)
class Score:
    """What a fitness says of one dataset.

    Parameters
    ----------
    cost : float
        Always minimised. The loop counts a cost that is not finite as invalid, and makes it infinite.
    features, residuals : ndarray, optional
        In the order of the target's names: the values, and their signed distances from it in sigmas.
    objectives : tuple of float, optional
        Parts of the cost, for the optimizers that can trade them against each other.
    details : object, optional
        What the measurement found on its way, such as the decision tree, for operators to read.
    floor : float
        A part of the cost that no candidate can remove. Searches size their steps by the rest.
    """

    cost: float
    features: Floats | None = None
    residuals: Floats | None = None
    objectives: tuple[float, ...] | None = None
    details: Any = None
    floor: float = 0.0


@dataclass(frozen=True, slots=True, eq=False)
class Trial:
    """One scored candidate."""

    genome: Genome
    dataset: Dataset
    score: Score


class Extractor(Protocol):
    """Measures a dataset. An undefined value is NaN."""

    @property
    def names(self) -> tuple[str, ...]: ...

    def __call__(self, X: Floats, y: Ints) -> Floats: ...


class Fitness(Protocol):
    """Scores a dataset, as a `Score` or a bare cost.

    It may also have ``batch(datasets) -> scores``, which the loop then calls instead. Where the method has models,
    ``of_models(datasets, models) -> scores`` comes before both.
    """

    def __call__(self, dataset: Dataset) -> Score | float: ...


class Method(Protocol):
    """Says what a genome is and how it varies. Operators return new genomes and leave parents alone.

    It may also have ``observe(trial)``, which the loop calls with every scored candidate. `local` also uses
    ``emphasise(score)``, which returns a cost function that weighs more what the score misses. Given None, it
    returns the plain cost's.
    """

    def sample(self, rng: np.random.Generator) -> Genome:
        """A new genome, made from nothing."""

    def encode(self, dataset: Dataset, rng: np.random.Generator) -> Genome:
        """The genome that comes closest to a starting dataset."""

    def decode(self, genome: Genome) -> Dataset:
        """The dataset that a genome stands for, the same at every call."""

    def mutate(self, genome: Genome, score: Score | None, rng: np.random.Generator) -> Genome:
        """A variation of `genome`. Its `score` is None if it has not been scored."""

    def crossover(self, first: Genome, second: Genome, rng: np.random.Generator) -> tuple[Genome, Genome]:
        """Two children of two parents."""


@runtime_checkable
class VectorMethod(Method, Protocol):
    """A method whose genome is a float vector of fixed length, as CMA-ES and DE need."""

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and the highest value of each gene."""

    def repair(self, genome: Floats) -> Floats:
        """The valid genome nearest to any vector of the right length."""


class Optimizer(Protocol):
    """Picks the genomes to try. It never calls the fitness."""

    def start(self, method: Method, initial: Sequence[Genome], rng: np.random.Generator) -> None:
        """Begin a new search. Raises `InputError` for a method that it cannot drive."""

    def ask(self) -> Sequence[Genome]:
        """One or more genomes to score."""

    def tell(self, trials: Sequence[Trial]) -> None:
        """Take the trials of the last `ask`, all of them and in its order."""
