"""Datasets and suites from OpenML. This package holds all of ndse's network code."""

from ndse.datasets.openml.connection import NotOnOpenML, Unreachable
from ndse.datasets.openml.loader import fetch
from ndse.datasets.openml.tasks import find_task, suite_members

__all__ = ["NotOnOpenML", "Unreachable", "fetch", "find_task", "suite_members"]
