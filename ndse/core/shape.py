"""The size of the dataset to make."""

from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Floats, Ints, Task

# The largest table that a search will make. Populations hold many copies of it.
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000
MAX_CLASSES = 1_000


@dataclass(frozen=True)
class Shape:
    """Where every method starts, and which parts of that it must keep.

    Parameters
    ----------
    class_counts : tuple of int
        Rows in each class. The number of classes never changes.
    columns : int
    fixed_rows, fixed_columns : bool
        Whether every candidate must have exactly this many.
    fixed_class_counts : bool
        Whether every candidate must have exactly these class counts, and so these rows.
    task : {"classification", "regression"}
        A regression table counts as one class.
    """

    class_counts: tuple[int, ...]
    columns: int
    fixed_rows: bool = False
    fixed_columns: bool = False
    fixed_class_counts: bool = False
    task: Task = "classification"

    @property
    def rows(self) -> int:
        return sum(self.class_counts)

    @property
    def classes(self) -> int:
        return len(self.class_counts)

    def labels(self) -> Ints:
        """A class column with these counts, sorted by class."""
        return np.repeat(np.arange(self.classes), self.class_counts)


def apportion(weights: Floats, total: int, *, minimum: int = 1) -> Ints:
    """Whole counts that sum to `total` and follow `weights` most closely, none below `minimum`."""
    ideal = weights / weights.sum() * total
    counts = np.maximum(np.floor(ideal).astype(np.int64), minimum)
    while counts.sum() < total:
        counts[np.argmax(ideal - counts)] += 1
    while counts.sum() > total:
        counts[np.argmax(np.where(counts > minimum, counts - ideal, -np.inf))] -= 1
    return counts
