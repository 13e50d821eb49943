"""Any data file, read by what it holds and not by its suffix."""

from pathlib import Path

from ndse.core.errors import InputError
from ndse.io.arff import is_arff, read_arff
from ndse.io.delimited import read_delimited
from ndse.io.frames import read_parquet
from ndse.io.raw import RawTable
from ndse.io.text import read_text

_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook. Save it as plain xlsx or CSV",
    b"BZh91AY": "compressed with bzip2. Unpack it, or use gzip",
    b"\xfd7zXZ": "compressed with xz. Unpack it, or use gzip",
}


def read_file(path: Path, source: str) -> RawTable:
    """The cells of a CSV, ARFF, KEEL, Parquet or xlsx file. Messages call it `source`."""
    try:
        with path.open("rb") as file:
            start = file.read(8)
        for magic, advice in _UNSUPPORTED.items():
            if start.startswith(magic):
                raise InputError(f"{source} is {advice}.")
        if start.startswith(b"PAR1\x15"):
            return read_parquet(path, source)
        if start.startswith(b"PK\x03\x04"):
            from ndse.io.workbook import read_workbook

            return read_workbook(path, source)
        text = read_text(path, source)
        return read_arff(text) if is_arff(text.head()) else read_delimited(text)
    except OSError as error:
        raise InputError(f"{source} cannot be read: {error.strerror or error}. Check the path.") from error
