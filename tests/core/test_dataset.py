import numpy as np
import pytest

from ndse import Column, Dataset, InputError, Schema


@pytest.mark.parametrize("y", [[0, 0.5], [0, np.nan], np.array([1, 1.5], object)])
def test_a_fractional_class_is_refused(y):
    with pytest.raises(InputError, match="not a class code"):
        Dataset([[1], [2]], y)


def test_whole_floats_are_class_codes_and_regression_labels_stay_as_they_are():
    assert Dataset([[1], [2]], [0.0, 1.0]).y.dtype == np.int64
    assert Dataset([[1], [2]], [0.5, 1.5], task="regression").to_frame()["target"].tolist() == [0.5, 1.5]


def test_the_frame_decodes_levels_and_gaps():
    columns = (Column("colour", ("blue", "red")), Column("visits", whole=True), Column("dose"))
    gaps = [[True, False, False], [False, True, False], [False, False, False]]
    dataset = Dataset([[0, 2, 0.5], [1, 2, 0.7], [0, 3, 0.1]], [0, 1, 1], Schema(columns, "ill", ("no", "yes")), gaps)
    assert [column.kind for column in columns] == ["nominal", "whole", "continuous"]
    frame = dataset.take(np.array([1, 0])).to_frame()
    assert frame.astype(object).fillna(-1).to_numpy().tolist() == [["red", -1, 0.7, "yes"], [-1, 2, 0.5, "no"]]
