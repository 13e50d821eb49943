"""Whether synthetic datasets help a meta-model on the 298 reference datasets, with 20, 50 and 150 to train on.

    python benchmarks/study.py [--kinds KIND ...] [--seeds 0 1 2] [--core] [--out DIR]

It needs no real data, since their features and scores are bundled, and a second run resumes from --out.
Beside fill and twins, control has as many datasets as a fill, and large-control as many as the twins.
The kinds ridge and trees are other meta-models on real datasets alone, to show that the baseline is a fair one.
Each seed makes other splits, and so 15 new fills. --core lets the meta-model see only the core features.
The meta-model was designed on the development families, so the figures leave those out as test datasets.
"""

import argparse
import hashlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer

import ndse
from ndse.execution.executor import Workers, start_workers
from ndse.learners.folds import assign_folds
from ndse.learners.portfolio import portfolio_of
from ndse.learners.reference import reference_table
from ndse.studies.comparison import BOTH, SplitResult, run_split, summarise
from ndse.studies.controls import control_tables
from ndse.studies.leaks import MetaSplit, Synthetic
from ndse.studies.real import RealData
from ndse.studies.run import Run
from ndse.studies.scoring import Scorer

RIVALS = {
    "ridge": make_pipeline(QuantileTransformer(n_quantiles=20), RidgeCV(np.logspace(-3, 3, 13))),
    "trees": ExtraTreesRegressor(200, random_state=0),
}
KINDS = ("fill", "twins", "control", "large-control", *RIVALS)
SIZES, SPLITS, COUNT, TWINS, BATCH = (20, 50, 150), 5, 40, 2, 50
SEARCH = {"features": "behaviour", "budget": 300}


def is_development(family: str) -> bool:
    return int(hashlib.sha256(family.encode()).hexdigest(), 16) % 3 == 0


def controls(kind: str, splits: Sequence[MetaSplit], scorer: Scorer) -> dict[MetaSplit, list[Synthetic]]:
    """Each split begins at its own place in one pool."""
    extract = ndse.extractor(SEARCH["features"])
    tables = [table for seed in range(1, TWINS * max(SIZES) // BATCH + 1) for table in control_tables(seed, BATCH)]
    pool = [Synthetic("", dict(zip(extract.names, extract(*one), strict=True)), one.class_counts) for one in tables]
    scorer.score((table, assign_folds(table), one.scores) for table, one in zip(tables, pool, strict=True))
    counts = {split: COUNT if kind == "control" else TWINS * len(split.training) for split in splits}
    return {split: (pool * 2)[(split.number - 1) * BATCH :][:count] for split, count in counts.items()}


def rival(kind: str, split: MetaSplit, features: Sequence[str], classifiers: Sequence[str]) -> SplitResult:
    """Its predictions take the place of those with synthetic datasets."""
    X, tested = ([[one.values[name] for name in features] for one in part] for part in (split.training, split.tested))
    model = RIVALS[kind].fit(X, [[one.scores.values[name] for name in classifiers] for one in split.training])
    outcome = run_split(split, [], features, classifiers)
    return replace(outcome, predicted={**outcome.predicted, BOTH: model.predict(tested).clip(0, 1)})


def figures(kind: str, seeds: list[int], only_core: bool, out: Path, jobs: int, workers: Workers) -> Iterator[dict]:
    """The steps of `ndse.study`. Kinds without a suite take only their real datasets and splits from the fill's."""
    if kind == "twins":
        suite = ndse.suite("corpus", per_target=TWINS, out=out / "twins", jobs=jobs, **SEARCH)
    else:
        suite = ndse.fill("corpus", count=COUNT, out=out / "fill", jobs=jobs, **SEARCH)
    run = Run(suite, RealData(suite, "classification"), portfolio_of(None), workers, None)
    run.score()
    assert len(run.usable) == 298
    features = ndse.extractor("core").names if only_core else run.features
    development = [real.family for real in run.usable if is_development(reference_table()["family"][real.key])]
    scorer = Scorer(run.portfolio, out / "cache", workers)
    for seed in seeds:
        splits = run.splits(SPLITS, SIZES, seed)
        if kind in RIVALS:
            outcomes = [rival(kind, split, features, run.compared) for split in splits]
        else:
            candidates = controls(kind, splits, scorer) if kind.endswith("control") else run.candidates(splits)
            outcomes = [run_split(split, candidates[split], features, run.compared) for split in splits]
        for row in summarise(outcomes, without=development):
            yield {"seed": seed, **row, "model": kind if row["model"] == BOTH else row["model"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--core", action="store_true")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("benchmark-out/study"))
    given = parser.parse_args()
    with start_workers(given.jobs, None) as workers:
        for kind in given.kinds:
            table = pd.DataFrame(figures(kind, given.seeds, given.core, given.out, given.jobs, workers))
            table.to_csv(given.out / f"{kind}{'-core' * given.core}.csv", index=False)
            print(table.round(4).to_string(index=False), flush=True)
    print(f"{time.process_time():.0f} s of CPU in this process.")


if __name__ == "__main__":
    main()
