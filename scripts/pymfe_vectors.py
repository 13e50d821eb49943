"""Rebuild the bundled vectors of the `pymfe` set, and give every pymfe name a sigma.

    python scripts/pymfe_vectors.py CORPUS

CORPUS is a folder of KEY.arff files with an index.csv (key, label). Sigmas are taken over its tables and the bundled
multi-class ones, since some features need three classes. The measures that only pymfe has are slow, so they get
every third of the small tables. Sigmas are frozen, so a file of them that exists is left alone.
"""

import argparse
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import ndse
from metafeatures.context import Context, UndefinedError
from metafeatures.groups.pymfe import MEASURES, default_set, own_spec, view_for
from metafeatures.pymfe_extractor import pymfe_measures, value_of
from metafeatures.pymfe_names import GROUP_OF, NOMINAL_TABLE, NUMERIC_TABLE, OTHER_NAMES, default_names, pymfe_names
from ndse.datasets import bundled
from ndse.datasets.reference import FOLDER, SCALES
from ndse.targets.features import measure

SMALL_ROWS, SMALL_COLUMNS = 300, 40
FENCE, ROUNDING = 3, 1e-9


def sigmas_of(values: pd.Series) -> dict[str, float]:
    """Of the defined values, with those beyond Tukey's outer fences drawn in. 1 for a feature that does not vary."""
    values = values[np.isfinite(values) & (values.abs() < 1e100)].to_numpy()
    if len(values) < 2 or np.ptp(values) < ROUNDING:
        return dict.fromkeys(SCALES, 1.0)
    lower, upper = np.quantile(values, [0.25, 0.75])
    if upper - lower < ROUNDING:
        return dict.fromkeys(SCALES, float(values.std()))
    values = values.clip(lower - FENCE * (upper - lower), upper + FENCE * (upper - lower))
    return {scale: spread(values) for scale, spread in SCALES.items()}


def write_sigmas(table: str, vectors: pd.DataFrame) -> None:
    if len(undefined := vectors.columns[~np.isfinite(vectors).any()]):
        raise SystemExit(f"Never defined: {', '.join(undefined)}")
    if not (path := FOLDER / f"{table}-sigmas.csv").exists():
        sigmas = pd.DataFrame({name: sigmas_of(values) for name, values in vectors.items()}).T
        sigmas.to_csv(path, index_label="feature", float_format="%.4g")


def write_default_set(corpus: dict[str, ndse.Dataset], multiclass: list[ndse.Dataset]) -> None:
    numeric = [own_spec(name, nominal=False) for name in default_names()]
    for table, extract in {
        NOMINAL_TABLE: ndse.extractor(default_set()),
        NUMERIC_TABLE: ndse.extractor(numeric),
    }.items():
        vectors = pd.DataFrame(
            [measure(extract, one) for one in [*corpus.values(), *multiclass]], columns=extract.names
        )
        vectors[: len(corpus)].set_axis(list(corpus)).to_csv(
            FOLDER / f"{table}.csv", index_label="key", float_format="%.9g", na_rep="nan"
        )
        write_sigmas(table, vectors)


@np.errstate(all="ignore")
def own_measures(dataset: ndse.Dataset) -> dict[str, Any]:
    context, found = Context(*dataset), {}
    for stem, one in MEASURES.items():
        with suppress(UndefinedError):
            found[stem] = view_for(stem, context, nominal=False)[one.compute]
    return found


def write_other_sigmas(corpus: list[ndse.Dataset], multiclass: list[ndse.Dataset]) -> None:
    small = [one for one in corpus if len(one.y) <= SMALL_ROWS and one.X.shape[1] <= SMALL_COLUMNS][::3]
    small += [sample(one, SMALL_ROWS) for one in multiclass if one.X.shape[1] <= SMALL_COLUMNS]
    names = [name for name in pymfe_names() if name not in default_names()]
    own, slow = ([name for name in names if (name.split(".")[0] in MEASURES) == ours] for ours in (True, False))
    measured = [
        (own, map(own_measures, corpus + multiclass)),
        (slow, (pymfe_measures(GROUP_OF.keys() - MEASURES.keys(), *one) for one in small)),
    ]
    parts = [
        pd.DataFrame([[value_of(name, found) for name in listed] for found in tables], columns=listed)
        for listed, tables in measured
    ]
    print(f"pymfe measured {len(small)} tables.")
    write_sigmas(OTHER_NAMES, pd.concat(parts, axis=1))


def sample(dataset: ndse.Dataset, rows: int) -> ndse.Dataset:
    chosen = np.random.default_rng(0).permutation(len(dataset.y))[:rows]
    return ndse.load(dataset.take(np.sort(chosen)).to_frame()) if len(dataset.y) > rows else dataset


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    folder = parser.parse_args().corpus
    logging.disable(logging.WARNING)
    labels = pd.read_csv(folder / "index.csv", dtype=str, index_col="key")["label"]
    corpus = {key: ndse.load(folder / f"{key}.arff", label=label) for key, label in labels.items()}
    loaded = (ndse.load(entry.name) for entry in bundled.catalogue())
    multiclass = [sample(one, 1000) for one in loaded if len(one.class_counts) > 2]
    write_default_set(corpus, multiclass)
    if not (FOLDER / f"{OTHER_NAMES}-sigmas.csv").exists():
        write_other_sigmas(list(corpus.values()), multiclass)
