import csv
import io
import shutil
import subprocess
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pytest
import scipy.io.arff
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ndse.core.dataset import Column, Dataset, Schema, is_whole
from ndse.core.errors import InputError
from ndse.datasets.bundled import load_bundled
from ndse.datasets.sources import load_data, read_written
from ndse.io.cells import fold, sort_key
from ndse.io.writers import FORMATS, serialise, write_chunks

WEKA = Path("/usr/share/java/weka.jar")
WORDS = st.text("ab Zé日=+-@'\"\\,;%{}?\t\n", min_size=1, max_size=6).filter(lambda word: word == word.strip())
AWKWARD = Dataset(
    [[0.1, 0], [-2, 1], [1e-300, 2]],
    [0, 1, 1],
    Schema((Column("=1+1"), Column("a, b %", ("@SUM(A1)", "it's {so}", "x;=y"))), "Ann's class", ("-cmd", "ü \\")),
)


def distinct_words(count):
    return st.lists(WORDS, min_size=count, max_size=count, unique_by=fold)


@st.composite
def datasets(draw):
    rows, width = draw(st.integers(2, 6)), draw(st.integers(1, 3))
    X = draw(arrays(float, (rows, width), elements=st.floats(allow_nan=False, allow_infinity=False))) + 0.0
    *names, nominal, label = draw(distinct_words(width + 2))
    levels, classes = (tuple(sorted(draw(distinct_words(2)), key=sort_key)) for _ in range(2))
    codes = np.arange(rows) % 2
    numeric = (Column(name, whole=is_whole(values)) for name, values in zip(names, X.T, strict=True))
    schema = Schema((*numeric, Column(nominal, levels)), label, classes)
    return Dataset(np.column_stack([X, 1 - codes]), codes, schema)


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=40)
@given(dataset=datasets())
def test_files_read_back_bit_for_bit(tmp_path, format, dataset):
    path = tmp_path / f"dataset.{format}"
    path.write_bytes(serialise(dataset, format))
    again = read_written(path)
    assert again.X.tobytes() == dataset.X.tobytes()
    assert (again.y.tolist(), again.schema) == (dataset.y.tolist(), dataset.schema)
    assert serialise(again, format) == path.read_bytes()


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("dataset", [AWKWARD, load_bundled("labor")])
def test_the_ordinary_reader_gets_the_same_values(load, format, dataset):
    again = load(serialise(dataset, format))
    assert again.X.tobytes() == dataset.X.tobytes()
    assert (again.y.tolist(), again.schema) == (dataset.y.tolist(), dataset.schema)


MIXED = pd.DataFrame(
    {
        "size": [0.5, None, 2.25, 4.0],
        "visits": pd.array([1, 2, None, None], "Int64"),
        "grade": pd.Categorical(["10", None, "2", "2"], ["2", "5", "10"]),
        "member": pd.array([True, None, False, True], "boolean"),
        "kind": pd.Categorical(["1", "0", "0", "1"], ["1", "0"]),
    }
)


def assert_same(first, second):
    assert (first.schema, first.task) == (second.schema, second.task)
    for name in ("X", "y", "gaps"):
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name))


def test_a_table_keeps_its_own_form():
    dataset = load_data(MIXED, verbatim=True).dataset
    assert [column.kind for column in dataset.schema.columns] == ["continuous", "whole", "nominal", "nominal"]
    assert dataset.X.tolist() == [[0.5, 1, 0, 1], [2.25, 2, 1, 1], [2.25, 1.5, 1, 0], [4, 1.5, 1, 1]]
    pd.testing.assert_frame_equal(dataset.to_frame(), MIXED)
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(serialise(dataset, "parquet"))), MIXED)
    assert_same(load_data(dataset, verbatim=True).dataset, dataset)
    assert_same(dataset.with_gaps(dataset.gaps), dataset)


@pytest.mark.parametrize("format", FORMATS)
def test_chunks_make_one_table(tmp_path, format):
    dataset, path = load_data(MIXED, verbatim=True).dataset, tmp_path / f"dataset.{format}"
    with path.open("wb") as file:
        write_chunks((dataset.take(rows) for rows in ([0], [1, 2], [3])), file, format)
    assert_same(read_written(path, dataset.schema), dataset)


@pytest.mark.parametrize("format", FORMATS)
def test_gaps_read_back_without_a_schema(tmp_path, format):
    labor, path = load_bundled("labor"), tmp_path / f"dataset.{format}"
    path.write_bytes(serialise(labor, format))
    assert labor.gaps.sum() == 326
    assert_same(read_written(path), labor)


def test_other_libraries_read_the_same_values():
    rows = AWKWARD.to_frame().to_numpy().tolist()
    parsed = arff.loads(serialise(AWKWARD, "arff").decode())
    assert [name for name, _ in parsed["attributes"]] == ["=1+1", "a, b %", r"Ann\'s class"]
    assert parsed["data"] == rows
    assert pd.read_parquet(io.BytesIO(serialise(AWKWARD, "parquet"))).to_numpy().tolist() == rows


@pytest.mark.parametrize("name", ["wdbc", "iris", "credit-g", "labor", "soybean"])
def test_scipy_reads_our_arff(name):
    dataset = load_bundled(name)
    rows, header = scipy.io.arff.loadarff(io.StringIO(serialise(dataset, "arff").decode()))
    frame = dataset.to_frame()
    assert header.names() == list(frame)
    for column in frame.select_dtypes("number"):
        np.testing.assert_array_equal(rows[column], frame[column].astype(float))
    assert [label.decode() for label in rows[dataset.schema.label]] == frame[dataset.schema.label].tolist()


@pytest.mark.skipif(not (WEKA.exists() and shutil.which("java")), reason="Weka is not installed")
def test_weka_reads_the_same_levels(tmp_path):
    (tmp_path / "in.arff").write_bytes(serialise(AWKWARD, "arff"))
    command = ["java", "-Dfile.encoding=UTF-8", "-cp", WEKA, "weka.filters.AllFilter", "-i", "in.arff"]
    subprocess.run([*command, "-o", "out.arff"], cwd=tmp_path, check=True, capture_output=True)
    again = load_data(tmp_path / "out.arff").dataset
    assert again.schema == AWKWARD.schema
    np.testing.assert_allclose(again.X, AWKWARD.X, atol=1e-6)


def test_words_stay_text_in_a_spreadsheet():
    rows = list(csv.reader(serialise(AWKWARD, "csv").decode().splitlines()))
    assert rows[:3] == [
        ["'=1+1", "a, b %", "Ann's class"],
        ["0.1", "'@SUM(A1)", "'-cmd"],
        ["-2", "it's {so}", "ü \\"],
    ]
    assert b'"x;=y"' in serialise(AWKWARD, "csv")


@pytest.mark.parametrize("text", ["", "x,class\n", "x,class\n1,a\n2\n", 'x,class\n1,"a'])
def test_a_damaged_file_of_our_own_is_refused(tmp_path, text):
    (tmp_path / "dataset.csv").write_text(text)
    with pytest.raises(InputError, match=r"dataset\.csv"):
        read_written(tmp_path / "dataset.csv")


def test_an_unknown_format_lists_the_known():
    with pytest.raises(InputError, match="csv, arff, parquet"):
        serialise(AWKWARD, "xls")
