"""Trying again where a failure may pass by itself."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def retrying(action: Callable[[], T], transient: type[Exception], pauses: Iterable[float]) -> T:
    """The action's result. While it raises `transient`, it runs again after each of the pauses, in seconds."""
    for pause in pauses:
        try:
            return action()
        except transient:
            time.sleep(pause)
    return action()
