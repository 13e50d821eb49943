"""Text files, gzipped or not, in the encodings that editors and spreadsheets save."""

import gzip
import io
import logging
import math
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from ndse.core.errors import InputError
from ndse.io.limits import MAX_LINE_BYTES, MAX_ROWS, check_bytes

logger = logging.getLogger(__name__)

_USUAL = ["utf_8", "cp1252", "latin_1"]
_ENCODINGS = [*_USUAL, "utf_16", "utf_16_le", "utf_16_be", "utf_32"]


@dataclass(frozen=True)
class TextFile:
    """A file's text as UTF-8, and what messages call it."""

    content: bytes
    source: str

    @property
    def lines(self) -> int:
        return _line_ends(self.content)

    def open(self) -> IO[str]:
        """The text, with every kind of line end as a newline."""
        return io.TextIOWrapper(io.BytesIO(self.content), "utf-8")

    def head(self) -> list[str]:
        """The first lines, enough to tell the layout by."""
        text = self.open()
        return text.readlines(200_000) + [line for _ in range(5) if (line := text.readline())]


def read_text(path: Path, source: str) -> TextFile:
    """Unpack and decode a file that is within the limits."""
    # Tables are no prose. Odd characters rule nothing out, and "€5" must not lose to its garbled reading.
    matches = from_bytes(_unpacked(path, source), cp_isolation=_ENCODINGS, threshold=math.inf)
    ranked = sorted(matches, key=lambda match: [name not in match.could_be_from_charset for name in _USUAL])
    match = next((match for match in ranked if "\0" not in str(match)), None)
    # Stray zero bytes can pass for UTF-16, but then the line ends are lost.
    if match is None or (b"\0" in match.raw and len(str(match).splitlines()) < 2):
        raise InputError(
            f"{source} is a binary file, or damaged text with zero bytes. Save it as CSV, ARFF, Parquet or xlsx."
        )
    if not (text := str(match)) or text.isspace():
        raise InputError(f"{source} is empty. Give a table with one row for each instance.")
    if not match.encoding.startswith("utf"):
        logger.info("%s is not UTF-8, so it is read as Western European text (%s).", source, match.encoding)
    return TextFile(text.encode(), source)


def _unpacked(path: Path, source: str) -> bytes:
    """A first pass holds little of the file, so that a gzip bomb does no harm."""
    size = lines = 0
    try:
        with path.open("rb") as packed:
            file = gzip.GzipFile(fileobj=packed) if packed.peek(2).startswith(b"\x1f\x8b") else packed
            while block := file.read(MAX_LINE_BYTES):
                size, lines = size + len(block), lines + (ends := _line_ends(block))
                check_bytes(source, size)
                if len(block) == MAX_LINE_BYTES and not ends:
                    raise InputError(
                        f"{source} has a line longer than the limit of {MAX_LINE_BYTES:,} bytes. "
                        "Give a table with one row on each line."
                    )
                if lines > 1.01 * MAX_ROWS:
                    raise InputError(f"{source} has more than the limit of {MAX_ROWS:,} rows. Use a sample of them.")
            file.seek(0)
            return file.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{source} is a damaged gzip file ({error}). Copy or compress it again.") from error


def _line_ends(content: bytes) -> int:
    return content.count(b"\n") or content.count(b"\r")
