"""Models drawn from nothing."""

import numpy as np

from ndse.core.dataset import Column, Floats, Schema
from ndse.core.shape import Shape
from ndse.models.copula import Copula
from ndse.models.inputs import Inputs
from ndse.models.label import Label
from ndse.models.marginals import Knots, Marginals, point_masses
from ndse.models.model import Model
from ndse.models.trees import Trees

_GRID = np.linspace(-3.5, 3.5, 29)
_WAVES, _TREES, _TREE_DEPTH = 6, 4, 2


def draw_model(shape: Shape, rng: np.random.Generator) -> Model:
    """A random model of tables of this shape."""
    is_regression = shape.task == "regression"
    drawn = [_column(f"x{number}", kind, rng) for number, kind in enumerate(_kinds(shape.columns, rng), 1)]
    columns, knots = tuple(column for column, _ in drawn), [knots for _, knots in drawn]
    if is_regression:
        knots.append(_skewed(rng))
    groups = int(rng.integers(1, 5))
    importance = rng.permutation(np.arange(1.0, shape.columns + 1) ** -rng.uniform(0.3, 2))
    return Model(
        Schema(columns, "target", ()) if is_regression else Schema(columns, "class", tuple(range(shape.classes))),
        shape.rows,
        rng.dirichlet(np.full(groups, 3.0)),
        (rng.random() < 0.2) * (rng.random(shape.columns) < 0.4) * rng.beta(1, 12, shape.columns),
        Marginals.of(knots, [0 if column.kind != "continuous" else 3 for column in columns] + [3] * is_regression),
        _copula(shape.columns, groups, rng),
        _label(importance / np.linalg.norm(importance), groups, shape.classes, rng),
        np.zeros(0) if is_regression else np.array(shape.class_counts) / shape.rows,
    )


def _kinds(columns: int, rng: np.random.Generator) -> list[str]:
    return rng.choice(["continuous", "whole", "nominal"], columns, p=rng.dirichlet([0.8, 0.4, 0.4])).tolist()


def _column(name: str, kind: str, rng: np.random.Generator) -> tuple[Column, Knots]:
    if kind == "nominal":
        count = 1 + int(rng.geometric(0.5))
        levels = tuple(f"v{code:02}" for code in range(count))
        return Column(name, levels), point_masses(rng.permutation(count), 0.1 + rng.exponential(size=count))
    scores, values = _skewed(rng)
    if kind == "whole":
        return Column(name, whole=True), (scores, (values - values[0]) * 10 ** rng.random())
    return Column(name), (scores, values)


def _skewed(rng: np.random.Generator) -> Knots:
    skew = rng.normal(0.2, 0.35)
    return _GRID, np.expm1(skew * _GRID) / skew


def _copula(columns: int, groups: int, rng: np.random.Generator) -> Copula:
    return Copula(
        rng.normal(0, rng.uniform(0, 1), (columns, groups)),
        rng.normal(0, rng.uniform(0, 1), (columns, rng.integers(1, 4))),
        np.exp(rng.normal(0, 0.2, (columns, groups))),
    )


def _label(importance: Floats, groups: int, outputs: int, rng: np.random.Generator) -> Label:
    """`importance` has length 1, so each term has about the variance that is drawn for it."""
    lines, waves, trees, grouping = np.sqrt(rng.dirichlet([1, 0.5, 0.5, 0.3]))
    tests = _TREES, 2**_TREE_DEPTH - 1
    return Label(
        Inputs.scores(np.arange(len(importance))),
        lines * importance[:, None] * rng.standard_normal((len(importance), outputs)),
        1.5 * importance[:, None] * rng.standard_normal((len(importance), _WAVES)),
        rng.uniform(0, 2 * np.pi, _WAVES),
        rng.normal(0, waves * (2 / _WAVES) ** 0.5, (_WAVES, outputs)),
        Trees.complete(
            rng.choice(len(importance), tests, p=importance**2),
            rng.normal(0, 0.7, tests),
            rng.normal(0, trees / _TREES**0.5, (_TREES, 2**_TREE_DEPTH, outputs)),
        ),
        rng.normal(0, grouping, (groups, outputs)),
        float(np.exp(rng.uniform(-3, 0.3))),
    )
