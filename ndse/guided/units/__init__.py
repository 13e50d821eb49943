"""Columns in their own units and kinds, for targets that state means, extremes, variances or nominal columns."""
