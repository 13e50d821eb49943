import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ndse
from ndse import Dataset, Shape, conform
from ndse.core.shape import MAX_CELLS, MAX_COLUMNS
from ndse.methods.columns import add_columns
from ndse.methods.ndse import NDSE, SeededNDSE
from ndse.methods.resizing import spliced_rows, undersample
from ndse.optimizers.generational import NSGA2, SPEA2

shapes = st.builds(
    Shape,
    st.lists(st.integers(1, 12), min_size=2, max_size=6).map(tuple),
    st.integers(1, 7),
    st.booleans(),
    st.booleans(),
    st.booleans(),
)


def noise(counts, columns, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    return Dataset(rng.standard_normal((len(y), columns)), y)


def assert_valid(dataset, shape):
    rows, columns = dataset.X.shape
    single = dataset.X.astype(np.float32)
    assert np.isfinite(single).all() and (np.ptp(single, axis=0) > 1e-6).all()
    assert dataset.schema is None
    assert len(dataset.class_counts) == shape.classes and dataset.class_counts.all()
    assert shape.rows / 2 <= rows <= 2 * shape.rows and shape.columns / 2 <= columns <= 2 * shape.columns
    assert not shape.fixed_rows or rows == shape.rows
    assert not shape.fixed_columns or columns == shape.columns
    assert not shape.fixed_class_counts or tuple(dataset.class_counts) == shape.class_counts


@settings(max_examples=50)
@given(shapes, st.integers(0, 99))
def test_any_line_of_descent_stays_valid(shape, seed):
    method, rng = NDSE(shape, crossover_probability=1), np.random.default_rng(seed)
    pair = method.sample(rng), method.encode(noise((9, 1, 4), 5), rng)
    for _ in range(15):
        children = method.crossover(*pair, rng)
        pair = [method.mutate(child, None, rng) for child in children]
        for dataset in (*children, *pair):
            assert_valid(dataset, shape)


@settings(max_examples=60)
@given(shapes, st.lists(st.integers(1, 9), min_size=1, max_size=8), st.integers(1, 9))
def test_conform_gives_any_dataset_the_exact_shape(shape, counts, columns):
    resized = conform(noise(counts, columns), shape, np.random.default_rng(0))
    assert_valid(resized, Shape(shape.class_counts, shape.columns, True, True, True))


def test_conform_pairs_classes_by_size_and_keeps_their_values():
    y = np.repeat([0, 1, 2], [5, 30, 2])
    dataset = Dataset(100 * y[:, None] + np.random.default_rng(0).random((37, 3)), y)
    X, labels = conform(dataset, Shape((50, 4), 3), np.random.default_rng(0))
    assert set((X[labels == 0] // 100).ravel()) == {1} and set((X[labels == 1] // 100).ravel()) == {0}


def test_encode_mends_columns_that_float32_cannot_resolve():
    X, y = noise((10, 10), 5)
    broken = X * [1e200, 1e-9, 1, 0, np.nan] + [0, 0, 1e9, 3, 0]
    shape = Shape((10, 10), 5)
    assert_valid(NDSE(shape).encode(Dataset(broken, y), np.random.default_rng(0)), shape)


def test_a_start_that_fits_is_unchanged():
    iris = ndse.load("iris")
    X, y = NDSE(Shape((60, 40, 30), 5)).encode(iris, np.random.default_rng(0))
    assert X.tobytes() == iris.X.tobytes() and y.tobytes() == iris.y.tobytes()


def test_a_run_continues_from_its_result():
    first = ndse.generate("iris", method="ndse", budget=150)
    assert ndse.generate("iris", method="ndse", budget=1, init=first).error == first.error


def test_the_largest_shape_does_not_grow():
    shape = Shape((1250, 1250), MAX_COLUMNS)
    method, rng = NDSE(shape), np.random.default_rng(3)
    genome = Dataset(rng.random((shape.columns, shape.rows)).T, shape.labels())
    assert max(method.mutate(genome, None, rng).X.size for _ in range(8)) <= MAX_CELLS


def test_mutation_adds_and_removes_both_rows_and_columns():
    method, rng = NDSE(Shape((20, 20), 8)), np.random.default_rng(0)
    parent = method.sample(rng)
    changes = {tuple(np.sign(np.subtract(method.mutate(parent, None, rng).X.shape, (40, 8)))) for _ in range(60)}
    assert changes == {(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)}


def test_crossover_deals_every_column_once_at_a_size_between_the_parents():
    def marked(counts, marks):
        X, y = noise(counts, len(marks))
        return Dataset(X / 100 + marks, y)

    method, rng = NDSE(Shape((20, 10), 6), crossover_probability=1), np.random.default_rng(0)
    children = method.crossover(marked((24, 8), range(6)), marked((12, 16), range(6, 11)), rng)
    marks = [np.rint(child.X[0]).tolist() for child in children]
    assert sorted(marks[0] + marks[1]) == list(range(11))
    assert all(min(own) < 6 <= max(own) for own in marks)
    large, small = children[0].class_counts
    assert 16 <= large <= 24 and 8 <= small <= 12


def test_new_rows_splice_their_donors():
    columns = np.tile(np.arange(20.0), (9, 1))
    rows = spliced_rows(columns, np.array([2, 5, 11]), 50, np.random.default_rng(0))
    assert set(rows.ravel()) == {2, 5, 11}
    assert set(np.count_nonzero(np.diff(rows, axis=0), axis=0)) == {0, 1, 2}


def test_removal_is_uniform():
    rng = np.random.default_rng(0)
    kept = np.array([undersample(np.arange(10), 6, rng) for _ in range(2000)])
    assert all(len(set(items)) == 6 for items in kept)
    assert np.bincount(kept.ravel()) / 2000 == pytest.approx(np.full(10, 0.6), abs=0.04)


def test_binary_probability_sets_the_share_of_two_valued_columns():
    y, rng = np.arange(60) % 2, np.random.default_rng(0)
    levels = {
        share: [len(set(column)) for column in add_columns(np.empty((0, 60)), y, 50, rng, share)] for share in (0, 1)
    }
    assert set(levels[1]) == {2} and np.median(levels[0]) == 60


@pytest.mark.parametrize("optimizer", [NSGA2, SPEA2])
def test_mutants_are_evaluated(optimizer):
    mutants, scored = [], []

    class Watched(NDSE):
        def mutate(self, genome, score, rng):
            mutants.append(super().mutate(genome, score, rng))
            return mutants[-1]

    def most_columns(dataset):
        scored.append(dataset)
        return -dataset.X.shape[1]

    search = ndse.run(Watched(Shape((9, 9), 4)), optimizer(population_size=8), most_columns, budget=160)
    assert scored[8:] == mutants
    # Crossover keeps its parents' widths, so only mutants can be wider than the first population.
    assert search.best.dataset.X.shape[1] == 8


def test_the_seeded_method_samples_its_starts():
    method, rng, start = SeededNDSE(Shape((6, 6), 2)), np.random.default_rng(0), noise((30, 30), 4)
    assert not np.isin(method.sample(rng).X, start.X).any()
    method.encode(start, rng)
    assert np.isin(method.sample(rng).X, start.X).all()


@pytest.mark.parametrize("option", [{"crossover_probability": 2}, {"binary_probability": "some"}])
def test_bad_options_are_refused(option):
    with pytest.raises(ndse.InputError, match="from 0 to 1"):
        NDSE(Shape((5, 5), 2), **option)
