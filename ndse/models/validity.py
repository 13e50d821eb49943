"""Whether a model's parts fit together. Kernels check no bounds, so a model from a file is checked first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ndse.core.dataset import Floats, Schema
from ndse.models.balance import MOST_TRIES, Balance, balanceable
from ndse.models.chain import RESIDUAL_QUANTILES, Conditional
from ndse.models.copula import Copula
from ndse.models.inputs import GROUP, ONE, Inputs
from ndse.models.model import Model
from ndse.models.rules import Rules
from ndse.models.trees import LEAF, Trees
from ndse.tables.form import Form
from ndse.tables.rules import Exclusion
from ndse.tables.rules.evidence import LABEL


def check_model(model: Model) -> None:
    """Raise a ValueError that names the first part that is wrong."""
    columns = len(model.schema.columns) + (0 if model.rules is None else model.rules.hidden)
    groups, classes = len(model.group_shares), len(model.schema.classes)
    _require(model.rows > 0 and columns > 0 and 0 <= model.spare <= 1, "size")
    _require(_are_shares(model.group_shares, groups), "group shares")
    _require(_are_shares(model.class_shares, classes) if classes else model.class_shares.size == 0, "class shares")
    _require(model.gap_shares.shape == (columns,) and _within(model.gap_shares, 0, 1), "gap shares")
    _check_marginals(model)
    _check_copula(model.copula, columns, groups)
    _check_label(model, columns, groups, max(classes, 1))
    for link in model.gap_chain:
        _require(len(link.outcomes) == 2, "chain of gaps")
    for link in (*model.gap_chain, *model.chain):
        _check_conditional(link, columns, groups)
    if model.balance is not None:
        _check_balance(model.balance)
    if model.rules is not None:
        _check_rules(model.rules, columns, classes)
    if isinstance(form := model.schema.form, Form):
        _check_form(form, model.schema)


def _check_rules(rules: Rules, columns: int, classes: int) -> None:
    _require(rules.hidden >= 0 and rules.stages and rules.stages[-1].column == LABEL, "rules")
    _require(all(0 <= at < columns for shared in rules.shared_gaps for at in shared), "rules")
    for stage in rules.stages:
        least = LABEL if stage.column == LABEL else 0
        for rule in (*stage.derivations, *stage.checks):
            _require(all(least <= at < columns for at in rule.columns), "rules")
            _require(not isinstance(rule, Exclusion) or (rule.classes.size and rule.classes.max() < classes), "rules")


def _check_form(form: Form, schema: Schema) -> None:
    levels = [column.levels for column in schema.columns] + [schema.classes or None] * form.has_label
    _require(len(form.fields) == len(levels), "form")
    for field, its_levels in zip(form.fields, levels, strict=True):
        _require(len(getattr(field.kind, "words", ())) == len(its_levels or ()), "form")


def _check_balance(balance: Balance) -> None:
    target = balance.target
    _require(1 <= balance.tries <= MOST_TRIES and len(balanceable(target.names)) == len(target.names) > 0, "balance")
    for part in (target.low, target.high, target.sigmas, target.weights):
        _require(part.shape == (len(target.names),), "balance")


def _check_marginals(model: Model) -> None:
    marginals, count = model.marginals, len(model.gap_shares) + (model.task == "regression")
    starts = marginals.starts
    _require(starts.shape == (count + 1,) and starts[0] == 0 and np.diff(starts).min() >= 2, "marginals")
    _require(marginals.scores.shape == marginals.values.shape == (starts[-1],), "marginals")
    _require(marginals.decimals.shape == (count,) and _within(marginals.decimals, 0, np.inf), "marginals")
    if marginals.strides is not None:
        _require(marginals.strides.shape == (count, 2) and _within(marginals.strides[:, 0], 1, np.inf), "marginals")
    for index, column in enumerate(model.schema.columns):
        if column.levels is not None:
            _require(_within(marginals.knots(index)[1], 0, len(column.levels) - 1), f"column {column.name!r}")


def _check_copula(copula: Copula, columns: int, groups: int) -> None:
    _require(copula.means.shape == copula.noise.shape == (columns, groups), "copula")
    _require(copula.loadings.shape[:-1] == (columns,), "copula")
    has_factors = copula.loadings.size > 0
    if (bends := copula.bends) is not None:
        _require(has_factors and (bends.arcs.shape, bends.angles.shape) == ((columns, 2), (groups,)), "copula")
    if copula.cycles is not None:
        _require(has_factors and copula.cycles.shape == (columns,), "copula")
    if copula.repeated is not None:
        _require(copula.repeated.ndim == 1 and _within(copula.repeated, 0, columns - 1), "copula")


def _check_label(model: Model, columns: int, groups: int, outputs: int) -> None:
    label = model.label
    inputs, waves = len(label.inputs), len(label.phases)
    _check_inputs(label.inputs, columns)
    _check_trees(label.trees, inputs, outputs)
    shapes = label.lines.shape, label.frequencies.shape, label.phases.shape, label.amplitudes.shape, label.groups.shape
    _require(shapes == ((inputs, outputs), (inputs, waves), (waves,), (waves, outputs), (groups, outputs)), "label")


def _check_conditional(link: Conditional, columns: int, groups: int) -> None:
    _require(0 <= link.column < columns and link.outcomes.ndim == 1, "chain")
    _require(link.lines.shape[:-1] == (groups,) and 1 <= link.lines.shape[1] <= len(link.inputs) + 1, "chain")
    _check_inputs(link.inputs, columns)
    _check_trees(link.tree, len(link.inputs) + 1, len(link.outcomes) or len(RESIDUAL_QUANTILES) + 1)


def _check_inputs(inputs: Inputs, columns: int) -> None:
    arrays = inputs.columns, inputs.readings, inputs.centres, inputs.spreads
    _require(all(array.shape == (len(inputs),) for array in arrays), "inputs")
    _require(_within(inputs.columns[inputs.readings != GROUP], 0, columns - 1), "inputs")
    _require(_within(inputs.readings, ONE, np.inf) and (inputs.spreads > 0).all(), "inputs")


def _check_trees(trees: Trees, inputs: int, outputs: int) -> None:
    """Children come after their parents, so every walk ends."""
    nodes = len(trees.splits)
    _require(trees.splits.shape == trees.thresholds.shape == trees.children.shape == (nodes,), "trees")
    _require(trees.roots.ndim == 1 and trees.leaves.shape[1:] == (outputs,), "trees")
    _require(_within(trees.roots, 0, nodes - 1) and _within(trees.splits, LEAF, inputs - 1), "trees")
    inner = np.flatnonzero(trees.splits != LEAF)
    _require(_within(trees.children[inner], inner + 1, nodes - 2), "trees")
    _require(_within(np.delete(trees.children, inner), 0, len(trees.leaves) - 1), "trees")


def _are_shares(shares: Floats, count: int) -> bool:
    return shares.shape == (count,) and _within(shares, 0, 1) and shares.sum() > 0


def _within(values: NDArray[Any], low: Any, high: float) -> bool:
    return bool(((low <= values) & (values <= high)).all())


def _require(holds: Any, part: str) -> None:
    if not holds:
        raise ValueError(f"something is wrong with its {part}")
