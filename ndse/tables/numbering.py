"""Where some rows stand in their sample, so that made-up values do not depend on how it is cut into blocks."""

from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Floats


@dataclass(frozen=True)
class Numbering:
    """The rows from `start` on, of a sample that has `total` rows and this `seed`."""

    seed: int = 0
    start: int = 0
    total: int = 0

    def chances(self, rows: int, width: int) -> Floats:
        """Uniform numbers, (rows, width), which are the same for a row in whatever block it comes."""
        return np.random.Generator(np.random.PCG64(self.seed).advance(self.start * width)).random((rows, width))
