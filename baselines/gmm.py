"""GMM (Muñoz and Smith-Miles, 2017): the genes are the parameters of one Gaussian for each class."""

import math

import numpy as np

from ndse import Dataset, Shape, conform

from .genes import LIMIT, BoundedGenes, Floats, varied_dataset

_WIDEST_FULL_COVARIANCE = 20
_FACTORS_WHEN_WIDE = 3


class GMM(BoundedGenes):
    """Searches each class's mean and covariance. Rows are fixed normal draws, moved and stretched by those.

    A class's genes are a (columns, terms) matrix. For each column it holds the mean and the loadings on
    factors that all columns share: as many factors as columns, which gives a full covariance. Past 20
    columns there are three factors, and a last term scales noise that is the column's own.

    Parameters
    ----------
    shape : Shape
    seed : int
        Fixes the normal draws, so that a genome always stands for the same dataset.
    crossover_probability : float
        The share of pairs that are crossed.
    gene_mutation_probability : float
        The share of genes that a mutation changes.
    """

    default_optimizer = "cmaes"

    def __init__(
        self,
        shape: Shape,
        seed: int = 0,
        *,
        crossover_probability: float = 0.9,
        gene_mutation_probability: float = 0.01,
    ) -> None:
        self._wide = shape.columns > _WIDEST_FULL_COVARIANCE
        self._factors = _FACTORS_WHEN_WIDE if self._wide else shape.columns
        terms = 1 + self._factors + self._wide
        self._layout = (shape.classes, shape.columns, terms)
        super().__init__(math.prod(self._layout), crossover_probability, gene_mutation_probability)
        self._shape, self._y = shape, shape.labels()
        # Fewer terms are each made larger, or wide classes would lie too far apart for their spread.
        self._gain = math.sqrt(shape.columns / (terms - 1))
        rng = np.random.default_rng(seed)
        self._shared = [
            np.vstack([np.ones(rows), self._gain * rng.standard_normal((self._factors, rows))])
            for rows in shape.class_counts
        ]
        self._own = [
            self._gain * rng.standard_normal((shape.columns, rows)) for rows in shape.class_counts if self._wide
        ]

    def decode(self, genome: Floats) -> Dataset:
        blocks = []
        for label, genes in enumerate(genome.reshape(self._layout)):
            block = genes[:, : 1 + self._factors] @ self._shared[label]
            blocks.append(block + genes[:, -1:] * self._own[label] if self._wide else block)
        return varied_dataset(np.concatenate(blocks, axis=1), self._y)

    def encode(self, dataset: Dataset, rng: np.random.Generator) -> Floats:
        """The genome that made the dataset, if it is an earlier result. Otherwise its classes' Gaussians."""
        columns = conform(dataset, self._shape, rng).X.T
        blocks = [columns[:, self._y == label] for label in range(self._shape.classes)]
        genome = self.repair(np.ravel([self._regress(label, block) for label, block in enumerate(blocks)]))
        if np.allclose(self.decode(genome).X.T, columns):
            return genome
        centre, scale = columns.mean(axis=1, keepdims=True), columns.std(axis=1, keepdims=True)
        genes = np.array([self._moments((block - centre) / scale) for block in blocks])
        # Shrinking a column in every class at once keeps its shape, which clipping would not.
        return self.repair((genes / np.maximum(np.abs(genes).max(axis=(0, 2), keepdims=True) / LIMIT, 1)).ravel())

    def _regress(self, label: int, block: Floats) -> Floats:
        """The genes whose rows come closest to these very rows, by least squares on the draws."""
        shared = self._shared[label]
        inverse = np.linalg.pinv(shared)
        if not self._wide:
            return block @ inverse
        own = self._own[label]
        unexplained = own - own @ inverse @ shared
        noise = (block * unexplained).sum(axis=1) / (np.square(unexplained).sum(axis=1) + 1e-20)
        return np.column_stack([(block - noise[:, None] * own) @ inverse, noise])

    def _moments(self, block: Floats) -> Floats:
        """The genes with the mean of these rows, their principal components and what variance is left."""
        mean = block.mean(axis=1, keepdims=True)
        centred = (block - mean) / (self._gain * math.sqrt(block.shape[1]))
        directions, lengths, _ = np.linalg.svd(centred, full_matrices=False)
        if self._wide:
            # As in probabilistic PCA: noise of the columns' own would otherwise pass for correlation.
            floor = np.square(lengths[self._factors :]).sum() / (len(block) - self._factors)
            lengths = np.sqrt(np.maximum(np.square(lengths) - floor, 0))
        loadings = np.zeros((len(block), self._factors))
        loadings[:, : len(lengths)] = (directions * lengths)[:, : self._factors]
        left = np.maximum(np.square(centred).sum(axis=1) - np.square(loadings).sum(axis=1), 0)
        return np.column_stack([mean, loadings, np.sqrt(left)] if self._wide else [mean, loadings])
