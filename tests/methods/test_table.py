import numpy as np
import pytest

from ndse import Column, Dataset, InputError, Schema, Shape, VectorMethod
from ndse.methods.table import UnrolledTable

SCHEMA = Schema((Column("mass"), Column("age"), Column("hue", ("blue", "green", "red"))), "kind", ("a", "b"))
DATA = Dataset([[0.5, 20, 0], [2.5, 60, 1], [1.0, 35, 2]], [0, 1, 1], SCHEMA)
SHAPE = Shape((2, 1), 3)


@pytest.mark.parametrize(("whole_numbers", "age"), [(True, 34), (False, 33.7)])
def test_repair_clips_and_rounds(whole_numbers, age):
    method = UnrolledTable(SHAPE, DATA, whole_numbers=whole_numbers)
    table = method.decode(method.repair(np.array([-9, 0, -3, 9, 99, 7, 1.25, 33.7, 1.6])))
    assert isinstance(method, VectorMethod)
    assert table.X.tolist() == [[0.5, 20, 0], [2.5, 60, 2], [1.25, age, 2]]
    assert table.y.tolist() == [0, 0, 1] and table.schema is SCHEMA


def test_levels_are_drawn_evenly():
    method, rng = UnrolledTable(SHAPE, DATA), np.random.default_rng(0)
    codes = np.concatenate([method.sample(rng)[2::3] for _ in range(1000)]).astype(int)
    np.testing.assert_allclose(np.bincount(codes) / len(codes), 1 / 3, atol=0.03)


def test_a_real_start_takes_rows_of_the_right_class():
    method = UnrolledTable(SHAPE, DATA, start="real")
    first, second, third = method.decode(method.sample(np.random.default_rng(0))).X.tolist()
    assert first == second == DATA.X[0].tolist() and third in DATA.X[1:].tolist()


def test_operators_give_valid_tables_and_leave_parents_alone():
    method, rng = UnrolledTable(SHAPE, DATA), np.random.default_rng(0)
    first, second = method.sample(rng), method.sample(rng)
    before = first.copy()
    children = [method.mutate(first, None, rng) for _ in range(50)] + list(method.crossover(first, second, rng))
    assert all(np.array_equal(child, method.repair(child)) for child in children)
    assert np.array_equal(first, before) and sum((child != first).any() for child in children) > 30


def test_a_start_is_matched_by_names_and_not_by_codes():
    schema = Schema((Column("hue", ("green", "red")), Column("mass")), "kind", ("b", "a"))
    start = Dataset([[1, 0.75], [0, 1.5], [0, 2.0]], [0, 1, 1], schema)
    method = UnrolledTable(SHAPE, DATA)
    frame = method.decode(method.encode(start, np.random.default_rng(0))).to_frame()
    assert frame[["mass", "hue", "kind"]].values.tolist() == [
        [1.5, "green", "a"],
        [2, "green", "a"],
        [0.75, "red", "b"],
    ]


def test_refusals():
    with pytest.raises(InputError, match="from real rows"):
        UnrolledTable(SHAPE)
    with pytest.raises(InputError, match="Leave out `columns=`"):
        UnrolledTable(Shape((2, 1), 5), DATA)
    stranger = Dataset([[1.0], [2.0]], [0, 1], Schema((Column("other"),), "kind", ("a", "b")))
    with pytest.raises(InputError, match="shares no column"):
        UnrolledTable(SHAPE, DATA).encode(stranger, np.random.default_rng(0))
