"""Vect (Reif, Shafait and Dengel, 2012): the table unrolled into one gene for each cell."""

import numpy as np

from ndse import Dataset, Shape, conform

from .genes import LIMIT, BoundedGenes, Floats, varied_dataset


class Vect(BoundedGenes):
    """Searches the cells of a table of fixed shape and labels, from uniform noise.

    Parameters
    ----------
    shape : Shape
    crossover_probability : float
        The share of pairs that are crossed.
    gene_mutation_probability : float
        The share of cells that a mutation changes.
    """

    default_optimizer = "smsemoa"

    def __init__(
        self, shape: Shape, *, crossover_probability: float = 0.9, gene_mutation_probability: float = 0.01
    ) -> None:
        super().__init__(shape.rows * shape.columns, crossover_probability, gene_mutation_probability)
        self._shape = shape
        self._y = shape.labels()
        self._starts: dict[int, Dataset] = {}

    def encode(self, dataset: Dataset, rng: np.random.Generator) -> Floats:
        """Resize to the shape, and map each column that is out of bounds linearly onto them."""
        self._starts[id(dataset)] = dataset
        columns = conform(dataset, self._shape, rng).X.T
        low, high = columns.min(axis=1, keepdims=True), columns.max(axis=1, keepdims=True)
        stretched = (columns - low) / (high - low) * 2 * LIMIT - LIMIT
        return np.where((low < -LIMIT) | (high > LIMIT), stretched, columns).ravel()

    def decode(self, genome: Floats) -> Dataset:
        return varied_dataset(genome.reshape(self._shape.columns, -1), self._y)


class SeededVect(Vect):
    """The paper's Vect', which starts from real datasets."""

    seeded = True

    def sample(self, rng: np.random.Generator) -> Floats:
        """One of the starting datasets, resized to the shape anew."""
        starts = list(self._starts.values())
        return self.encode(starts[rng.integers(len(starts))], rng) if starts else super().sample(rng)
