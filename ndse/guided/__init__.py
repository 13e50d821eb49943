"""Guided NDSE: evolution over whole datasets, with operators that read the residuals."""

from ndse.guided.method import Guided

__all__ = ["Guided"]
