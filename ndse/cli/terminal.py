"""All that commands print: results to stdout, the rest to stderr. No text is ever read as markup."""

import logging
import re
import shlex
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ndse.report.text import printable

INTERRUPTED = 130

_LOGGERS = [logging.getLogger(name) for name in ("ndse", "metafeatures")]
# A file or a pipe has no edge to wrap at.
_UNLIMITED_WIDTH = 10_000
_KEYWORD = re.compile(r"`([a-z_]+)=([^`]*)`")
_OTHER_FLAGS = {"source": "from", "weights": "weight", "kinds": "kind", "rules": "rule", "tries": "try"}
_NEGATIONS = {"`label=False`": "--no-label", "`find_rules=False`": "--no-rules"}


@cache
def console(stream: TextIO) -> Console:
    """The one console of a stream, through which notices print above a progress bar and not across it."""
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(errors="backslashreplace")
    width = None if stream.isatty() else _UNLIMITED_WIDTH
    return Console(file=stream, width=width, markup=False, emoji=False, highlight=False)


def show(line: str = "", *, style: str = "") -> None:
    """Print one line of a result."""
    console(sys.stdout).print(Text(printable(line), style), soft_wrap=True)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, numeric: Collection[str] = ()) -> None:
    """Print a table of results. The columns named in `numeric` align to the right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, border_style="dim")
    for heading in headings:
        justify = "right" if heading in numeric else "left"
        table.add_column(Text(printable(heading)), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    with console(sys.stdout).capture() as drawn:
        console(sys.stdout).print(table)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()), flush=True)


def as_flags(message: str) -> str:
    """A message of the library, with the keywords that it names as flags.

    >>> as_flags('Give `max_rows=`, `force=True` or `method="table"`.')
    'Give --max-rows, --force or --method table.'
    """

    def flag(found: re.Match[str]) -> str:
        if found[0] in _NEGATIONS:
            return _NEGATIONS[found[0]]
        name, value = _OTHER_FLAGS.get(found[1], found[1]).replace("_", "-"), found[2].strip("\"'")
        return f"--{name}" if value in ("", "True") else f"--{name} {shlex.quote(value)}"

    return _KEYWORD.sub(flag, message)


def fail(message: str) -> None:
    """Print an error."""
    tell(message, label="Error", style="bold red")


def tell(message: str, *, label: str = "", style: str = "") -> None:
    """Print a notice or an error, on one line."""
    line = Text.assemble((f"{label}: " if label else "", style), printable(as_flags(message)))
    console(sys.stderr).print(line, soft_wrap=True)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        label = "Warning" if record.levelno >= logging.WARNING else ""
        tell(record.getMessage(), label=label, style="yellow")


@contextmanager
def notices() -> Iterator[None]:
    """Print the library's log records while a command runs."""
    handler = _Notices()
    earlier = [(logger, logger.level, logger.propagate) for logger in _LOGGERS]
    for logger in _LOGGERS:
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        # A dependency may give the root logger a handler, which would print each notice again.
        logger.propagate = False
    try:
        yield
    finally:
        for logger, level, propagate in earlier:
            logger.removeHandler(handler)
            logger.setLevel(level)
            logger.propagate = propagate


def hush(quiet: bool) -> bool:
    """The callback of --quiet, which leaves only warnings and errors on stderr."""
    if quiet:
        for logger in _LOGGERS:
            logger.setLevel(logging.WARNING)
    return quiet
