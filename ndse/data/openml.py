"""Datasets from OpenML."""

from typing import Any

from ndse.core.errors import InputError, NdseError


class NotOnOpenML(InputError):
    """OpenML answered that it has no such dataset."""


class Unreachable(NdseError):
    """OpenML is switched off, or gave no usable answer."""


def fetch(spec: str) -> Any:
    raise Unreachable("OpenML is switched off.")


def suite_ids(spec: str) -> list[int]:
    raise Unreachable("OpenML is switched off.")
