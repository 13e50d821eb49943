"""The meta-model with and without synthetic datasets, on held-out real ones, and how sure the difference is."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ndse.analysis.meta_model import Examples, MetaModel
from ndse.core.dataset import Floats
from ndse.store.layout import Record
from ndse.studies.leaks import MetaSplit, Synthetic
from ndse.studies.real import Real

SINGLE_BEST, REAL, BOTH, SYNTHETIC = "single best", "real", "real + synthetic", "synthetic"

MOST_TRAINED = 2000
"""The synthetic datasets of one meta-model. A study trains many."""

_RESAMPLES = 4000


@dataclass(frozen=True, eq=False)
class SplitResult:
    """One split's outcome. `actual`, and each model's `predicted`, are (tested datasets, learners)."""

    split: MetaSplit
    synthetic: list[Synthetic]
    kept_out: Counter[str]
    actual: Floats
    predicted: dict[str, Floats]

    def errors(self, model: str) -> Floats:
        """Each dataset's mean absolute error over the learners."""
        return np.asarray(abs(self.predicted[model] - self.actual).mean(axis=1))

    def picks(self, model: str) -> np.ndarray:
        return np.asarray(self.predicted[model].argmax(axis=1))

    def regrets(self, model: str) -> Floats:
        """The score that is lost against each dataset's best learner."""
        return np.asarray(self.actual.max(axis=1) - self.actual[np.arange(len(self.actual)), self.picks(model)])


def vectors_of(datasets: Sequence[Real | Synthetic], features: Sequence[str]) -> Floats:
    """Their features, with NaN for the undefined."""
    return np.array([[one.values.get(name) for name in features] for one in datasets], dtype=float)


def is_complete(one: Real | Synthetic, features: Sequence[str], learners: Sequence[str]) -> bool:
    """Whether a dataset has every score, and most of the features."""
    defined = np.isfinite(vectors_of([one], features)).sum()
    return all(name in one.scores.values for name in learners) and 2 * defined > len(features)


def run_split(
    split: MetaSplit,
    candidates: Sequence[Synthetic],
    features: Sequence[str],
    learners: Sequence[str],
    controls: Mapping[str, Sequence[Synthetic]] | None = None,
) -> SplitResult:
    """Train on a split, with the `candidates` that it admits. The models see only the tested datasets' features.

    With `controls`, those candidates also train a model alone, and as many of each kind of control do.
    """

    def examples(datasets: Sequence[Real | Synthetic]) -> Examples:
        return Examples(
            vectors_of(datasets, features),
            # R2 has no lower end, and one wild prediction would outweigh all other datasets.
            np.array([[max(one.scores.values[name], 0) for name in learners] for one in datasets]),
            np.array([one.size for one in datasets]),
            np.array([isinstance(one, Synthetic) for one in datasets]),
        )

    exclusions = [
        split.exclusion(one) or (None if is_complete(one, features, learners) else "lacks a score")
        for one in candidates
    ]
    admitted = [one for one, exclusion in zip(candidates, exclusions, strict=True) if exclusion is None]
    chosen = np.sort(np.random.default_rng(0).permutation(len(admitted))[:MOST_TRAINED])
    admitted = [admitted[place] for place in chosen]
    training, tested = examples(split.training), examples(split.tested)
    real_alone = MetaModel.fit(training).predict(tested.features)
    predicted = {
        SINGLE_BEST: np.broadcast_to(training.scores.mean(axis=0), real_alone.shape),
        REAL: real_alone,
        BOTH: MetaModel.fit(examples([*split.training, *admitted])).predict(tested.features)
        if admitted
        else real_alone,
    }
    for model, pool in ({} if controls is None else {SYNTHETIC: admitted, **controls}).items():
        if alone := [one for one in pool if is_complete(one, features, learners)][: len(admitted)]:
            predicted[model] = MetaModel.fit(examples(alone)).predict(tested.features)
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

    models = [model for model in outcomes[0].predicted if all(model in one.predicted for one in outcomes)]
    errors = {model: means([one.errors(model) for one in outcomes]) for model in models}
    regrets = {model: means([one.regrets(model) for one in outcomes]) for model in models}
    return [
        {
            "train": round(float(np.mean([len(one.split.training) for one in outcomes]))),
            "model": model,
            "synthetic": float(np.mean([len(one.synthetic) for one in outcomes]))
            if model not in (SINGLE_BEST, REAL)
            else 0,
            "tested": int(members.sum()),
            "families": len(names),
            **_interval("error", errors[model]),
            **_interval("regret", regrets[model]),
            **_interval("error_change", (errors[model] - errors[REAL]) / np.maximum(errors[REAL], 1e-12)),
            **_interval("regret_change", regrets[model] - regrets[REAL]),
            **_interval("regret_less_single_best", regrets[model] - regrets[SINGLE_BEST]),
            **(_against_control(errors, regrets, models[-1]) if model == SYNTHETIC != models[-1] else {}),
        }
        for model in models
    ]


def _against_control(errors: Mapping[str, Floats], regrets: Mapping[str, Floats], control: str) -> Record:
    return {
        "control": control,
        **_interval("error_less_control", errors[SYNTHETIC] - errors[control]),
        **_interval("regret_less_control", regrets[SYNTHETIC] - regrets[control]),
    }


def _interval(name: str, means: Floats) -> Record:
    low, high = np.quantile(means[1:], [0.025, 0.975])
    return {name: float(means[0]), f"{name}_low": float(low), f"{name}_high": float(high)}
