"""ndse's own operators. Each module declares what its operators move and read."""

from ndse.guided.operator import Operator
from ndse.guided.operators import cells, complexity, cuts, general, landmarks, regression, reshaping, tree_edits, warps

OPERATORS = (
    *warps.OPERATORS,
    *reshaping.OPERATORS,
    *cells.OPERATORS,
    *tree_edits.OPERATORS,
    *cuts.OPERATORS,
    *complexity.OPERATORS,
    *landmarks.OPERATORS,
    *regression.OPERATORS,
    *general.OPERATORS,
)


def pymfe_operators() -> tuple[Operator, ...]:
    """Those for pymfe's other default measures. They take a while to import, which a search on `core` is spared."""
    from ndse.guided.operators import accuracies, dependence, extremes, units

    return (*units.OPERATORS, *extremes.OPERATORS, *dependence.OPERATORS, *accuracies.OPERATORS)
