"""Guided NDSE: evolution over whole datasets, with operators that read the residuals."""

from ndse.methods.guided.method import Guided

__all__ = ["Guided"]
