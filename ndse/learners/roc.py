"""The area under the ROC curve, for many models at once.

It works on grades: small integers in the order of the scores. They sort twice as fast as floats, and
leave a bit free to carry each row's class through the sort.
"""

import numpy as np
from numpy.typing import NDArray

from metafeatures.jit import kernel
from ndse.core.dataset import Floats, Ints

Grades = NDArray[np.int32]
"""Each lies within plus or minus 2**30."""


def grades_of(scores: Floats) -> Grades:
    """Grades in the order of `scores`, equal where those are."""
    if np.isnan(scores).any():
        raise ValueError("Its scores are not numbers.")
    return np.unique(scores, return_inverse=True)[1].reshape(scores.shape).astype(np.int32)


def memberships(y: Ints, classes: int) -> Grades:
    """For each output of a model, 1 on the rows that it should rank first.

    Two classes have one output, which rises with the second class. More have one each.
    """
    return (np.arange(classes == 2, classes)[:, None] == y).astype(np.int32)


def areas(grades: Grades, members: Grades) -> Floats:
    """The AUROC of `grades`, (models, outputs, rows), which it overwrites. A tie counts half.

    An output that `members` gives no row, or every row, has NaN.
    """
    grades += grades
    grades += members
    # NumPy's sort uses vector instructions, and is many times faster than Numba's.
    grades.sort()
    return _sorted_areas(grades.reshape(-1, grades.shape[2])).reshape(grades.shape[:2])


def auroc(scores: Floats, y: Ints) -> float:
    """One model's AUROC from its scores, (outputs, rows): the plain mean over the classes that have rows.

    >>> auroc(np.array([[0.1, 0.5, 0.5, 0.9]]), np.array([0, 1, 0, 1]))
    0.875
    """
    (found,) = areas(grades_of(scores)[None], memberships(y, max(len(scores), 2)))
    return np.nan if np.isnan(found).all() else float(np.nanmean(found))


@kernel
def _sorted_areas(keys: Grades) -> Floats:
    """The rank sum of the odd keys, which are the members', less half of the pairs that tie."""
    found = np.empty(len(keys))
    for index in range(len(keys)):
        line = keys[index]
        rows = len(line)
        members = places = tied = 0
        for place in range(rows):
            members += line[place] & 1
            places += place if line[place] & 1 else 0
        for place in range(rows - 1):
            if line[place] ^ line[place + 1] == 1:
                first, last = place, place + 1
                while first > 0 and line[first - 1] == line[place]:
                    first -= 1
                while last + 1 < rows and line[last + 1] == line[place + 1]:
                    last += 1
                tied += (place + 1 - first) * (last - place)
        found[index] = (places - members * (members - 1) // 2 - tied / 2) / (members * (rows - members))
    return found
