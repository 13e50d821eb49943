"""What is believed of some learners' scores on one dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ndse.analysis.scales import ScoreScale
from ndse.core.dataset import Floats


@dataclass(frozen=True, eq=False)
class Forecast:
    """`means` and `covariance` are on the `scale`. `margins` are the ends of a 90% interval, in standard deviations."""

    scale: ScoreScale
    means: Floats
    covariance: Floats
    margins: Floats

    @property
    def order(self) -> list[int]:
        """The learners' positions, the most promising first."""
        return list(np.argsort(-self.means, kind="stable").tolist())

    @property
    def expected(self) -> Floats:
        return self.scale.backward(self.means)

    @property
    def low(self) -> Floats:
        return self._end(self.margins[0])

    @property
    def high(self) -> Floats:
        return self._end(self.margins[1])

    def given(self, places: Sequence[int], surprises: Floats, noise: Floats) -> "Forecast":
        """Once some learners are measured this far above their means, with errors of the covariance `noise`."""
        known = self.covariance[places]
        gains = np.linalg.solve(known[:, places] + noise, known).T
        return replace(self, means=self.means + gains @ surprises, covariance=self.covariance - gains @ known)

    def _end(self, margin: float) -> Floats:
        return self.scale.backward(self.means + margin * np.sqrt(np.diag(self.covariance)))
