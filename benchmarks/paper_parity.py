"""How closely, and how fast, the `paper` set gives the values of the NDSE authors' program.

    python benchmarks/paper_parity.py [--data CORPUS --reference CSV] [--weka JAR]

It times the set on bundled and random tables, and checks a search's updates against fresh measurements.
CORPUS is a folder of KEY.arff files with an index.csv, and CSV has that program's vectors of them, by key.
With --weka, pruned trees and bins are also compared with those that Weka's command line prints for the
bundled datasets and for random tables, most of which have more than two classes.
"""

import re
import runpy
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import common
import numpy as np
import pandas as pd

import ndse
from metafeatures.groups.paper import pruned_tree, supervised_bins
from ndse.core.dataset import Floats, Ints

TOLERANCE = 1e-6
MULTI_CLASS = ("contact-lenses", "glass", "iris", "segment", "soybean", "vehicle", "vowel", "wine", "zoo")

Table = tuple[str, Floats, Ints]


def compare_vectors(corpus: Path, reference_path: Path) -> None:
    extract = ndse.extractor("paper")
    reference = pd.read_csv(reference_path, dtype={"key": str}).set_index("key")[list(extract.names)]
    corpus_tables = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "paper_vectors.py"))["corpus_tables"]
    equal = 0
    for key, X, y in corpus_tables(corpus):
        close = (reference.loc[key] - extract(X, y)).abs() <= TOLERANCE
        equal += close.all()
        if not close.all():
            print(f"{key} differs in {', '.join(close.index[~close])}")
    print(f"{equal} of {len(reference)} vectors equal the reference to {TOLERANCE} on all values")


def random_table(rng: np.random.Generator, rows: int, width: int, classes: int) -> tuple[Floats, Ints]:
    """Noisy classes that depend on the first few columns."""
    X = rng.normal(size=(rows, width))
    scores = X[:, :8] @ rng.normal(size=(min(width, 8), classes)) + 2 * rng.normal(size=(rows, classes))
    return X, np.unique(scores.argmax(axis=1), return_inverse=True)[1]


def least_milliseconds(actions: list[Callable[[], object]], calls: int) -> list[float]:
    """Each action's least CPU time. They take turns, so that a busy machine slows all alike."""
    least = [np.inf] * len(actions)
    for _ in range(15):
        for index, action in enumerate(actions):
            start = time.process_time()
            for _ in range(calls):
                action()
            least[index] = min(least[index], (time.process_time() - start) / calls * 1000)
    return least


def one_column_changes(X: Floats, rng: np.random.Generator, count: int) -> list[Floats]:
    """Copies of X, each with four cells of one column exchanged."""
    variants = [X.copy(order="F") for _ in range(count)]
    for variant in variants:
        rows, column = rng.choice(len(X), 4, replace=False), rng.integers(X.shape[1])
        variant[rows, column] = variant[rows[::-1], column]
    return variants


def time_table(name: str, X: Floats, y: Ints) -> None:
    X, extract = np.asfortranarray(X), ndse.extractor("paper")
    variants, track = one_column_changes(X, np.random.default_rng(0), 20), extract.tracker()
    track(X, y)
    core, paper = least_milliseconds(
        [partial(ndse.extractor("core"), X, y), partial(extract, X, y)], max(1, 300_000 // X.size)
    )
    (tracked,) = least_milliseconds([lambda: [track(variant, y) for variant in variants]], 1)
    difference = max(np.abs(track(variant, y).values - extract(variant, y)).max() for variant in variants)
    print(
        f"{name} {X.shape}: core {core:.3f} ms, paper {paper:.3f} ms ({paper / core:.2f} times core), "
        f"after a change in one column {tracked / len(variants):.3f} ms, which differs by {difference:.1g}"
    )


def tables_for_weka() -> Iterator[Table]:
    for name in MULTI_CLASS:
        yield name, *ndse.load(name)
    rng = np.random.default_rng(0)
    for index in range(21):
        X, y = random_table(rng, int(rng.integers(30, 600)), int(rng.integers(1, 12)), 2 + index % 5)
        yield f"random {index}", X.round(index % 3), y


def run_weka(jar: Path, command: str, X: Floats, y: Ints) -> str:
    """What a command that ends in its input flag prints for z-scores, with the smallest class first."""
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    classes = ",".join(map(str, np.bincount(y).argsort(kind="stable")))
    header = [f"@attribute a{column} numeric" for column in range(X.shape[1])]
    rows = [",".join(map(str, [*row, label])) for row, label in zip(X.tolist(), y.tolist(), strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.arff"
        path.write_text("\n".join(["@relation table", *header, f"@attribute y {{{classes}}}", "@data", *rows]))
        arguments = ["java", "-cp", str(jar), *command.split(), str(path)]
        return subprocess.run(arguments, capture_output=True, text=True, check=True).stdout


def same_tree(jar: Path, X: Floats, y: Ints) -> bool:
    """Whether the split columns, and the leaves' classes and sizes, agree in preorder."""
    printed, tree = (
        run_weka(jar, "weka.classifiers.trees.J48 -no-cv -t", X, y),
        ndse.extractor("paper").measure(X, y)[pruned_tree],
    )
    splits = [int(column) for column in re.findall(r"a(\d+) <=", printed)]
    leaves = [(int(label), int(size)) for label, size in re.findall(r": (\d+) \((\d+)\.0", printed)]
    is_leaf = tree.column < 0
    our_leaves = list(zip(tree.label[is_leaf], tree.size[is_leaf], strict=True))
    return splits == tree.column[~is_leaf].tolist() and leaves == our_leaves


def same_bins(jar: Path, X: Floats, y: Ints) -> bool:
    """Whether every column's bins have the same entropy."""
    printed = run_weka(jar, "weka.filters.supervised.attribute.Discretize -E -c last -i", X, y)
    bins = np.array([line.split(",")[:-1] for line in printed.split("@data")[1].split()])
    shares = [np.unique(column, return_counts=True)[1] / len(y) for column in bins.T]
    entropy = [-share @ np.log2(share) for share in shares]
    return np.allclose(entropy, ndse.extractor("paper").measure(X, y)[supervised_bins].entropy, rtol=0, atol=TOLERANCE)


def compare_with_weka(jar: Path) -> None:
    tables = list(tables_for_weka())
    for part, same in (("trees", same_tree), ("bins", same_bins)):
        differing = [name for name, X, y in tables if not same(jar, X, y)]
        print(f"{part}: {len(tables) - len(differing)} of {len(tables)} equal Weka's", *differing, sep="; ")


def main() -> None:
    parser = common.parser(__doc__, data=True)
    parser.add_argument("--reference", type=Path, metavar="CSV")
    parser.add_argument("--weka", type=Path, metavar="JAR")
    arguments = parser.parse_args()
    if (arguments.data is None) != (arguments.reference is None):
        parser.error("give --data and --reference together")
    if arguments.data:
        compare_vectors(arguments.data, arguments.reference)
    for name in ("vote", "credit-g"):
        time_table(name, *ndse.load(name))
    time_table("random", *random_table(np.random.default_rng(0), 1000, 242, 2))
    if arguments.weka:
        compare_with_weka(arguments.weka)


if __name__ == "__main__":
    main()
