"""Operators for the `complexity` set. They import none of its kernels, and read what its measurement found."""

from ndse.guided.operators.complexity import columns, ends, rows, separation

OPERATORS = (*ends.OPERATORS, *separation.OPERATORS, *rows.OPERATORS, *columns.OPERATORS)
