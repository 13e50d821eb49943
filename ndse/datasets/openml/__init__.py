"""Datasets and suites from OpenML. This package holds all of ndse's network code."""

from ndse.datasets.openml.connection import NotOnOpenML, Unreachable
from ndse.datasets.openml.loader import fetch, suite_ids

__all__ = ["NotOnOpenML", "Unreachable", "fetch", "suite_ids"]
