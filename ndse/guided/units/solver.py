"""Choosing each column's shape, minimum and sd so that the summed tallies meet a goal, by simulated annealing."""

from typing import NamedTuple

import numpy as np

from metafeatures.jit import kernel, lean_kernel
from ndse.core.dataset import Floats, Ints
from ndse.guided.units.tallies import GEOMETRIC, HARMONIC, MEAN, OFFSETS, SPREADS, VARIANCE

AVERAGE, SD, TOTAL = range(3)
STEPS_A_VISIT = 25
# Trees read float32, and must still tell a column's values apart.
LEAST_SD, MOST_SD, FARTHEST = 1e-4, 1e15, 1e4
# A column this much narrower than the usual one, or than 1, adds nothing to any feature, so it need shrink no more.
_NEGLIGIBLE = 0.02
_COOLING = 1e-3


class Aim(NamedTuple):
    """For each feature, its trait, its summary, the ends of its wanted range, and the cost of missing them by 1."""

    trait: Ints
    summary: Ints
    low: Floats
    high: Floats
    stiffness: Floats
    is_positive: bool
    usual_sd: float


class Shapes(NamedTuple):
    """What is known of each shape on offer. A `penalty` decides between those that meet the goal equally."""

    tallies: Floats
    ratios: Floats
    penalty: Floats


class Layout(NamedTuple):
    """Each column's shape, and the range of shapes that it may take. The numeric ones come first, and have units."""

    shape: Ints
    first: Ints
    choices: Ints
    minimum: Floats
    sd: Floats


@kernel
def anneal(aim: Aim, shapes: Shapes, layout: Layout, visits: Ints, draws: Floats, heat: float, taste: float) -> None:
    """Vary the columns in `visits`, in place. `draws` is (visits, steps, 4), and `taste` weighs the penalties."""
    own, others = np.empty((len(layout.shape), *shapes.tallies.shape[1:])), np.empty(shapes.tallies.shape[1:])
    for column in range(len(own)):
        _tally(shapes, layout, column, own[column])
    for visit in range(len(visits)):
        column, temperature = visits[visit], heat * _COOLING ** (visit / len(visits))
        _add_up(own, column, others)
        cost = _miss(aim, others, own[column]) + taste * _dislike(aim, shapes, layout, column)
        for draw in draws[visit]:
            before = _state(layout, column)
            _vary(aim, shapes, layout, column, draw)
            _tally(shapes, layout, column, own[column])
            offered = _miss(aim, others, own[column]) + taste * _dislike(aim, shapes, layout, column)
            if offered < cost - temperature * np.log(1 - draw[3]):
                cost = offered
            else:
                _restore(layout, column, before)
        _tally(shapes, layout, column, own[column])


@kernel
def features_of(aim: Aim, shapes: Shapes, layout: Layout) -> Floats:
    """The features as the tallies have them."""
    own, others = np.empty((len(layout.shape), *shapes.tallies.shape[1:])), np.empty(shapes.tallies.shape[1:])
    for column in range(len(own)):
        _tally(shapes, layout, column, own[column])
    _add_up(own, 0, others)
    features = np.empty(len(aim.trait))
    for index in range(len(features)):
        features[index] = _feature(aim.trait[index], aim.summary[index], others, own[0])
    return features


@lean_kernel
def _state(layout: Layout, column: int) -> tuple[int, float, float]:
    if column < len(layout.sd):
        return layout.shape[column], layout.minimum[column], layout.sd[column]
    return layout.shape[column], 0.0, 1.0


@lean_kernel
def _restore(layout: Layout, column: int, state: tuple[int, float, float]) -> None:
    layout.shape[column] = state[0]
    if column < len(layout.sd):
        layout.minimum[column], layout.sd[column] = state[1], state[2]


