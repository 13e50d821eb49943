"""Datasets and suites from OpenML. This package holds all of ndse's network code."""

from ndse.data.openml.connection import NotOnOpenML, Unreachable
from ndse.data.openml.loader import fetch, suite_ids

__all__ = ["NotOnOpenML", "Unreachable", "fetch", "suite_ids"]
