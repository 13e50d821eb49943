"""The limits as they ship, against the manual."""

import gzip
import io
import re
import zipfile
from pathlib import Path

import pytest

from ndse.core.errors import InputError
from ndse.io import limits

UNITS = {"": 1, "million": 10**6, "MB": 10**6, "GB": 10**9, "MiB": 2**20}
CONSTANTS = {
    "Columns": limits.MAX_COLUMNS,
    "Rows": limits.MAX_ROWS,
    "Cells": limits.MAX_CELLS,
    "Unpacked": limits.MAX_BYTES,
    "Unpacked xlsx": limits.MAX_WORKBOOK_BYTES,
    "One line": limits.MAX_LINE_BYTES,
}


def stated():
    page = (Path(__file__).parents[2] / "docs/data.md").read_text("utf-8")
    names, _, amounts = re.findall(r"(?m)^\| ?(.*?) ?\|$", page.partition("## Limits")[2])
    pairs = (amount.replace(",", "").partition(" ") for amount in amounts.split(" | "))
    return dict(zip(names.split(" | "), (int(number) * UNITS[unit] for number, _, unit in pairs), strict=True))


def test_every_limit_is_as_the_manual_states():
    assert stated() == CONSTANTS
    assert len(CONSTANTS) == sum(name.startswith("MAX_") for name in vars(limits))


@pytest.mark.parametrize(("rows", "columns"), [(10_000_000, 1), (1, 5_000), (100_000, 2_000)])
def test_a_shape_passes_at_the_limit_and_not_past_it(rows, columns):
    limits.check_shape("table", rows, columns)
    with pytest.raises(InputError, match="the limit is"):
        limits.check_shape("table", rows + 1, columns + 1)


def test_a_workbook_past_its_limit_is_refused(load):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
        with archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.writelines([b" " * 1_000_000] * 250)
    with pytest.raises(InputError, match="limit of 250,000,000 bytes"):
        load(content.getvalue(), "table.xlsx")


def test_a_text_file_past_its_limit_is_refused(load):
    with pytest.raises(InputError, match="limit of 1,000,000,000 bytes"):
        load(gzip.compress(b"1," * 499_999 + b"a\n") * 1001)
