"""How well a selector picks on real tables that it has not seen, beside the usual ways to choose."""

from collections.abc import Sequence

import numpy as np

from ndse.analysis.forecast import Forecast
from ndse.analysis.meta_model import Examples, MetaModel
from ndse.core.dataset import Floats, Task
from ndse.selection.scoring import ScoredCase
from ndse.selection.selector import SavedLearner
from ndse.selection.trials import weighed
from ndse.store.layout import Record

TRIES = 4
ALONE, TRYING, SINGLE_BEST, CROSS_VALIDATION = "alone", "trying", "single_best", "cross_validation"

_PARTS, _RESAMPLES = 5, 4000
# Real labels have longer tails than streamed ones, so scores on them stray further from the prediction.
_WIDENING = {"classification": 1.0, "regression": 1.5}


def trained_on(scored: Sequence[ScoredCase], task: Task) -> MetaModel:
    return MetaModel.fit(
        Examples(
            np.array([one.features for one in scored]),
            np.array([one.scores for one in scored]),
            np.array([one.size for one in scored]),
            np.array([one.case.table is None for one in scored]),
        )
    ).widened(_WIDENING[task])


def held_out_forecasts(streamed: Sequence[ScoredCase], real: Sequence[ScoredCase], task: Task) -> list[Forecast]:
    """Each real case's forecast by a meta-model that is trained without any sample of its table."""
    tables = list(dict.fromkeys(one.case.table for one in real))
    parts = [tables.index(one.case.table) % _PARTS for one in real]
    models = {
        part: trained_on([*streamed, *(one for one, own in zip(real, parts, strict=True) if own != part)], task)
        for part in set(parts)
    }
    return [models[part].forecast(one.features) for one, part in zip(real, parts, strict=True)]


def assess(real: Sequence[ScoredCase], forecasts: Sequence[Forecast], learners: Sequence[str]) -> Record:
    """Each way's regret, as a mean over tables. Intervals resample the tables, and are paired for differences."""
    tables = list(dict.fromkeys(one.case.table for one in real))
    members = np.array([[one.case.table == table for one in real] for table in tables], dtype=np.float64)
    members /= members.sum(axis=1, keepdims=True)
    scores = np.array([one.scores for one in real])
    losses = scores.max(axis=1, keepdims=True) - scores
    single_best = int((members @ losses).mean(axis=0).argmin())
    tries = min(TRIES, len(learners))
    picks = {
        ALONE: [forecast.order[0] for forecast in forecasts],
        TRYING: [_after_trials(forecast, one, tries).order[0] for forecast, one in zip(forecasts, real, strict=True)],
        CROSS_VALIDATION: [_folds(one).mean(axis=1).argmax() for one in real],
        SINGLE_BEST: [single_best] * len(real),
    }
    regrets = {way: members @ losses[np.arange(len(real)), picked] for way, picked in picks.items()}
    held = [(forecast.low <= row) & (row <= forecast.high) for forecast, row in zip(forecasts, scores, strict=True)]
    return {
        "cases": len(real),
        "tries": tries,
        "single_best": learners[single_best],
        "coverage": float((members @ np.mean(held, axis=1)).mean()),
        "tables": {table: {way: one[at] for way, one in regrets.items()} for at, table in enumerate(tables)},
        "ways": {way: _summary(one, regrets) for way, one in regrets.items()},
    }


def _folds(scored: ScoredCase) -> Floats:
    assert scored.folds is not None
    return scored.folds


def _after_trials(forecast: Forecast, scored: ScoredCase, tries: int) -> Forecast:
    return weighed(forecast, {place: _folds(scored)[place] for place in forecast.order[:tries]}, scored.size)


def _summary(own: Floats, regrets: dict[str, Floats]) -> Record:
    gap = regrets[SINGLE_BEST].mean()
    return {
        "regret": _with_interval(own),
        "gap_closed": 1 - own.mean() / gap if gap > 0 else None,
        "less": {way: _with_interval(own - regrets[way]) for way in (SINGLE_BEST, CROSS_VALIDATION)},
    }


def _with_interval(values: Floats) -> list[float]:
    """The mean, and the ends of its 95% interval."""
    resampled = np.random.default_rng(0).choice(values, (_RESAMPLES, len(values))).mean(axis=1)
    return [float(values.mean()), *np.quantile(resampled, [0.025, 0.975]).tolist()]


def standings(
    streamed: Sequence[ScoredCase],
    real: Sequence[ScoredCase],
    forecasts: Sequence[Forecast],
    candidates: Sequence[SavedLearner],
) -> list[Record]:
    """For each learner, the share of cases on which it is best, and on which it is picked. Ties are shared."""

    def shares(scores: Sequence[Floats]) -> Floats:
        is_best = np.array([one == one.max() for one in scores]).reshape(-1, len(candidates))
        return np.asarray((is_best / is_best.sum(axis=1, keepdims=True)).sum(axis=0) / max(len(scores), 1))

    columns = {
        "best_streamed": shares([one.scores for one in streamed]),
        "best_real": shares([one.scores for one in real]),
        "picked": shares([one.means for one in forecasts]),
    }
    return [
        {
            "name": one.name,
            "description": one.description,
            "failures": sum(one.name in case.failures for case in (*streamed, *real)),
            **{heading: column[at] for heading, column in columns.items()},
        }
        for at, one in enumerate(candidates)
    ]
