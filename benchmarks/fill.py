"""How well `ndse fill` fills the gaps among the reference vectors, with every dataset measured by plain pymfe.

python benchmarks/fill.py cells [--axes A,B ...]   occupied cells of 10 by 10 grids, and time
python benchmarks/fill.py space [--count 200]      nearest neighbours, against make_classification
"""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import common
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification

import ndse

_ROUNDING = 1e-6
# For each control that is wanted. The ranges of a few real datasets can leave out nearly all of them.
_MOST_DRAWS = 100


def fill(out: Path, *options: object) -> tuple[np.ndarray, float]:
    """pymfe's vectors of one run's datasets, and the run's wall-clock seconds."""
    seconds = common.run_ndse("fill", "--out", out, *options).wall
    return np.array([common.judge(one.X, one.y) for one in ndse.load_suite(out)]), seconds


def real_vectors(folder: Path | None) -> pd.DataFrame:
    if folder is None:
        return common.vectors()
    with common.quiet():
        return pd.DataFrame(common.judge(*common.load(folder, name)) for name in common.table_names(folder))


def within(vectors: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Whether each vector has every feature inside the real range."""
    slack = _ROUNDING * real.std(axis=0)
    return ((vectors >= real.min(axis=0) - slack) & (vectors <= real.max(axis=0) + slack)).all(axis=1)


def occupied(points: np.ndarray, real: np.ndarray) -> int:
    ranges = np.column_stack([real.min(axis=0), real.max(axis=0)])
    return np.count_nonzero(np.histogram2d(*points.T, bins=10, range=ranges)[0])


def cells(reference: pd.DataFrame, pair: str, count: int, out: Path, options: Sequence[object]) -> list:
    real, axes = reference.to_numpy(), reference.columns.get_indexer(pair.split(","))
    new, seconds = fill(out / pair, "--axes", pair, "--count", count, *options)
    before, after = (occupied(points[:, axes], real[:, axes]) for points in (real, np.vstack([real, new])))
    return [pair, before, after, len(new), within(new, real).sum(), round(seconds)]


def draws(real_shapes: np.ndarray, varied: bool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """`make_classification` at the sizes of real datasets, or with sizes and all parameters drawn."""
    rng = np.random.default_rng(0)
    while True:
        rows, columns = real_shapes[rng.integers(len(real_shapes))].astype(int)
        seed = int(rng.integers(2**31))
        if not varied:
            yield make_classification(rows, max(columns, 4), random_state=seed)
            continue
        rows, columns = rng.integers(20, 1001), round(np.exp(rng.uniform(np.log(2), np.log(100))))
        informative = rng.integers(1, columns + 1)
        yield make_classification(
            rows,
            columns,
            n_informative=informative,
            n_redundant=rng.integers(columns - informative + 1),
            n_clusters_per_class=rng.integers(1, min(4, 2 ** min(informative - 1, 2)) + 1),
            weights=[rng.uniform(0.5, 0.95)],
            flip_y=rng.uniform(0, 0.3),
            class_sep=rng.uniform(0.1, 3),
            random_state=seed,
        )


def control(real: np.ndarray, count: int, varied: bool) -> np.ndarray:
    """The first `count` draws inside the real ranges. The kernels measure them, as they equal pymfe."""
    extract = ndse.extractor("core")
    vectors = (extract(X, y) for X, y in islice(draws(real[:, :2], varied), _MOST_DRAWS * count))
    inside = (vector for vector in vectors if within(vector[None], real)[0])
    return np.reshape(list(islice(inside, count)), (-1, real.shape[1]))


def space(real: np.ndarray, count: int, out: Path, options: Sequence[object]) -> Iterator[list]:
    for name, vectors in {
        "ndse fill": fill(out / "space", "--count", count, *options)[0],
        "make_classification, real sizes": control(real, count, varied=False),
        "make_classification, all parameters drawn": control(real, count, varied=True),
    }.items():
        inside = vectors[within(vectors, real)] / real.std(axis=0)
        if len(inside) < 2:
            yield [name, len(inside), "", "", ""]
            continue
        to_real = cdist(inside, real / real.std(axis=0)).min(axis=1)
        to_own = np.partition(cdist(inside, inside), 1, axis=1)[:, 1]
        yield [name, len(inside), np.minimum(to_real, to_own).mean(), to_real.mean(), to_own.mean()]


def main() -> None:
    parser = common.parser(__doc__, data=True)
    parser.add_argument("part", choices=["cells", "space"])
    parser.add_argument("--axes", nargs="+", default=["mut_inf.max,cor.mean"])
    parser.add_argument("--count", type=int)
    parser.add_argument("--jobs", default="2")
    parser.add_argument("--keep", type=Path, help="keep the datasets here; a second run then resumes")
    given = parser.parse_args()
    real, options = real_vectors(given.data), ["--from", given.data or "corpus", "--jobs", given.jobs]
    with tempfile.TemporaryDirectory() as scratch:
        out = given.keep or Path(scratch)
        if given.part == "cells":
            headings = ["axes", "before", "after", "new datasets", "within the real ranges", "seconds"]
            common.show(headings, (cells(real, pair, given.count or 100, out, options) for pair in given.axes))
        else:
            headings = ["datasets", "within the real ranges", "to any other", "to a real one", "to one of its kind"]
            common.show(headings, space(real.to_numpy(), given.count or 200, out, options))


if __name__ == "__main__":
    main()
