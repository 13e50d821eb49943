"""Fitting a model to real rows."""

from ndse.models.fitting.table import fit_model

__all__ = ["fit_model"]
