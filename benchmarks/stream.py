"""What a stream teaches a meta-model, how real it looks, and what it costs.

    python benchmarks/stream.py teaching [--count 2000]    half an hour of CPU, mostly to score classifiers
    python benchmarks/stream.py detector [--data FOLDER]
    python benchmarks/stream.py speed
    python benchmarks/stream.py memory [--count 100000]

The families of the 298 reference datasets are split in two, alternately by name. `teaching` and `detector` use only
the components of the first half, and test on the other.
"""

import resource
import sys
from collections import deque
from dataclasses import replace
from functools import cache
from itertools import islice, product
from pathlib import Path

import common
import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

import ndse
from ndse.learners.cross_validation import cross_validated_score
from ndse.learners.folds import assign_folds
from ndse.learners.portfolio import portfolio_of
from ndse.learners.reference import reference_table
from ndse.streams.mixture import bundled_mixture
from ndse.streams.region import Region
from ndse.streams.sampler import Sampler
from ndse.studies.controls import control_tables

FAMILIES = reference_table()["family"]
IS_TUNING = FAMILIES.isin(sorted(set(FAMILIES))[::2])
SOURCES = ("stream", "make_classification")
BATCH, SEEDS = 50, 5
RANGE_PAIRS = (
    {"cor.mean": [0.3, 0.5], "class_ent": [0.5, 0.9]},
    {"cor.mean": [0.1, 0.6], "mut_inf.max": [0.05, 0.5]},
    {"leaves": [10, 80], "skewness.mean": [0, 2]},
    {"kurtosis.mean": [5, 10], "var_importance.max": [0.6, 0.8]},
)


@cache
def half_sampler() -> Sampler:
    keys = set(FAMILIES.index[IS_TUNING])
    whole = bundled_mixture("classification")
    half = replace(whole, components=tuple(one for one in whole.components if one.record["given"] in keys))
    return Sampler.of(half, Region.of({}, ndse.extractor("behaviour"), "classification"), seed=0)


def tables(source: str, batch: int) -> list[ndse.Dataset]:
    if source == "stream":
        return [half_sampler().draw(batch * BATCH + index).dataset for index in range(BATCH)]
    return list(control_tables(batch, BATCH))


def scored(source: str, batch: int) -> list[dict[str, float]]:
    """Each dataset's `behaviour` vector, and the AUROC of the study's default classifiers."""
    extract, rows = ndse.extractor("behaviour"), []
    for dataset in tables(source, batch):
        folds = assign_folds(dataset)
        scores = {
            f"algo_{one.name}": cross_validated_score(one.estimator, dataset, folds)
            for one in portfolio_of(None, "classification")
        }
        rows.append(dict(zip(extract.names, extract(*dataset).tolist(), strict=True)) | scores)
    return rows


def predict(training: pd.DataFrame, tested: pd.DataFrame, features: str, seed: int) -> pd.DataFrame:
    names, scores = common.vectors(features).columns, training.filter(regex="^algo_")
    model = ExtraTreesRegressor(150, max_features=0.5, min_samples_leaf=2, random_state=seed)
    model.fit(training[names].replace([np.inf, -np.inf], np.nan), scores)
    return pd.DataFrame(model.predict(tested[names]), tested.index, scores.columns)


def predict_by_other_families(real: pd.DataFrame, tested: pd.DataFrame, features: str, seed: int) -> pd.DataFrame:
    """Each tenth of the tested families from all other real datasets, of both halves."""
    parts = GroupKFold(10).split(tested, groups=FAMILIES[tested.index])
    return pd.concat(predict(real.drop(tested.index[part]), tested.iloc[part], features, seed) for _, part in parts)


def losses(predicted: pd.DataFrame, real: pd.DataFrame) -> pd.DataFrame:
    """Each family's mean absolute error, and the AUROC that its picks lose."""
    actual = real.loc[predicted.index, predicted.columns]
    picked = actual.to_numpy()[np.arange(len(actual)), predicted.to_numpy().argmax(axis=1)]
    by_dataset = pd.DataFrame({"regret": actual.max(axis=1) - picked, "error": abs(predicted - actual).mean(axis=1)})
    return by_dataset.groupby(FAMILIES).mean()


