"""Text files, gzipped or not, in the encodings that editors and spreadsheets save."""

import codecs
import gzip
import io
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ndse.core.errors import InputError
from ndse.io.limits import MAX_ROWS, check_bytes

_BLOCK = 1 << 22
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL_BYTES = bytes([*range(9), *range(14, 26), *range(28, 32)])


@dataclass(frozen=True)
class TextFile:
    """A file that is known to be text of a bearable size. `lines` may count a few too many."""

    path: Path
    source: str
    encoding: str
    lines: int

    def open(self) -> IO[str]:
        """The text, with every kind of line end as a newline."""
        return io.TextIOWrapper(_open_bytes(self.path), self.encoding)

    def head(self) -> list[str]:
        """The first lines, enough to tell the layout by."""
        with self.open() as text:
            return text.readlines(200_000) + [line for _ in range(5) if (line := text.readline())]


def scan(path: Path, source: str) -> TextFile:
    """Find a file's encoding and length in one pass that holds little of it, so a gzip bomb does no harm."""
    try:
        with _open_bytes(path) as file:
            encodings = _encodings(file.read(4096), source)
        for encoding in encodings:
            try:
                return TextFile(path, source, encoding, _count_lines(path, source, encoding))
            except UnicodeError:
                continue
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{source} is a damaged gzip file ({error}). Copy or compress it again.") from error
    raise InputError(f"{source} is not valid {encodings[0].upper()} text. Save it again as UTF-8.")


def _open_bytes(path: Path) -> Any:
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if packed else path.open("rb")


def _encodings(start: bytes, source: str) -> tuple[str, ...]:
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return (encoding,)
    # UTF-16 without a mark shows as a zero in every other byte.
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) <= len(start) / 100:
        return ("utf-16-le" if odd > even else "utf-16-be",)
    if len(start.translate(None, _CONTROL_BYTES)) < 0.98 * len(start):
        raise _binary(source)
    return "utf-8-sig", "cp1252", "latin-1"


def _count_lines(path: Path, source: str, encoding: str) -> int:
    decoder = codecs.getincrementaldecoder(encoding)()
    size = feeds = returns = 0
    blank = True
    with _open_bytes(path) as file:
        while block := file.read(_BLOCK):
            size += len(block)
            check_bytes(source, size)
            text = decoder.decode(block)
            if "\0" in text:
                raise _binary(source)
            if len(block) == _BLOCK and "\n" not in text and "\r" not in text:
                raise InputError(
                    f"{source} has a line longer than the limit of {_BLOCK:,} bytes. "
                    "Give a table with one row on each line."
                )
            blank = blank and not text.strip()
            feeds += text.count("\n")
            returns += text.count("\r") if "\r" in text else 0
            if max(feeds, returns) > 1.01 * MAX_ROWS:
                raise InputError(f"{source} has more than the limit of {MAX_ROWS:,} rows. Use a sample of them.")
    decoder.decode(b"", final=True)
    if blank:
        raise InputError(f"{source} is empty. Give a table with one row for each instance.")
    return feeds or returns


def _binary(source: str) -> InputError:
    return InputError(f"{source} is a binary file of no known kind. Save it as CSV, ARFF, Parquet or xlsx.")
