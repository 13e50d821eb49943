"""DataFrames, arrays, Parquet and workbooks."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from ndse.core.errors import InputError
from ndse.datasets.sources import load_data
from ndse.io import workbook

FRAME = pd.DataFrame(
    {
        "size": [0.25, None, 2.0, 7.5],
        "count": np.array([200, 100, 3, 255], np.uint8),
        "flag": [True, False, False, True],
        "town": ["York", "None", None, "York"],
        "day": pd.to_datetime(["2024-03-01", "2023-12-31", "2024-01-15", "2024-03-01"]),
        "kind": ["b", "a", "b", "a"],
    }
)
X = [[0.25, 200, 1, 1, 2], [2, 100, 0, 0, 0], [2, 3, 0, 1, 1], [7.5, 255, 1, 1, 2]]


def excel(frame=FRAME, **options):
    content = io.BytesIO()
    frame.to_excel(content, **{"index": False} | options)
    return content.getvalue()


def edited(change, **options):
    book, content = openpyxl.load_workbook(io.BytesIO(excel(**options))), io.BytesIO()
    change(book)
    book.save(content)
    return content.getvalue()


def rezipped(content, old, new):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(result, "w") as target:
        for name in source.namelist():
            target.writestr(name.encode().replace(old, new).decode(), source.read(name).replace(old, new))
    assert result.getvalue().count(new)
    return result.getvalue()


FILES = {
    "csv": lambda: FRAME.to_csv(index=False),
    "parquet": lambda: FRAME.to_parquet(),
    "parquet with an index": lambda: FRAME.set_axis([5, 9, 2, 7]).to_parquet(),
    "xlsx": excel,
    "xlsx with an index": lambda: excel(index=True),
    "xlsx without a header": lambda: excel(header=False),
    "xlsx below a title": lambda: edited(lambda book: book.active.cell(1, 1, "Survey"), startrow=3, startcol=2),
    "xlsx after notes": lambda: edited(lambda book: book.create_sheet("About", 0).append(["By", "us"])),
    "xlsx of a wrong stated size": lambda: rezipped(excel(), b'ref="A1:F5"', b'ref="A1:B2"'),
}


@pytest.mark.parametrize("form", FILES)
def test_every_kind_of_file_gives_the_same_table(load, form):
    dataset = load(FILES[form](), "table")
    assert (dataset.X.tolist(), dataset.y.tolist()) == (X, [1, 0, 1, 0])


@pytest.mark.parametrize(
    "frame",
    [FRAME, FRAME.convert_dtypes(), FRAME.astype(object), FRAME.astype("category"), FRAME.set_axis([0] * 4)],
)
def test_dtypes_and_the_index_do_not_matter(frame):
    before = frame.copy()
    assert load_data(frame).dataset.X.tolist() == X
    assert load_data((frame.iloc[:, :-1], frame["kind"])).dataset.X.tolist() == X
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("form", [list, np.array, sparse.csr_matrix, np.ma.array, pd.DataFrame])
def test_arrays(form):
    dataset = load_data((form([[0, 1.5], [2, 0], [3, 1]]), [True, False, True])).dataset
    assert dataset.X.tolist() == [[0, 1.5], [2, 0], [3, 1]]
    assert dataset.to_frame()["class"].tolist() == [True, False, True]


def test_masked_cells_are_gaps():
    masked = np.ma.masked_equal([[1], [-99], [3]], -99)
    assert load_data((masked, ["a", "b", "a"])).dataset.X.tolist() == [[1], [2], [3]]


def test_y_is_the_class_even_if_x_has_a_column_of_that_name():
    dataset = load_data((pd.DataFrame({"class": [1, 3, 2]}), [0, 1, 1])).dataset
    assert (dataset.X.tolist(), dataset.y.tolist()) == ([[1], [3], [2]], [0, 1, 1])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (([1, 2], [0, 1]), "2-D"),
        (([[1, 2], [3]], [0, 1]), "rows of equal length"),
        (([[1], [2]], [0, 1, 1]), "one label for each row"),
        (([[1], [np.inf]], [0, 1]), "row 2: column 'x1' holds an infinite value"),
        ((np.array([[1j], [2j]]), [0, 1]), "complex"),
        (pd.DataFrame({"x": [[1], [2]], "kind": [0, 1]}), "lists or records"),
        (pd.DataFrame(), "no rows"),
        (np.zeros((3, 3)), r"a DataFrame or \(X, y\)"),
    ],
)
def test_bad_objects_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        load_data(source)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: FRAME.to_parquet()[:-30], "damaged Parquet"),
        (lambda: FRAME.assign(size=[[1]] * 4).to_parquet(), "'size' holds lists"),
        (lambda: excel()[:-30], "damaged workbook"),
        (lambda: excel(pd.DataFrame()), "no visible sheet with values"),
        (lambda: rezipped(excel(), b"xl/workbook.xml", b"content.xml"), "zip archive"),
        (lambda: edited(lambda book: book.active.cell(2, 1, "=B2*2")), "cell A2: the formula has no saved"),
        (lambda: edited(lambda book: book.active.cell(4, 1, "#REF!")), "row 4: column 'size'.*#REF!"),
    ],
)
def test_bad_files_are_refused(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content(), "table")


def test_a_workbook_that_unpacks_too_far_is_refused(load, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 6000)
    with pytest.raises(InputError, match="limit of 6,000 bytes"):
        load(excel())


def test_the_other_sheets_are_named(load, notices):
    load(FILES["xlsx after notes"]())
    assert "Reading the sheet 'Sheet1'" in notices.text
    assert "'About'" in notices.text
