"""The label as a noisy function of a row."""

from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Floats, Ints
from ndse.models.inputs import Cells, Inputs
from ndse.models.trees import Trees

_BIDDING_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Label:
    """A sum of lines, waves, trees, the hidden group's effect and noise.

    There is an output for each class, and the highest wins. For regression there is one, which ranks the rows.

    Attributes
    ----------
    inputs : Inputs
    lines : ndarray, (inputs, outputs)
    frequencies, phases, amplitudes : ndarray, (inputs, waves), (waves,) and (waves, outputs)
        A wave is the cosine of a line. Sums of them make curves and interactions.
    trees : Trees
    groups : ndarray, (groups, outputs)
    noise : float
        The scale of the noise, which is Gumbel for classes and normal for regression.
    """

    inputs: Inputs
    lines: Floats
    frequencies: Floats
    phases: Floats
    amplitudes: Floats
    trees: Trees
    groups: Floats
    noise: float

    @classmethod
    def none(cls, groups: int) -> "Label":
        """That of a table in which all rows have one class."""
        nothing = np.zeros((0, 0)), np.zeros(0), np.zeros((0, 1))
        return cls(Inputs.of([]), np.zeros((0, 1)), *nothing, Trees.none(1), np.zeros((groups, 1)), 1.0)

    def draw(self, cells: Cells, rng: np.random.Generator) -> Floats:
        """The outputs, (rows, outputs)."""
        return self.draw_from(self.inputs.read(cells), cells.groups, rng)

    def draw_from(self, inputs: Floats, groups: Ints, rng: np.random.Generator) -> Floats:
        outputs = inputs.T @ self.lines + self.trees(inputs) + self.groups[groups]
        outputs += waves(inputs, self.frequencies, self.phases) @ self.amplitudes
        noise = rng.standard_normal(outputs.shape) if outputs.shape[1] == 1 else rng.gumbel(size=outputs.shape)
        return outputs + self.noise * noise


def waves(inputs: Floats, frequencies: Floats, phases: Floats) -> Floats:
    """(rows, waves). Single precision makes the cosine ten times as fast."""
    return np.cos((inputs.T @ frequencies + phases).astype(np.float32)).astype(np.float64)


def assign_classes(outputs: Floats, quotas: Ints) -> Ints:
    """Each row's highest output, after raising those of classes that would have fewer rows than their quota."""
    bids, y = outputs.copy(), outputs.argmax(axis=1)
    best = bids[np.arange(len(y)), y]
    for _ in range(_BIDDING_ROUNDS):
        for label in (np.bincount(y, minlength=len(quotas)) < quotas).nonzero()[0]:
            behind = best - bids[:, label]
            won = behind.argpartition(quotas[label] - 1)[: quotas[label]]
            bids[:, label] += behind[won].max()
            y[won], best = label, np.maximum(best, bids[:, label])
    _settle(y, best[:, None] - bids, quotas)
    return y


def _settle(y: Ints, behind: Floats, quotas: Ints) -> None:
    """Give each class that is still short the nearest rows of those that have too many."""
    surplus = np.bincount(y, minlength=len(quotas)) - quotas
    for label in np.flatnonzero(surplus < 0):
        offered = np.flatnonzero(surplus[y] > 0)
        for row in offered[behind[offered, label].argsort()]:
            if surplus[y[row]] > 0:
                surplus[y[row]] -= 1
                surplus[label] += 1
                y[row] = label
                if surplus[label] == 0:
                    break
