"""CMA-ES: DEAP's for short genomes, and a separable one for those that a full covariance would slow down."""

import math
from collections.abc import Sequence
from numbers import Real

import numpy as np
from deap import cma

from ndse.core.dataset import Floats, Ints
from ndse.core.errors import InputError
from ndse.core.protocols import Genome, Method, Trial, VectorMethod
from ndse.optimizers.evolution import require_size
from ndse.optimizers.global_random import seeded_globals

# DEAP decomposes the covariance in every generation, which takes 1 ms at 100 genes and 200 ms at 1,000.
_MOST_GENES_FOR_FULL_COVARIANCE = 120
# In widths of the bounds. Outside these spreads, and past this ratio between them, the search starts afresh.
_LEAST_SPREAD, _GREATEST_SPREAD, _GREATEST_RATIO = 1e-13, 10.0, 1e7


class CMAES:
    """The covariance matrix adaptation evolution strategy. It minimises the cost and ignores objectives.

    It starts at the best initial genome, or else at a sample. Steps past a bound are reflected.

    Parameters
    ----------
    population_size : int
        Lambda, the candidates in a generation.
    step_size : float
        The first sigma, as a share of each gene's range.
    """

    def __init__(self, *, population_size: int = 10, step_size: float = 0.1) -> None:
        self._size = require_size("population_size", population_size)
        if not (isinstance(step_size, Real) and 0 < step_size <= 1):
            raise InputError(f"step_size must be above 0 and at most 1, not {step_size!r}.")
        self._step_size: float = step_size

    def start(self, method: Method, initial: Sequence[Genome], rng: np.random.Generator) -> None:
        if not isinstance(method, VectorMethod):
            raise InputError(
                f"cmaes cannot drive {type(method).__name__}: it fits a Gaussian to vectors of one size, "
                "and this method's genome is not such a vector. Use nsga2, or a method such as gmm."
            )
        self._method, self._rng = method, rng
        self._low, high = method.bounds
        self._span = high - self._low
        self._unscored = list(initial)
        self._strategy: FullCovariance | SeparableCovariance | None = None

    def ask(self) -> Sequence[Genome]:
        if self._strategy is None:
            genomes, self._unscored = self._unscored, []
            return genomes or [self._method.sample(self._rng) for _ in range(self._size)]
        reflected = 1 - np.abs(1 - self._strategy.draw(self._rng) % 2)
        return [self._method.repair(self._low + point * self._span) for point in reflected]

    def tell(self, trials: Sequence[Trial]) -> None:
        order = np.argsort([trial.score.cost for trial in trials], kind="stable")
        if self._strategy is None:
            centre = (trials[order[0]].genome - self._low) / np.where(self._span > 0, self._span, 1)
            short = len(centre) <= _MOST_GENES_FOR_FULL_COVARIANCE
            self._strategy = (FullCovariance if short else SeparableCovariance)(centre, self._step_size, self._size)
            return
        spreads = self._strategy.learn(order)
        if not _LEAST_SPREAD < spreads.max() < min(_GREATEST_SPREAD, spreads.min() * _GREATEST_RATIO):
            self._strategy = None


class _Point(list[float]):
    """DEAP sorts its points by `fitness`, highest first."""

    fitness: int


class FullCovariance:
    """DEAP's strategy."""

    def __init__(self, centre: Floats, sigma: float, size: int) -> None:
        self._strategy = cma.Strategy(centre, sigma, lambda_=size)

    def draw(self, rng: np.random.Generator) -> Floats:
        with seeded_globals(rng):
            self._points = self._strategy.generate(_Point)
        return np.array(self._points)

    def learn(self, order: Ints) -> Floats:
        """Adapt to the last draw's points, given best first. Returns the spread along each axis."""
        for rank, index in enumerate(order.tolist()):
            self._points[index].fitness = -rank
        # A covariance that rounding has made indefinite gives NaN spreads, and so a fresh start.
        with np.errstate(invalid="ignore"):
            self._strategy.update(self._points)
        return self._strategy.sigma * self._strategy.diagD


class SeparableCovariance:
    """sep-CMA-ES (Ros and Hansen, 2008): only the variances adapt, faster, and in linear time."""

    def __init__(self, centre: Floats, sigma: float, size: int) -> None:
        genes, parents = len(centre), size // 2
        self._centre, self._sigma, self._size = centre, sigma, size
        weights = math.log(parents + 0.5) - np.log(np.arange(1, parents + 1))
        self._weights = weights / weights.sum()
        self._effective = effective = 1 / np.square(self._weights).sum()
        self._sigma_rate = (effective + 2) / (genes + effective + 3)
        self._damping = 1 + 2 * max(math.sqrt((effective - 1) / (genes + 1)) - 1, 0) + self._sigma_rate
        self._path_rate = 4 / (genes + 4)
        speed_up = (genes + 2) / 3
        self._rank_one_rate = speed_up * 2 / ((genes + 1.3) ** 2 + effective)
        rank_mu_rate = speed_up * 2 * (effective - 2 + 1 / effective) / ((genes + 2) ** 2 + effective)
        self._rank_mu_rate = min(rank_mu_rate, 1 - self._rank_one_rate)
        self._usual_length = math.sqrt(genes) * (1 - 1 / (4 * genes) + 1 / (21 * genes**2))
        self._variances, self._path, self._sigma_path = np.ones(genes), np.zeros(genes), np.zeros(genes)

    def draw(self, rng: np.random.Generator) -> Floats:
        self._normals = rng.standard_normal((self._size, len(self._centre)))
        return self._centre + self._sigma * np.sqrt(self._variances) * self._normals

    def learn(self, order: Ints) -> Floats:
        """Adapt to the last draw's points, given best first. Returns the spread along each axis."""
        best = self._normals[order[: len(self._weights)]]
        normal = self._weights @ best
        step = np.sqrt(self._variances) * normal
        self._centre = self._centre + self._sigma * step
        self._sigma_path = self._follow(self._sigma_path, normal, self._sigma_rate)
        self._path = self._follow(self._path, step, self._path_rate)
        kept = 1 - self._rank_one_rate + self._rank_mu_rate * (self._weights @ np.square(best) - 1)
        self._variances = kept * self._variances + self._rank_one_rate * np.square(self._path)
        excess = np.linalg.norm(self._sigma_path) / self._usual_length - 1
        self._sigma *= math.exp(excess * self._sigma_rate / self._damping)
        return self._sigma * np.sqrt(self._variances)

    def _follow(self, path: Floats, step: Floats, rate: float) -> Floats:
        return (1 - rate) * path + math.sqrt(rate * (2 - rate) * self._effective) * step
