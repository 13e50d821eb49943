"""The largest input that ndse reads. Readers check a size before they hold it in memory."""

from ndse.core.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 200_000_000
MAX_BYTES = 1_000_000_000
MAX_LINE_BYTES = 1 << 22
MAX_WORKBOOK_BYTES = 250_000_000


def check_shape(source: str, rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    for count, limit, unit in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"{source} has {count:,} {unit}, and the limit is {limit:,}. Use a sample of its rows or columns."
            )


def check_bytes(source: str, size: int, limit: int = MAX_BYTES) -> None:
    """Refuse a file whose content, once unpacked, is too large."""
    if size > limit:
        raise InputError(
            f"{source} holds more than the limit of {limit:,} bytes when unpacked. Use a sample of its rows or columns."
        )
