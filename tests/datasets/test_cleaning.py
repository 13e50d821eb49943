import numpy as np
import pandas as pd
import pytest

from ndse.core.errors import InputError
from ndse.datasets.sources import load_data

ROWS = "1,a,x\n2,b,x\n4,a,y\n8,b,y\n"


def column_of(values, **options):
    return load_data(pd.DataFrame({"x": values, "kind": np.arange(len(values)) % 2}), **options).dataset


@pytest.mark.parametrize(
    ("header", "label", "chosen"),
    [
        ("n,p,q", None, "q"),
        ("n,Target,q", None, "Target"),
        ("n,class,label", None, "class"),
        ("n,p,class", "p", "p"),
        ("n,Kind,q", "kind", "Kind"),
    ],
)
def test_the_class_column_is_chosen_and_told(load, notices, header, label, chosen):
    assert load(f"{header}\n{ROWS}", label=label).schema.label == chosen
    assert f"is {chosen!r}" in notices.text
    assert "4 rows, 2 attributes, 2 classes" in notices.text


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("n,kind,q\n" + ROWS, {"label": "knid"}, "no column 'knid'.*nearest are 'kind'"),
        ("n,kind,q\n" + ROWS, {"drop": ["z"]}, "no column 'z', which `drop=` names"),
        ("n,kind,q\n" + ROWS, {"drop": ["q"], "label": "q"}, "Both `label=` and `drop=`"),
        ("n,kind,q\n" + ROWS, {"drop": ["n", "kind"]}, "no usable attribute"),
        ("x,kind\n1,a\n1,b\n", {}, "no usable attribute: 'x' never varies"),
        ("x,kind\n1,a\n2,A\n", {}, "only one class"),
        ("x,kind\n1,?\n2,?\n", {}, "only gaps"),
        ("x,price\n1,0.5\n2,1.7\n3,2.2\n", {}, "'price'.*continuous number.*`label=`"),
        ("x,age\n" + "".join(f"{n},{20 + n % 15}\n" for n in range(30)), {}, "'age'.*continuous number"),
        ("x,who\n" + "".join(f"{n},p{n}\n" for n in range(9)), {}, "names rows and not classes"),
    ],
)
def test_unusable_tables_are_refused(load, text, options, message):
    with pytest.raises(InputError, match=message):
        load(text, **options)


def test_gaps_are_filled_from_the_labelled_rows(load, notices):
    dataset = load("x,word,flat,kind\n1,b,7,p\n2,a,7,q\n6,?,7,p\n,,7,q\n100,b,8,\n")
    assert dataset.X.tolist() == [[1, 1], [2, 0], [6, 0], [2, 0]]
    for notice in ["Dropped 1 row without a class", "Filled 3 missing cells", "constant column: 'flat'"]:
        assert notice in notices.text


def test_labels_keep_their_spelling_and_sort_by_value(load):
    assert load("x,kind\n1,10\n2,9\n").schema.classes == (9, 10)
    assert load("x,kind\n1,010\n2,09\n").schema.classes == ("09", "010")
    assert load("x,kind\n1,None\n2,mild\n").schema.classes == ("mild", "None")
    assert load("x,kind\n1,1\n2,1.0\n3,2\n").y.tolist() == [0, 0, 1]


def test_repeated_names_lose_no_column(load):
    names = [column.name for column in load("x,x,,kind\n1,2,3,a\n4,5,6,b\n").schema.columns]
    assert names == ["x", "x.2", "x3"]


@pytest.mark.parametrize(
    ("values", "notice"),
    [
        (range(100, 112), "looks like a row id. If it is one, leave it out with `drop='x'`"),
        ([f"p{number}" for number in range(12)], "looks like a row id"),
        (["2", "3", "4", "5more"] * 2, "row 4: column 'x' holds numbers, but also '5more'"),
        (["1", "2", "-", "4"], "Read '-' as a gap in 'x'"),
        (["EU", "NA"] * 2, "holds the text 'NA', which stays a level"),
        ([45292, 45300, 45300, 45651], "serial dates"),
        (["yes", "yes.", "no", "no"], "separate levels 'yes', 'yes.'"),
        ([f"{number}.5 {'cm' if number else 'm'}" for number in range(12)], "is read as nominal"),
    ],
)
def test_doubtful_columns_are_named(notices, values, notice):
    column_of(values)
    assert notice in notices.text


def test_classes_that_look_alike_are_named(load, notices):
    load("x,kind\n1,ill\n2,ill.\n3,ill\n4,ill.\n")
    assert "separate classes 'ill', 'ill.'" in notices.text


def test_an_ordinary_table_gets_no_warning(notices):
    load_data("credit-g")
    assert {record.levelname for record in notices.records} == {"INFO"}


@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1, 1e8), (1e39, 0), (1e300, 0), (1e-300, 0)])
def test_a_column_that_float32_cannot_resolve_is_standardised(notices, scale, offset):
    values = np.random.default_rng(0).normal(size=200)
    standard = column_of(values * scale + offset).X[:, 0]
    np.testing.assert_allclose(standard, (values - values.mean()) / values.std(), atol=1e-6)
    assert "Standardised 'x'" in notices.text


@pytest.mark.parametrize(("scale", "offset"), [(1e-3, 0), (1, 1e3), (1e20, 0)])
def test_other_columns_keep_their_values(scale, offset):
    values = np.random.default_rng(0).normal(size=200) * scale + offset
    assert column_of(values).X[:, 0].tolist() == values.tolist()


def test_levels_that_are_numbers_are_remembered():
    dataset = column_of(pd.Categorical(["3", "05", None, "3"]))
    for loaded in dataset, load_data(dataset).dataset:
        assert loaded.X.ravel().tolist() == [3, 5, 3, 3]
        assert loaded.schema.columns[0].numbered_levels == (("05", 5), ("3", 3))


def test_verbatim_keeps_columns_units_and_declared_levels():
    frame = pd.DataFrame({"tiny": [1e-9, 2e-9], "flat": 7, "grade": pd.Categorical([3, 5]), "kind": ["a", "b"]})
    dataset = load_data(frame, verbatim=True).dataset
    assert dataset.X.tolist() == [[1e-9, 7, 0], [2e-9, 7, 1]]
    assert dataset.schema.columns[2].levels == ("3", "5")
    assert load_data(frame).dataset.X[:, 1].tolist() == [3, 5]
