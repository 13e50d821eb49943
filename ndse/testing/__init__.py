"""Checks that a plugin keeps the contracts on which ndse relies.

They need no test framework. Each raises AssertionError, naming the contract that is broken.

>>> from ndse.testing import check_optimizer
>>> check_optimizer("random")
"""

from ndse.testing.measurement import check_extractor, check_fitness
from ndse.testing.search import check_method, check_optimizer

__all__ = ["check_extractor", "check_fitness", "check_method", "check_optimizer"]
