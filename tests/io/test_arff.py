import gzip
import re

import numpy as np
import pytest

from ndse.core.errors import InputError
from ndse.datasets.sources import load_data

HEADER = "@relation r\n@attribute size numeric\n@attribute town {York,Köln}\n@attribute kind {b,a}\n@data\n"
CLEAN = HEADER + "1.5,York,a\n0,Köln,b\n?,York,b\n3,?,a\n"

FORMS = {
    "clean": CLEAN,
    "comments": "% about\n" + CLEAN.replace("\n", " % it's a note, {really}\n%\n"),
    "ranges": CLEAN.replace("numeric", "INTEGER [0, 10]"),
    "indented capitals": CLEAN.replace("@", "  @").replace("attribute", "ATTRIBUTE").replace("data", "DATA"),
    "quotes": CLEAN.replace("York", "'York'").replace("Köln", '"Köln"').replace("1.5", "'1.5'"),
    "padding and case": CLEAN.replace(",", " , ").replace("? , York", "? , YORK"),
    "string": CLEAN.replace("{York,Köln}", "string"),
    "trailing commas": HEADER + CLEAN.removeprefix(HEADER).replace("\n", ",\n"),
    "doubled commas": HEADER + CLEAN.removeprefix(HEADER).replace(",", ",,"),
    "spaces": CLEAN.replace(",", " "),
    "tabs": CLEAN.replace(" ", "\t").replace(",", "\t"),
    "sparse": HEADER + "{0 1.5, 2 a}\n{1 'Köln'}\n{0 ?}\n{0 3,1 ?,2 a}\n",
    "latin-1": CLEAN.encode("latin-1"),
    "gzip with a mark": gzip.compress(CLEAN.encode("utf-8-sig")),
    "keel": CLEAN.replace("@data", "@inputs size, town\n@outputs kind\n@data").replace("?", "<null>"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(load, form):
    dataset = load(FORMS[form], "table.arff")
    assert dataset.X.tolist() == [[1.5, 1], [0, 0], [1.5, 1], [3, 1]]
    assert dataset.y.tolist() == [0, 1, 1, 0]


def test_escapes_and_declared_gap_words_are_levels(load):
    levels = [r"'it\'s'", "'5% a,b'", r'"x\ty"', "'?'", "NA"]
    rows = "".join(f"{level},{number % 2}\n" for number, level in enumerate(levels))
    text = f"@relation r\n@attribute 'a b' {{{','.join(levels)}}}\n@attribute c {{0,1}}\n@data\n{rows}"
    assert load(text).schema.columns[0].levels == ("5% a,b", "?", "it's", "NA", "x\ty")


def test_dates_are_ranked(load):
    header = '@relation r\n@attribute day date "yyyy-MM-dd HH:mm"\n@attribute c {a,b}\n@data\n'
    assert load(header + '"2024-03-01 10:00",a\n"2023-12-01 09:00",b\n').X.tolist() == [[1], [0]]


def test_keel_declares_its_class_and_inputs(load):
    header = "@relation r\n@attribute c{1,2}\n@attribute x real[0,1]\n@attribute z real\n@input x\n@output c\n"
    dataset = load(header + "@data\n1.0, 0.5, 7\n2.0, 0.25, 8\n", "table.dat")
    assert (dataset.schema.label, dataset.X.tolist()) == ("c", [[0.5], [0.25]])


def test_the_table_keeps_gaps_and_the_declared_order(tmp_path):
    (tmp_path / "t.arff").write_text(CLEAN, "utf-8")
    dataset = load_data(tmp_path / "t.arff").dataset
    assert dataset.schema.columns[1].categories == ("York", "Köln")
    assert np.argwhere(dataset.gaps).tolist() == [[2, 0], [3, 1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "1,Rome,a\n", "line 10: 'Rome' contradicts the header"),
        (CLEAN + "big,York,a\n", "line 10: 'big' contradicts the header, where 'size' is numeric"),
        (CLEAN + "1,York\n", "line 10: the row has 2 values, but the header declares 3"),
        (CLEAN + "{0 1, 3 a}\n", "line 10: a sparse row takes indices from 0 to 2"),
        (CLEAN + "{0 1, 2", "line 10: the sparse row is incomplete"),
        (CLEAN + "1,York,a,{3}\n", "line 10: instance weights are not supported"),
        (CLEAN.replace("numeric", "relational"), "line 2: 'size' is relational"),
        (CLEAN.replace("numeric", "float"), "line 2: the type of attribute 'size' is 'float'"),
        (CLEAN.replace("@data\n", ""), "line 5: expected @attribute lines and then @data"),
        (CLEAN[:40].rpartition("\n")[0], "no @data line"),
        (HEADER, "no rows of data"),
        ("@relation r\n" + "@attribute a real\n" * 4000 + "@data\n" + "{}\n" * 60_000, "240,000,000 cells"),
        ("@relation r\n" + "@attribute a real\n" * 6000 + "@data\n", "6,000 columns"),
    ],
    ids=lambda value: value if len(value) < 70 else "file",
)
def test_bad_files_are_refused_by_line(load, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(content, "table.arff")
