"""Declared and typed values are taken as they are, and every guess about untyped text is told."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ndse.core.errors import InputError
from ndse.datasets.sources import load_data, read_written
from ndse.io.writers import FORMATS, serialise

INPUTS = Path(__file__).parent.parent / "fixtures/inputs"


def arff(kind, cells, label="{p,q}", labels=None, top=""):
    rows = "".join(f"{cell},{name}\n" for cell, name in zip(cells, labels or "pq" * len(cells), strict=False))
    return f"{top}@relation r\n@attribute x {kind}\n@attribute kind {label}\n@data\n{rows}"


def frame(cells):
    return pd.DataFrame({"x": cells, "kind": np.arange(len(cells)) % 2})


def warnings_in(notices):
    return [record.getMessage() for record in notices.records if record.levelname == "WARNING"]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("case-classes.arff", ("bAt", "bat", "bEt", "bet")),
        ("numberlike-classes.arff", ("1.1", "1.10", "1.2")),
        ("na-class.parquet", ("APAC", "EU", "NA")),
    ],
)
def test_declared_and_typed_classes_stay_apart(tmp_path, name, classes, format):
    dataset, path = load_data(INPUTS / name).dataset, tmp_path / f"dataset.{format}"
    assert (dataset.schema.classes, len(dataset.y)) == (classes, 24)
    path.write_bytes(serialise(dataset, format))
    assert (read_written(path).schema.classes, read_written(path).y.tolist()) == (classes, dataset.y.tolist())


@pytest.mark.parametrize("words", [["bAt", "bat"], ["1.1", "1.10"], ["007", "7"], ["DE", "NA"], ["a", "a "]])
def test_declared_and_typed_levels_stay_apart(load, words):
    quoted = [f"'{word}'" for word in words]
    datasets = [
        load(arff("{" + ",".join(quoted) + "}", quoted)),
        load(arff("string", quoted)),
        load(frame(words).to_parquet()),
        load_data(frame(words)).dataset,
        load_data(frame(pd.Categorical(words))).dataset,
    ]
    for dataset in datasets:
        assert (dataset.schema.columns[0].levels, dataset.X.tolist()) == (tuple(words), [[0], [1]])


def test_numbers_that_pandas_left_as_text_are_still_numbers():
    assert load_data(frame(["1", "?", "1.0", "4"])).dataset.X.ravel().tolist() == [1, 1, 1, 4]
    assert load_data(frame([3, 1]).astype(object), verbatim=True).dataset.X.tolist() == [[3], [1]]


@pytest.mark.parametrize(
    ("text", "spellings"),
    [
        ("x,kind\nbat,p\nbAt,q\nc,p\nc,q\n", "'bAt', 'bat'"),
        ("x,kind\nbat,p\nbat ,q\nc,p\nc,q\n", "'bat', 'bat '"),
        ("x,kind\n1.1,p\n1.10,q\n2,p\n3,q\n", "'1.1', '1.10'"),
        ("x,kind\n1,1.1\n2,1.10\n3,1.2\n4,1.2\n", "'1.1', '1.10'"),
        ("x,kind\n1,hid\n2,hId\n3,had\n4,had\n", "'hId', 'hid'"),
        (arff("{York,Rome}", ["YORK", "Rome"]), "'YORK' as 'York'"),
    ],
)
def test_every_merge_is_told(load, notices, text, spellings):
    load(text)
    assert spellings in notices.text


@pytest.mark.parametrize(("last", "expected"), [(2**60 + 7, [0, 1, 2, 7]), (-(2**60), [1, 2, 3, 0])])
def test_huge_integers_stay_apart(load, notices, last, expected):
    numbers = [2**60, 2**60 + 1, 2**60 + 2, last]
    datasets = [
        load_data(frame(numbers)).dataset,
        load(frame(numbers).to_parquet()),
        load(frame(numbers).to_csv(index=False)),
        load(arff("integer", numbers)),
    ]
    assert [dataset.X.ravel().tolist() for dataset in datasets] == [expected] * 4
    assert notices.text.count("too long for float64") == 4


def test_huge_integers_with_gaps_and_as_classes(load):
    numbers, content = [2**60, 2**60 + 1], io.BytesIO()
    pq.write_table(pa.table({"x": [*numbers, None, numbers[1]], "kind": numbers * 2}), content)
    for dataset in load(content.getvalue()), load("x,kind\n0,{0}\n1,{1}\n,{0}\n1,{1}\n".format(*numbers)):
        assert (dataset.X.ravel().tolist(), dataset.schema.classes) == ([0, 1, 1, 1], tuple(numbers))


def test_typed_times_are_ranked_by_time():
    assert load_data(INPUTS / "clock-change.parquet").dataset.X[:4, 0].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "dates",
    [
        ["31/12/2023", "01/02/2024", "13/02/2024"],
        ["12/31/2023", "2/1/2024", "10/1/2024"],
        ["31.12.2023 23:00", "01.02.2024 09:00", "01.02.2024 10:00"],
        ["9 Dec 2023", "10 Jan 2024", "1 Apr 2024"],
        ["December 9, 2023", "January 1, 2024", "April 1, 2024"],
        ["2024-9-2", "2024-9-10", "2024-10-1"],
        ["2024/9/2", "2024/9/10", "2024/10/1"],
        ["2024-01-01T12:00+05:00", "2024-01-01T08:00+00:00", "2024-01-01T04:00-05:00"],
        ["Dec 2023", "Jan 2024", "Apr 2024"],
        ["12/2023", "01/2024", "04/2024"],
        ["9:05", "10:00", "23:59"],
        ["9:05 AM", "12:30 PM", "1:00 PM"],
    ],
    ids=lambda dates: dates[0],
)
def test_dates_are_ranked_by_time(load, notices, dates):
    assert load(frame(dates).to_csv(index=False)).X.ravel().tolist() == [0, 1, 2]
    assert "holds dates" not in notices.text


@pytest.mark.parametrize(
    "dates",
    [
        ["01/02/2024", "02/01/2024"],
        ["31/12/23", "01/02/24"],
        ["2023-12-31", "13/02/2024"],
        ["Q4 2023", "Q1 2024"],
        ["9 déc 2023", "1 avr 2024"],
        ["31/12/2023", "13/02/2024", "unknown"],
    ],
    ids=lambda dates: "-".join(dates),
)
def test_dates_of_unclear_order_get_a_warning(load, notices, dates):
    load(frame(dates).to_csv(index=False))
    assert "holds dates such as" in notices.text


@pytest.mark.parametrize("words", [["market 1", "market 2"], ["10-19", "20-29"], ["jan", "feb"], ["1.2.3", "1.2.4"]])
def test_other_words_are_no_dates(load, notices, words):
    assert load(frame(words * 2).to_csv(index=False)).schema.columns[0].levels == tuple(sorted(words))
    assert not warnings_in(notices)


def test_an_arff_header_settles_the_order_of_dates(load):
    assert load(arff('date "dd/MM/yyyy"', ["01/02/2024", "02/01/2024"])).X.tolist() == [[1], [0]]


def test_single_quotes_as_openml_exports_them():
    dataset = load_data(INPUTS / "single-quoted.csv").dataset
    assert (dataset.X[:12, 1].tolist(), dataset.schema.classes) == (list(range(1, 13)), (-1, 1))


def test_a_single_quoted_file_equals_its_arff_twin(load):
    cells = ["'a, b'", r"'it\'s'", "plain", "'5\\% \"x\"'", "?", "'a, b'"]
    twin = load(arff("{" + ",".join(cells[:4]) + "}", cells))
    text = load('"x","kind"\n' + arff("", cells).partition("@data\n")[2])
    assert (text.X.tolist(), text.schema) == (twin.X.tolist(), twin.schema)


def test_apostrophes_are_no_quotes(load):
    dataset = load("era,size,kind\n'90s,5',p\n'80s,6',q\nnow,7',p\n")
    assert [column.levels[0] for column in dataset.schema.columns] == ["'80s", "5'"]


def test_a_declared_class_for_each_row_is_doubted(notices):
    load_data(INPUTS / "label-is-row-name.arff")
    assert "every row has its own class" in warnings_in(notices)[-1]
    assert "`label='Type'`" in warnings_in(notices)[-1]


@pytest.mark.parametrize("word", ["NULL", "None", "-"])
def test_a_gap_word_among_numeric_labels_is_doubted(load, notices, word):
    assert len(load(f"x,kind\n1,0\n2,1\n3,{word}\n4,0\n5,1\n6,{word}\n").class_counts) == 3
    assert f"{word!r} in column 'kind' is taken for a class" in warnings_in(notices)[0]


@pytest.mark.parametrize(("index", "mentioned"), [("1", True), ("first", True), ("last", False), ("none", False)])
def test_a_class_index_comment_that_disagrees_is_mentioned(load, notices, index, mentioned):
    load(arff("{a,b}", "aabb", top=f"% CLASSINDEX: {index}\n"))
    assert ("CLASSINDEX comment" in notices.text and "`label='x'`" in notices.text) == mentioned


@pytest.mark.parametrize("huge", ["1e+300", "-1e+39", "3.4028235e+38"])
def test_one_huge_cell_leaves_the_order_of_the_others(load, notices, huge):
    text = (INPUTS / "one-cell-1e300.csv").read_text().replace("1e+300", huge)
    expected = pd.read_csv(io.StringIO(text))["a"].rank() - 1
    assert load(text).X[:, 0].tolist() == expected.tolist()
    assert "Column 'a' is replaced by its ranks" in notices.text


@pytest.mark.parametrize(
    ("words", "doubted"),
    [
        ("NA EU AS", True),
        ("NA EMEA APAC LATAM", True),
        ("Na Cl Mg K", True),
        ("na eu as", True),
        ("NA red green", False),
        ("NA M F", False),
        ("NA TRUE FALSE", False),
        ("? EU AS", False),
    ],
)
@pytest.mark.parametrize("label", ["x", "kind"])
def test_a_gap_among_codes_like_it_is_doubted(load, notices, words, doubted, label):
    load(frame(words.split() * 4).to_csv(index=False), label=label)
    doubt = f"{words[:2]!r} in column 'x' is read as a gap, but it may be a value"
    assert any(doubt in warning for warning in warnings_in(notices)) == doubted
    assert ("may be a value" in notices.text) == doubted


def test_a_regression_label_of_huge_integers_keeps_its_values(load, notices):
    steps = list(range(0, 1130, 10))
    table = frame([2**60 + step for step in steps])
    options = {"label": "x", "task": "regression"}
    datasets = [
        load_data(table, **options).dataset,
        load_data((table[["kind"]], table["x"].tolist()), task="regression").dataset,
        load(table.to_parquet(), **options),
        load(table.to_csv(index=False), **options),
        load(arff("integer", table["x"]), **options),
    ]
    assert [dataset.y.tolist() for dataset in datasets] == [steps] * 5
    assert notices.text.count(f"so {2**60} is subtracted") == 5


def test_a_regression_label_never_becomes_ranks():
    with pytest.raises(InputError, match="'x' holds numbers too long for float64"):
        load_data(frame([0, 2**60, 2**60 + 1]), label="x", task="regression")


def test_the_other_outputs_of_a_keel_file_are_no_attributes(load):
    header = "".join(f"@attribute {name} real\n" for name in ("x", "y1", "y2"))
    content = f"@relation r\n{header}@inputs x\n@outputs y1, y2\n@data\n1,2,3\n2,4,5\n3,9,8\n"
    assert load(content, label="y1", task="regression").X.tolist() == [[1], [2], [3]]
