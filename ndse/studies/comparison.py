"""The meta-model with and without synthetic datasets, on held-out real ones, and how sure the difference is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Floats
from ndse.studies.leaks import Split, Synthetic
from ndse.studies.meta_model import Examples, predict
from ndse.studies.real import Real
from ndse.suites.manifest import Record

SINGLE_BEST, REAL, BOTH = MODELS = ("single best", "real", "real + synthetic")

_RESAMPLES = 4000


@dataclass(frozen=True, eq=False)
class SplitResult:
    """One split's outcome. `actual`, and each model's `predicted`, are (tested datasets, classifiers)."""

    split: Split
    synthetic: list[Synthetic]
    kept_out: Counter[str]
    actual: Floats
    predicted: dict[str, Floats]

    def errors(self, model: str) -> Floats:
        """Each dataset's mean absolute error over the classifiers."""
        return np.asarray(abs(self.predicted[model] - self.actual).mean(axis=1))

    def picks(self, model: str) -> np.ndarray:
        return np.asarray(self.predicted[model].argmax(axis=1))

    def regrets(self, model: str) -> Floats:
        """The AUROC that is lost against each dataset's best classifier."""
        return np.asarray(self.actual.max(axis=1) - self.actual[np.arange(len(self.actual)), self.picks(model)])


def is_complete(one: Real | Synthetic, features: Sequence[str], classifiers: Sequence[str]) -> bool:
    """Whether a dataset has every feature and every score."""
    return all(name in one.scores.auroc for name in classifiers) and all(
        one.values.get(name) is not None for name in features
    )


def run_split(
    split: Split, candidates: Sequence[Synthetic], features: Sequence[str], classifiers: Sequence[str]
) -> SplitResult:
    """Train on a split, with the `candidates` that it admits. The models see only the tested datasets' features."""

    def examples(datasets: Sequence[Real | Synthetic]) -> Examples:
        return Examples(
            np.array([[one.values[name] for name in features] for one in datasets]),
            np.array([[one.scores.auroc[name] for name in classifiers] for one in datasets]),
            np.array([one.size for one in datasets]),
            np.array([isinstance(one, Synthetic) for one in datasets]),
        )

    exclusions = [
        split.exclusion(one) or (None if is_complete(one, features, classifiers) else "lacks a score")
        for one in candidates
    ]
    admitted = [one for one, exclusion in zip(candidates, exclusions, strict=True) if exclusion is None]
    training, tested = examples(split.training), examples(split.tested)
    alone = predict(training, tested.features)
    predicted = {
        SINGLE_BEST: np.broadcast_to(training.scores.mean(axis=0), alone.shape),
        REAL: alone,
        BOTH: predict(examples([*split.training, *admitted]), tested.features) if admitted else alone,
    }
    return SplitResult(split, admitted, Counter(filter(None, exclusions)), tested.scores, predicted)


def summarise(outcomes: Sequence[SplitResult], *, without: Sequence[str] = ()) -> list[Record]:
    """A row for each training size and model, over all tested families but those of `without`."""
    sizes = dict.fromkeys(one.split.size for one in outcomes)
    return [row for size in sizes for row in _rows([one for one in outcomes if one.split.size == size], without)]


def _rows(outcomes: Sequence[SplitResult], without: Sequence[str]) -> list[Record]:
    """A family's members are not independent, so each family counts once, and whole families are resampled.

    Every model is measured on the same resamples, which makes the intervals of their differences paired.
    """
    families = np.array([real.family for one in outcomes for real in one.split.tested])
    names = np.setdiff1d(families, without)
    members = families == names[:, None]
    draws = np.random.default_rng(0).multinomial(len(names), np.full(len(names), 1 / len(names)), _RESAMPLES)
    weights = np.vstack([np.ones(len(names)), draws]) / len(names)

    def means(values: list[Floats]) -> Floats:
        """Over the families as they are, and then in each resample."""
        return np.asarray(weights @ (members @ np.concatenate(values) / members.sum(axis=1)))

    errors = {model: means([one.errors(model) for one in outcomes]) for model in MODELS}
    regrets = {model: means([one.regrets(model) for one in outcomes]) for model in MODELS}
    return [
        {
            "train": round(float(np.mean([len(one.split.training) for one in outcomes]))),
            "model": model,
            "synthetic": float(np.mean([len(one.synthetic) for one in outcomes])) if model == BOTH else 0,
            "tested": int(members.sum()),
            "families": len(names),
            **_interval("error", errors[model]),
            **_interval("regret", regrets[model]),
            **_interval("error_change", (errors[model] - errors[REAL]) / np.maximum(errors[REAL], 1e-12)),
            **_interval("regret_change", regrets[model] - regrets[REAL]),
        }
        for model in MODELS
    ]


def _interval(name: str, means: Floats) -> Record:
    low, high = np.quantile(means[1:], [0.025, 0.975])
    return {name: float(means[0]), f"{name}_low": float(low), f"{name}_high": float(high)}