@lean_kernel
def _vary(aim: Aim, shapes: Shapes, layout: Layout, column: int, draw: Floats) -> None:
    """Give a column another shape or other units. Steps come in all sizes."""
    shape, minimum, sd = _state(layout, column)
    move, size = int(10 * draw[0]), 10 ** (4 * draw[1] - 3.5) * (1 if draw[2] < 0.5 else -1)
    mean = minimum + sd * shapes.tallies[shape, 1, MEAN]
    if layout.choices[column] > 0 and (move < 4 or column >= len(layout.sd)):
        shape = layout.first[column] + int(draw[1] * layout.choices[column])
    elif move < 7:
        sd *= np.exp(size)
    if move % 3 == 0:
        minimum = mean - sd * shapes.tallies[shape, 1, MEAN]
    if move == 5:
        minimum *= np.exp(size)
    elif move >= 7:
        minimum = minimum * np.exp(size) if move == 7 else 0.0 if draw[0] > 0.97 else minimum + size * sd
    sd = min(max(sd, LEAST_SD, _NEGLIGIBLE * min(aim.usual_sd, 1.0), abs(minimum) / FARTHEST), MOST_SD)
    if minimum < sd * 10 ** OFFSETS[0] and (aim.is_positive or minimum > 0):
        minimum = 0.0
    _restore(layout, column, (shape, minimum, sd))


@lean_kernel
def _tally(shapes: Shapes, layout: Layout, column: int, tally: Floats) -> None:
    shape, minimum, sd = _state(layout, column)
    for power in range(3):
        for trait in range(tally.shape[1]):
            tally[power, trait] = shapes.tallies[shape, power, trait]
    if column >= len(layout.sd):
        return
    for trait in range(VARIANCE):
        tally[1, trait] = tally[1, trait] * sd + (minimum if trait < SPREADS else 0.0)
    tally[1, VARIANCE] = sd * sd
    if minimum > 0:
        place = min(max((np.log10(minimum / sd) - OFFSETS[0]) / (OFFSETS[1] - OFFSETS[0]), 0.0), len(OFFSETS) - 1.001)
        for which in range(2):
            below, above = shapes.ratios[shape, which, int(place)], shapes.ratios[shape, which, int(place) + 1]
            tally[1, GEOMETRIC + which] = tally[1, MEAN] * np.exp(below + (above - below) * (place - int(place)))
    for trait in range(HARMONIC + 1):
        tally[2, trait] = tally[1, trait] ** 2


@lean_kernel
def _add_up(tallies: Floats, but: int, total: Floats) -> None:
    for power in range(3):
        for trait in range(total.shape[1]):
            total[power, trait] = 0.0
            for column in range(len(tallies)):
                total[power, trait] += tallies[column, power, trait] if column != but else 0.0


@lean_kernel
def _feature(trait: int, summary: int, others: Floats, own: Floats) -> float:
    count, total = others[0, trait] + own[0, trait], others[1, trait] + own[1, trait]
    if summary == SD:
        return np.sqrt(max(others[2, trait] + own[2, trait] - total * total / count, 0.0) / max(count - 1, 1.0))
    return total if summary == TOTAL else total / count


@lean_kernel
def _miss(aim: Aim, others: Floats, own: Floats) -> float:
    cost = 0.0
    for index in range(len(aim.trait)):
        value = _feature(aim.trait[index], aim.summary[index], others, own)
        cost += aim.stiffness[index] * max(aim.low[index] - value, value - aim.high[index], 0.0) ** 2
    return cost


@lean_kernel
def _dislike(aim: Aim, shapes: Shapes, layout: Layout, column: int) -> float:
    """Where the goal leaves room, columns have about the usual sd, and lie near 0."""
    shape, minimum, sd = _state(layout, column)
    if column >= len(layout.sd):
        return shapes.penalty[shape]
    return shapes.penalty[shape] + np.log(sd / aim.usual_sd) ** 2 / 4 + np.log1p(abs(minimum) / sd) ** 2