def teaching(count: int, out: Path, jobs: int) -> None:
    made = {}
    for source in SOURCES:
        batches = common.results(scored, ((source, batch) for batch in range(-(-count // BATCH))), out, jobs)
        made[source] = pd.DataFrame([row for batch in batches for row in batch][:count])
    real = common.vectors("behaviour").join(reference_table())[made["stream"].columns]
    tested = real[~IS_TUNING]

    def row(title: str, training: pd.DataFrame, method=predict) -> list[str]:
        cells = [title]
        for features in ("behaviour", "core"):
            found = sum(losses(method(training, tested, features, seed), real) for seed in range(SEEDS)) / SEEDS
            cells += [f"{found[name].mean():.4f} ± {found[name].sem():.4f}" for name in ("regret", "error")]
        return cells

    rows = [row(f"{count:,} of {source}", training) for source, training in made.items()]
    common.show(
        ["Trained on", "Regret, behaviour", "Error, behaviour", "Regret, core", "Error, core"],
        [*rows, row("the other real families", real, predict_by_other_families)],
        f"{len(tested)} held-out datasets in {FAMILIES[tested.index].nunique()} families, each family counted once. "
        f"Means of {SEEDS} seeds of the meta-model, with standard errors over families.",
    )


def other_features(dataset: ndse.Dataset) -> pd.Series:
    """pymfe's default features outside `core`, on standardised columns. Rounding hides the last bits of 0 and 1."""
    extract, (X, y) = ndse.extractor("pymfe"), dataset
    vector = pd.Series(extract((X - X.mean(axis=0)) / X.std(axis=0), y), extract.names)
    return vector.drop(common.vectors("core").columns, errors="ignore").round(8).clip(-1e9, 1e9)


def detector(data: Path | None) -> None:
    """The real datasets are a folder's or the bundled ones, less those of the first half."""
    names = [name for name in common.table_names(data) if not IS_TUNING.get(name, False)]
    read, rng = [common.load(data, name) for name in names], np.random.default_rng(0)
    # pymfe's folds follow the order of the rows, and many real files are sorted.
    orders = {"as filed": read, "shuffled": [one.take(rng.permutation(len(one.y))) for one in read]}
    reals = {order: pd.DataFrame(map(other_features, datasets)) for order, datasets in orders.items()}
    rows = []
    for source, (order, real) in product(SOURCES, reals.items()):
        endless = (other_features(one) for batch in range(sys.maxsize) for one in tables(source, batch))
        areas = []
        for seed in range(SEEDS):
            both = pd.concat([real, pd.DataFrame(islice(endless, len(real)))]).dropna(axis=1, how="all")
            is_real = np.arange(len(both)) < len(real)
            groups = [FAMILIES.get(name, name) for name in names] * 2
            forest = RandomForestClassifier(200, random_state=seed)
            odds = cross_val_predict(forest, both, is_real, groups=groups, cv=GroupKFold(5), method="predict_proba")
            areas.append(roc_auc_score(is_real, odds[:, 1]))
        rows.append([source, order, both.shape[1], float(np.mean(areas)), min(areas), max(areas)])
    title = f"A forest that tells {len(real)} real datasets from as many synthetic ones, in {SEEDS} samples."
    common.show(["Source", "Real rows", "Features", "AUROC", "lowest", "highest"], rows, title)


def speed(count: int = 200) -> None:
    """The time of a stream includes its setting up."""
    size, rows = {"nr_inst": 500, "nr_attr": 20}, []
    for ranges in ({}, *RANGE_PAIRS):
        next(ndse.stream(where=size | ranges))
        ours = common.cpu_seconds(lambda where=size | ranges: deque(ndse.stream(where=where, count=count), 0), 3)
        theirs = common.cpu_seconds(lambda: deque((make_classification(500, 20) for _ in range(count)), 0), 3)
        rows.append([ranges or "none", 1000 * ours / count, 1000 * theirs / count, ours / theirs])
    common.show(["Ranges", "stream, ms", "make_classification, ms", "Ratio"], rows, "CPU time for 500 x 20.")


def memory(count: int) -> None:
    """Small tables make it quick, and leave a leak nothing to hide behind."""
    datasets, rows = ndse.stream(where={"nr_inst": [30, 100], "nr_attr": [2, 10]}), []
    for done, total in ((0, 1000), (1000, count)):
        deque(islice(datasets, total - done), 0)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        rows.append([f"{total:,}", f"{peak:.1f}"])
    common.show(["Datasets", "Peak of the process, MB"], rows)


def main() -> None:
    parser = common.parser(__doc__, data=True, resumable=True)
    parser.add_argument("part", choices=["teaching", "detector", "speed", "memory"])
    parser.add_argument("--count", type=int)
    options = parser.parse_args()
    with common.quiet():
        match options.part:
            case "teaching":
                teaching(options.count or 2000, options.out, options.jobs)
            case "detector":
                detector(options.data)
            case "speed":
                speed()
            case "memory":
                memory(options.count or 100_000)


if __name__ == "__main__":
    main()
