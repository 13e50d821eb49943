"""Three models of a real label, by lines, waves and trees, and their blend."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metafeatures.kernels.learners import linear, trees
from metafeatures.kernels.learners.scores import standardised
from ndse.core.dataset import Column, Flags, Floats, Ints
from ndse.models.fitting.chain import readings_of
from ndse.models.fitting.trees import with_leaves
from ndse.models.inputs import GAP, ONE, VALUE, Cells, Inputs
from ndse.models.label import Label, waves
from ndse.models.trees import Trees

_MOST_INPUTS = 200
_HELD_OUT = 0.2
_PENALTIES = (0.1, 1.0, 10.0)
_WAVES, _BATCH, _STEPS, _STEPS_A_CHECK, _STEP_SIZE, _DECAY = 48, 128, 1200, 20, 0.01, 0.1
_MOST_TREES, _TREE_DEPTH, _SHRINKAGE = 250, 6, 0.15
_PATIENCE, _LEAST_LEAF = 12, 8


@dataclass(frozen=True)
class _Loss:
    """Cross-entropy of class indicators, or with one output squared error. Arrays are (outputs, rows)."""

    targets: Floats
    held_out: Flags

    @property
    def is_squared(self) -> bool:
        return len(self.targets) == 1

    def predicted(self, outputs: Floats) -> Floats:
        return outputs if self.is_squared else linear.softmax(outputs)

    def on_held_out(self, outputs: Floats) -> float:
        predicted, targets = self.predicted(outputs[:, self.held_out]), self.targets[:, self.held_out]
        if self.is_squared:
            return float(np.square(predicted - targets).mean())
        return float(-np.log((predicted * targets).sum(axis=0) + 1e-3).mean() + 2e-3)


def fit_label(
    cells: Cells, columns: Sequence[Column], y: Ints | Floats, classes: int, least: int, rng: np.random.Generator
) -> Label:
    """`classes` is 0 for regression. Terms that predict held-out rows better get more weight.

    No leaf has fewer than `least` rows, and nothing is learnt of a class that has.
    """
    y = _with_rare_classes_scattered(y, least, rng) if classes else y
    targets = 1.0 * (y == np.arange(classes)[:, None]) if classes else standardised(y.astype(np.float64))[None]
    loss = _Loss(targets, rng.permutation(len(y)) < max(_HELD_OUT * len(y), 1))
    inputs = _inputs(cells, columns, targets)
    read = inputs.read(cells)
    lines, lines_loss = _fit_lines(read, loss)
    frequencies, phases, amplitudes, waves_loss = _fit_waves(read, loss, rng)
    count, trees_loss = _count_trees(read, loss, least, rng)
    boosted = Trees.joined([tree for tree, _ in _boost(read, loss, np.ones(len(y)), count, least, rng)])
    losses = np.array([lines_loss, waves_loss, trees_loss]) + 1e-3
    shares = (losses.min() / losses) ** 2
    shares /= shares.sum()
    members = cells.groups == np.arange(cells.groups.max() + 1)[:, None]
    groups = members @ targets.T / members.sum(axis=1, keepdims=True)
    return Label(
        inputs,
        shares[0] * lines,
        frequencies,
        phases,
        shares[1] * amplitudes,
        replace(boosted, leaves=shares[2] * boosted.leaves),
        groups * (1.0 if classes else 0.1),
        1.0 if classes else float(losses.min() ** 0.5),
    )


def _with_rare_classes_scattered(y: Any, least: int, rng: np.random.Generator) -> Ints:
    """Their rows trade places with random ones of the largest class."""
    sizes, y = np.bincount(y), y.copy()
    rare, largest = np.flatnonzero(sizes[y] < least), np.flatnonzero(y == sizes.argmax())
    others = rng.permutation(largest)[: len(rare)]
    y[rare[: len(others)]], y[others] = y[others], y[rare[: len(others)]]
    return np.asarray(y)


def _inputs(cells: Cells, columns: Sequence[Column], targets: Floats) -> Inputs:
    """The readings that go most with the label, and last a constant."""
    pairs = [pair for index, column in enumerate(columns) for pair in readings_of(index, column, cells, VALUE)]
    pairs += [(index, GAP) for index in np.flatnonzero(cells.gaps.any(axis=1)).tolist()]
    inputs = Inputs.of([*pairs, (0, ONE)])
    for at in np.flatnonzero(inputs.readings == VALUE):
        known = cells.values[inputs.columns[at], ~cells.gaps[inputs.columns[at]]]
        if largest := np.abs(known).max(initial=0):
            unit = known / largest
            inputs.centres[at], inputs.spreads[at] = largest * unit.mean(), largest * (unit.std() or 1)
    read = inputs.read(cells)
    relevance = np.square(read @ (targets - targets.mean(axis=1, keepdims=True)).T).sum(axis=1)
    relevance /= read.var(axis=1) + 1e-9
    relevance[-1] = np.inf
    return inputs.take(np.sort(np.argsort(-relevance, kind="stable")[:_MOST_INPUTS]))


def _fit_lines(read: Floats, loss: _Loss) -> tuple[Floats, float]:
    inputs, subsets = read[:-1], np.array([~loss.held_out, np.ones_like(loss.held_out)], np.float64)
    fits = [
        linear.ridge(inputs, loss.targets[0], subsets, penalty)
        if loss.is_squared
        else linear.logistic(inputs, loss.targets, subsets, penalty, steps=60)
        for penalty in _PENALTIES
    ]
    losses = [loss.on_held_out(fit[0] @ read) for fit in fits]
    return np.ascontiguousarray(fits[np.argmin(losses)][1].T), min(losses)


def _fit_waves(read: Floats, loss: _Loss, rng: np.random.Generator) -> tuple[Floats, Floats, Floats, float]:
    """A network with one layer of cosines, trained by Adam until the held-out loss stops falling."""
    seen, phases = np.flatnonzero(~loss.held_out), rng.uniform(0, 2 * np.pi, _WAVES)
    weights = np.zeros((len(read) + len(loss.targets), _WAVES))
    frequencies, amplitudes = weights[: len(read)], weights[len(read) :]
    frequencies[:] = rng.normal(0, 1 / np.sqrt(1 + read.var(axis=1).sum()), frequencies.shape)
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    losses, best = [], weights.copy()
    for step in range(1, _STEPS + 1):
        batch = rng.choice(seen, _BATCH)
        angles = (frequencies.T @ read[:, batch] + phases[:, None]).astype(np.float32)
        errors = loss.predicted(amplitudes @ np.cos(angles)) - loss.targets[:, batch]
        gradient = np.vstack([read[:, batch] @ (amplitudes.T @ errors * -np.sin(angles)).T, errors @ np.cos(angles).T])
        mean += 0.1 * (gradient - mean)
        square += max(0.01, 1 / step) * (gradient**2 - square)
        weights -= _STEP_SIZE * (1.05 - step / _STEPS) * (mean / (np.sqrt(square) + 1e-3) + _DECAY * weights)
        if step % _STEPS_A_CHECK == 0:
            losses.append(loss.on_held_out(amplitudes @ waves(read, frequencies, phases).T))
            if losses[-1] == min(losses):
                best = weights.copy()
            elif len(losses) - np.argmin(losses) > _PATIENCE:
                break
    return best[: len(read)], phases, np.ascontiguousarray(best[len(read) :].T), min(losses)


def _count_trees(read: Floats, loss: _Loss, least: int, rng: np.random.Generator) -> tuple[int, float]:
    """How many trees predict the held-out rows best, and their loss."""
    losses = []
    for _, outputs in _boost(read, loss, np.where(loss.held_out, 0.0, 1.0), _MOST_TREES, least, rng):
        losses.append(loss.on_held_out(outputs))
        if len(losses) - np.argmin(losses) > _PATIENCE:
            break
    return max(int(np.argmin(losses)) + 1, _PATIENCE), min(losses)


def _boost(
    read: Floats, loss: _Loss, weights: Floats, count: int, least: int, rng: np.random.Generator
) -> Iterator[tuple[Trees, Floats]]:
    """Each new tree, and the outputs so far. A tree is grown for one class, and takes a Newton step for all."""
    bins, thresholds = trees.binned(read)
    rows, slots = np.arange(len(weights)), np.zeros(len(weights), np.int64)
    start = np.zeros(1) if loss.is_squared else np.log(loss.targets.mean(axis=1))
    outputs = np.zeros_like(loss.targets) + start[:, None]
    growth = trees.Growth(1, len(read) // 2 + 1, _TREE_DEPTH, float(max(least, _LEAST_LEAF)), 1.0)
    for number in range(count):
        predicted = loss.predicted(outputs)
        errors = (loss.targets - predicted) * weights
        curvatures = weights * (np.ones_like(predicted) if loss.is_squared else 2 * predicted * (1 - predicted) + 1e-6)
        misses = np.square(errors).sum(axis=1) + 1e-12
        output = rng.choice(len(misses), p=misses / misses.sum())
        tree = trees.grow(bins, slots, errors[output], weights, growth, number)
        leaves = trees.leaves_of(tree, bins, rows)
        totals = np.array([np.bincount(leaves, one, len(tree.splits)) for one in (*errors, *curvatures)])
        steps = _SHRINKAGE * totals[: len(errors)] / (totals[len(errors) :] + growth.penalty)
        outputs = outputs + steps[:, leaves]
        yield with_leaves(tree, thresholds, steps.T + start * (number == 0)), outputs
