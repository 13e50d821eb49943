"""ndse's own operators. Each module declares what its operators move and read."""

from ndse.methods.guided.operators import (
    cells,
    complexity,
    cuts,
    general,
    landmarks,
    regression,
    reshaping,
    tree_edits,
    warps,
)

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
