"""Text files, gzipped or not, in the encodings that editors and spreadsheets save."""

import gzip
import io
import logging
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import chardet

from ndse.core.errors import InputError
from ndse.io.limits import MAX_LINE_BYTES, MAX_ROWS, check_bytes
from ndse.io.raw import listing

logger = logging.getLogger(__name__)

# One code page only. A table has too few words to tell them apart by: "£5" passes for Polish, and "España" for Czech.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "latin-1")
_WORD_BEYOND_ASCII = re.compile(r"(?a:\w){0,20}[^\x00-\x7f][^\x00-@]{0,20}")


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
    content = _unpacked(path, source)
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, prefer_superset=True, max_bytes=len(content) + 1)[
        "encoding"
    ]
    try:
        text = content.decode(encoding) if encoding else None
    except UnicodeError:
        text = None
    if text is None or "\0" in text:
        raise InputError(
            f"{source} is a binary file, or damaged text with zero bytes. Save it as CSV, ARFF, Parquet or xlsx."
        )
    if not text or text.isspace():
        raise InputError(f"{source} is empty. Give a table with one row for each instance.")
    if not text.isascii() and not str(encoding).lower().startswith("utf"):
        _warn_of_code_page(text, source)
    return TextFile(text.encode(), source)


def _warn_of_code_page(text: str, source: str) -> None:
    """Only a reader of the language can tell whether the words came out right, so show some."""
    start = max(0, len(re.split(r"[^\x00-\x7f]", text, maxsplit=1)[0]) - 20)
    logger.warning(
        "%s is not UTF-8, so it is read as Windows-1252, which gives %s. If these words are garbled, the file has "
        "another encoding, such as Windows-1250 or Windows-1251. Save it as UTF-8.",
        source,
        listing(dict.fromkeys(_WORD_BEYOND_ASCII.findall(text, start, start + 100_000)), 5),
    )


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
