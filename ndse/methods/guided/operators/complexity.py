"""Operators for the `complexity` set."""

from ndse.methods.guided.operator import Operator

OPERATORS: tuple[Operator, ...] = ()
