"""Which parts of the guided method earn their place. Each is left out of the kind of search that it is for.

    python benchmarks/ablation.py [PART ...] [--seeds 4] [--targets N] [--jobs 2]

Targets are even rows of the reference vectors' index, and small ones unless a trial says otherwise.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import common
import numpy as np

import ndse
from ndse.execution.job import Job, prepare

LARGE_ABOVE_CELLS = 6000
# Errors far below this are all as good as exact, and must not sway a ratio.
NEGLIGIBLE = 1e-4
COLUMNS = ("cor.mean", "cor.sd", "skewness.mean", "kurtosis.mean", "attr_ent.mean", "mut_inf.mean", "mut_inf.max")
LANDMARKERS = ("auroc_linear", "auroc_radial", "auroc_bayes", "auroc_tree", "auroc_neighbours")
LEARNERS = ("class_ent", *LANDMARKERS)


def shuffled() -> np.ndarray:
    return np.random.default_rng(0).random(len(common.KEYS))


def linear_lead() -> np.ndarray:
    """How far the learners that take one column at a time are ahead of the others."""
    linear, radial, bayes, tree, neighbours = common.vectors("behaviour")[list(LANDMARKERS)].to_numpy().T
    return np.maximum(linear, bayes) - np.max([radial, tree, neighbours], axis=0)


@dataclass(frozen=True)
class Trial:
    """A kind of search, on the `count` targets that are lowest in `order`. `only` keeps a part of each vector."""

    title: str
    parts: tuple[str, ...]
    count: int = 50
    budget: int = 1000
    features: str = "core"
    only: tuple[str, ...] = ()
    order: Callable[[], np.ndarray] = shuffled
    bare_cost: bool = False
    large: bool = False

    def targets(self) -> list[int]:
        cells = (common.vectors()["nr_inst"] * common.vectors()["nr_attr"]).to_numpy()
        rows = [row for row in self.order().argsort(kind="stable").tolist() if row % 2 == 0]
        return [row for row in rows if (cells[row] > LARGE_ABOVE_CELLS) == self.large][: self.count]

    def job(self, row: int) -> Job:
        vector, core = common.vectors(self.features).iloc[row].to_dict(), common.vectors().iloc[row]
        if not self.only:
            return prepare(vector, features=self.features, budget=self.budget)
        size = {"rows": int(core["nr_inst"]), "columns": int(core["nr_attr"])}
        return prepare({name: vector[name] for name in self.only}, features=self.features, budget=self.budget, **size)

    def error(self, row: int, without: str, seed: int) -> float:
        job = self.job(row)
        distance = job.create(job.fitness)
        left_out = () if without in ("nothing", "emphasis") else without
        method = job.create(job.method, without=left_out, target=None if self.bare_cost else job.target)
        if without == "emphasis":
            method.emphasise = lambda missed: lambda score: score.cost
        fitness = (lambda dataset: distance(dataset).cost) if self.bare_cost else distance
        return ndse.run(method, job.create(job.optimizer), fitness, budget=self.budget, seed=seed).best.score.cost


class SizeAndUnits(Trial):
    """The reference vectors say nothing of units, so the spread that is asked for is drawn at random."""

    def error(self, row: int, without: str, seed: int) -> float:
        core = common.vectors().iloc[row]
        wanted = np.array([core["nr_inst"], core["nr_attr"], 10 ** np.random.default_rng(row).uniform(-1, 2)])

        def cost(dataset: ndse.Dataset) -> float:
            return float(np.square(np.log([*dataset.X.shape, dataset.X.std(axis=0).mean()] / wanted)).sum())

        left_out = () if without == "nothing" else without
        return ndse.generate(fitness=cost, budget=self.budget, seed=seed, without=left_out).error


TRIALS = {
    "core": Trial("`core`", ("warp", "relevel", "edit_tree"), count=100, budget=2000),
    "large": Trial("`core`, large targets", ("warp",), budget=2000, large=True),
    "long": Trial("`core`", ("emphasis",), count=60, budget=10_000),
    "short": Trial("`core`", ("race",), budget=300),
    "paper": Trial("`paper`", ("tip_cut",), count=60, budget=2000, features="paper"),
    "landmarkers": Trial("Landmarkers", ("relabel",), count=40, features="behaviour", only=LEARNERS),
    "nonlinear": Trial(
        "Landmarkers, the least linear targets",
        ("interact",),
        count=20,
        features="behaviour",
        only=LEARNERS,
        order=linear_lead,
    ),
    "bare": Trial(
        "A bare cost on the columns' statistics",
        ("reshape", "reorder", "bend", "swap_labels"),
        count=100,
        only=COLUMNS,
        bare_cost=True,
    ),
    "units": SizeAndUnits("A bare cost on size and spread", ("rescale", "resize"), count=20, budget=500),
}


def run(trial: str, without: str, row: int, seed: int) -> float:
    return TRIALS[trial].error(row, without, common.seed_of(common.KEYS[row], seed))


def factor(whole: np.ndarray, ablated: np.ndarray) -> str:
    """The geometric mean of the ratios of the errors, run by run, with its 95% interval over the targets."""
    logs = np.log((ablated + NEGLIGIBLE) / (whole + NEGLIGIBLE)).mean(axis=1)
    middle, low, high = np.exp(logs.mean() + np.array([0, -2, 2]) * logs.std(ddof=1) / len(logs) ** 0.5)
    return f"{middle:.3g} ({low:.3g} to {high:.3g})"


def main() -> None:
    parts = list(dict.fromkeys(part for trial in TRIALS.values() for part in trial.parts))
    parser = common.parser(__doc__, resumable=True)
    parser.add_argument("parts", nargs="*", default=parts, metavar="PART", help=", ".join(parts))
    parser.add_argument("--seeds", type=int, default=4, help="runs for each target")
    parser.add_argument("--targets", type=int, help="the most for each trial")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)!r}")

    def errors(name: str, without: str) -> np.ndarray:
        cases = itertools.product([name], [without], TRIALS[name].targets()[: given.targets], range(given.seeds))
        return np.reshape(common.results(run, cases, given.out, given.jobs), (-1, given.seeds))

    def row(part: str, name: str) -> list:
        whole, ablated = errors(name, "nothing"), errors(name, part)
        figures = len(whole), whole.mean(), ablated.mean(), factor(whole, ablated)
        return [f"`{part}`", TRIALS[name].title, f"{TRIALS[name].budget:,}", *figures]

    common.show(
        ["Without", "Search", "Budget", "Targets", "Mean error with it", "Without it", "Factor"],
        (row(part, name) for part in given.parts for name, trial in TRIALS.items() if part in trial.parts),
    )


if __name__ == "__main__":
    main()
