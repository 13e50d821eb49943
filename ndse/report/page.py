"""Filling a report's template. Each one extends `page.html` and may use the macros of `parts.html`."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

import ndse
from ndse.report import text


def render(template: str, **values: Any) -> str:
    """The page that a file in ``templates/`` makes of `values`. All but `Markup` is escaped."""
    return _environment().get_template(template).render(version=ndse.__version__, **values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("ndse.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: value if isinstance(value, Markup) else text.printable(value),
    )
    for formatter in (text.number, text.signed, text.percent, text.wanted, text.counted, text.size, text.facts):
        environment.filters[formatter.__name__] = formatter
    return environment
