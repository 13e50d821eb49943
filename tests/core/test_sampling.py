import numpy as np
import pytest

from ndse.core.dataset import Dataset
from ndse.core.sampling import stratified_sample


@pytest.mark.parametrize(
    ("seed", "rows"),
    [
        (None, [5, 16, 20, 36, 52, 82, 93, 98]),
        (0, [18, 21, 34, 42, 56, 88, 91, 99]),
        (7, [40, 41, 46, 61, 62, 77, 78, 99]),
    ],
)
def test_the_samples_that_stored_folders_describe_are_drawn_again(seed, rows):
    table = Dataset(np.arange(100)[:, None], [0] * 70 + [1] * 28 + [2] * 2)
    assert stratified_sample(table, 8, seed).X[:, 0].tolist() == rows
