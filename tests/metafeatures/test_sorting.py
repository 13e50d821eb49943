import numpy as np
import pytest

from metafeatures.kernels.sorting import rough_order


@pytest.mark.parametrize("levels", [1, 2, 3, 50])
def test_rows_are_sorted_stably_whatever_the_number_of_values(levels):
    rng = np.random.default_rng(levels)
    columns = rng.integers(levels, size=(12, 40)) * rng.choice([-1.5, 2], (12, 1)) + 0.25
    columns[5] = rng.permutation(40)
    np.testing.assert_array_equal(rough_order(columns), columns.argsort(kind="stable"))
