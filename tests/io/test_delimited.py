import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest

from ndse.core.errors import InputError
from ndse.io import limits

CLEAN = """width,count,town,kind
1.5,1200,Köln,ill
2.25,7,York,well
,15,York,ill
-0.5,3400,None,well
4.75,22,Köln,ill
3.5,9,,well
"""
X = [[1.5, 1200, 0], [2.25, 7, 2], [2.25, 15, 2], [-0.5, 3400, 1], [4.75, 22, 0], [3.5, 9, 0]]
HEADER, BODY = CLEAN.split("\n", 1)
FRAME = pd.read_csv(io.StringIO(CLEAN), keep_default_na=False, dtype=str)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SPACED = CLEAN.replace("\n,", "\nNA,").replace(",,", ",?,")


def each_line(pattern):
    return "".join(pattern.format(line) + "\n" for line in CLEAN.splitlines())


FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": SPACED.replace(",", " "),
    "aligned": SPACED.replace(",", "  \t ").replace("\n", " \n  "),
    "decimal commas": GERMAN,
    "decimal commas, no header": GERMAN.split("\n", 1)[1],
    "decimal commas between spaces": SPACED.replace(",", " ").replace(".", ","),
    "quoted decimal commas": re.sub(r"(-?\d)\.(\d+)", r'"\1,\2"', CLEAN),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("3400", '"3,400"'),
    "thousands points": GERMAN.replace("1200", "1.200").replace("3400", "3.400"),
    "thousands spaces": GERMAN.replace("1200", "1\u00a0200").replace("3400", "3 400"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "negative in brackets": CLEAN.replace("-0.5", "(0.5)"),
    "trailing minus": CLEAN.replace("-0.5", "0.5-"),
    "plus sign": CLEAN.replace("1.5", "+1.5"),
    "units": re.sub(r"(\.\d+)", r"\1 cm", CLEAN),
    "percent": re.sub(r"(\.\d+)", r"\1%", CLEAN),
    "currency": re.sub(r"(\d\.\d+)", r"$\1", CLEAN),
    **{name: CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "cp1252"]},
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "crlf": CLEAN.replace("\n", "\r\n") + "\x1a",
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Patients, spring 2024\n\n" + CLEAN,
    "padded title": "Patients,,,\nSource:,clinic,,\n,,,\n" + CLEAN,
    "title as wide as the table": "Patients, York, spring, final\n\n" + CLEAN,
    "title, no header": "Patients of spring\n" + BODY,
    "sep line": "sep=;\n" + GERMAN,
    "comments": "# made by a script\n" + CLEAN.replace("4.75", "# second day\n4.75"),
    "footnote": CLEAN + "\nSource: the clinic\n",
    "total": CLEAN + "Total,4653,,\n",
    "header twice": CLEAN.replace("4.75", HEADER + "\n4.75"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "empty columns": each_line(",{},,"),
    "commas after the rows only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "no header": BODY,
    "numbered header": "0,1,2,3\n" + BODY,
    "years as header": "2019,2020,town,kind\n" + BODY,
    "pandas index": FRAME.to_csv(),
    "pandas index twice": pd.read_csv(io.StringIO(FRAME.to_csv()), keep_default_na=False).to_csv(),
    "R row names": FRAME.set_axis(range(1, 7)).to_csv(index_label=False),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "padding": CLEAN.replace(",", " , "),
    "case": CLEAN.replace("7,York,well", "7,YORK,Well"),
    "separate accent": CLEAN.replace("22,Köln", "22,Ko\u0308ln"),
    **{f"gap {gap}": CLEAN.replace("\n,", f"\n{gap},").replace(",,", f",{gap},") for gap in ["?", "NA", "N/A", " "]},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(load, form):
    dataset = load(FORMS[form])
    assert dataset.X.tolist() == X
    assert dataset.y.tolist() == [0, 1, 0, 1, 0, 1]
    assert dataset.schema.columns[2].levels[:2] == ("Köln", "None")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        (",,\n,,\n", "only empty cells"),
        (HEADER, "no rows of data"),
        (bytes(range(256)) * 4, "binary file"),
        (CLEAN.replace("York", "Yo\0rk"), "zero bytes"),
        (CLEAN.replace("York", "Yo\0rk") + " ", "zero bytes"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "Save it as plain xlsx"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged gzip"),
        (CLEAN.encode("utf-16")[:-1], "damaged text"),
        ("a\n1\n2\n", "only one column"),
        (CLEAN.replace("7,York", "7"), "line 3: the row has 3 cells, but the other rows have 4"),
        (CLEAN.replace("2.25", "2,25"), "line 3: the row has 5 cells"),
        (CLEAN + "5.5", "line 8: the row has 1 cell"),
        ("width,town,kind\n" + BODY, "line 1: the row has 3 cells"),
        ("x,kind\n1,5,a\n2,7,b\n4,1,a\n", "line 1: the row has 2 cells"),
        ("x,kind,note\n1,a,\n2,5,b,\n3,a,late\n4,b,\n5,a,\n", "line 3: the row has 4 cells"),
        (CLEAN.replace("York,well", 'York,"well'), "line 3: a quote is not closed"),
        ("a,b;c\nd,e;f\ng,h;i\n", "separator is ambiguous"),
        ("x;kind\n1,234;a\n2,345;b\n", "line 2: the number '1,234' in column 'x' is ambiguous"),
        ("x;kind\n1,5;a\n2.5;b\n", "line 3: the number format of column 'x' is ambiguous"),
        (CLEAN.replace("4.75", "-inf"), "line 6: column 'width' holds an infinite value"),
        (CLEAN.replace("4.75", "1e999"), "line 6: column 'width' holds an infinite value"),
        (CLEAN.replace("4.75", "#DIV/0!"), "line 6: column 'width' holds numbers, but also '#DIV/0!'"),
        ("x," * 5000 + "kind\n" + "1," * 5000 + "a\n", "5,001 columns, and the limit is 5,000"),
        (gzip.compress(b"1," * 3_000_000), "a line longer than"),
        (gzip.compress(b"1,a\n" * 1_000_000) * 500, "limit of 10,000,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "file",
)
def test_bad_files_are_refused_by_name_and_cause(load, content, message):
    with pytest.raises(InputError, match=re.escape(message)) as refusal:
        load(content)
    assert "table.csv" in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_too_many_cells_are_refused_before_the_rows_are_read(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match="cells, and the limit is 1,000"):
        load(HEADER + "\n" + BODY * 50 + "a ragged,row\n")


@pytest.mark.parametrize(
    ("first", "rest", "rows"),
    [
        ("colour,size,kind", "red,big,a\nblue,big,b\nred,small,a\nblue,small,b\n", 4),
        ("red,small,b", "red,big,a\nblue,big,b\nred,small,a\nblue,small,b\n", 5),
        ("1.5,2.5,rare", "1,2,a\n2,3,b\n3,1,a\n1,1,b\n", 5),
        ("0,1,1", "1,0,0\n0,0,1\n1,1,0\n0,1,0\n", 5),
        ("0,1,2", "1,0,0\n0,0,1\n1,1,0\n0,1,0\n", 4),
        ("400,415,470,kind", "1,2,1,a\n2,3,2,b\n3,1,4,a\n1,1,2,b\n", 4),
    ],
)
def test_a_header_is_told_from_a_first_row(load, first, rest, rows):
    assert len(load(f"{first}\n{rest}").y) == rows


def test_a_wide_table_with_numbered_columns_has_a_header(load):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (8, 150)))
    assert len(load(frame.to_csv(index=False)).y) == 8


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
@pytest.mark.parametrize("word", ["€5", "™", "ÀÉÎ"])
def test_symbols_do_not_change_the_encoding(load, encoding, word):
    dataset = load(f"x,w,class\n5.81,z,a\n5.01,{word},b\n8.79,{word},a\n".encode(encoding))
    assert set(dataset.schema.columns[1].levels) == {"z", word}


def test_quoted_cells_keep_separators_and_line_breaks(load):
    dataset = load('"a; b",note,kind\n1,"x, y; z",a\n2,"two\nlines",b\n3,"say ""hi""",a\n')
    assert dataset.schema.columns[0].name == "a; b"
    assert dataset.schema.columns[1].levels == ('say "hi"', "two\nlines", "x, y; z")


def test_an_unnamed_first_column_of_measurements_stays(load):
    assert load(",x,kind\n0.5,1,a\n0.7,2,b\n").X.tolist() == [[0.5, 1], [0.7, 2]]


@pytest.mark.parametrize(
    ("form", "notice"),
    [
        ("title", "Skipped 1 line above the table"),
        ("no header", "seems to have no header"),
        ("pandas index", "a saved index"),
        ("footnote", "line 9"),
        ("total", "Dropped 1 row without a class"),
        ("decimal commas", "',' as the decimal mark in 'width'"),
        ("thousands points", "'.' as a thousands separator in 'count'"),
        ("units", "without their 'cm' in 'width'"),
    ],
)
def test_each_guess_is_told(load, notices, form, notice):
    load(FORMS[form])
    assert notice in notices.text


def column_file(cells, separator=";", other="1234"):
    rows = [["x", "other", "kind"], *zip(cells.split("|"), other, "abab", strict=True)]
    return "".join(separator.join(row) + "\n" for row in rows)


DECIMAL_COMMAS, DECIMAL_POINTS = ["0,5", "1", "2", "3"], ["0.5", "1", "2", "3"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        *[(column_file("610|950|1.200|2.450", separator), [610, 950, 1200, 2450]) for separator in ";\t|"],
        (column_file("610 €|950 €|1.200 €|2.451 €"), [610, 950, 1200, 2451]),
        (column_file("9500|-12.500|13.001|14.002"), [9500, -12500, 13001, 14002]),
        (column_file("50.329 €|1.001 €|2.002 €|3.003 €", other=DECIMAL_COMMAS), [50329, 1001, 2002, 3003]),
        (column_file("50.329|1.001|2.002|3.003", other=["1.200.000", "1", "2", "3"]), [50329, 1001, 2002, 3003]),
        (column_file("50.329|1.001|2.002|3.003", other=["1.200", "950", "2", "3"]), [50329, 1001, 2002, 3003]),
        (column_file("0.125|1.5|2.250|100"), [0.125, 1.5, 2.25, 100]),
        (column_file("0.125|1.500|2.250|3.125"), [0.125, 1.5, 2.25, 3.125]),
        (column_file("1.125|1.500|2.250|3.125", other=DECIMAL_POINTS), [1.125, 1.5, 2.25, 3.125]),
        (column_file("1.125|1.500|2.250|3.125", ","), [1.125, 1.5, 2.25, 3.125]),
        (column_file("610|950|1.200|2.450", ",", DECIMAL_POINTS), [610, 950, 1.2, 2.45]),
    ],
)
def test_points_mark_thousands_where_the_file_shows_it(load, content, expected):
    assert load(content).X[:, 0].tolist() == expected
    assert load(content, label="x", drop="kind", task="regression").y.tolist() == expected


@pytest.mark.parametrize(
    "content",
    [
        column_file("7|15|1.200|2.450"),
        column_file("610|950|1.201|2.451"),
        column_file("610|950|1.200|2.450", other=DECIMAL_POINTS),
        column_file("610|950|1.200|2.450", ","),
        *[column_file("7 €|15 €|50.329 €|61.204 €", separator) for separator in ";,\t"],
    ],
)
@pytest.mark.parametrize("options", [{}, {"label": "x", "task": "regression"}])
def test_a_point_that_may_mark_thousands_is_refused(load, content, options):
    with pytest.raises(InputError, match=r"line 4: the number '[\d.]+' in column 'x' is ambiguous, as its point"):
        load(content, **options)


def test_the_advice_for_an_ambiguous_point_works(load):
    with pytest.raises(InputError, match=r"write '1\.2010' there"):
        load(column_file("1.201|2.451|3.001|4.002"))
    assert load(column_file("1.2010|2.451|3.001|4.002")).X[:, 0].tolist() == [1.201, 2.451, 3.001, 4.002]


def test_a_point_between_tabs_is_decimal_and_doubted(load, notices):
    assert load(column_file("1.201|2.451|3.001|4.002", "\t")).X[0, 0] == 1.201
    assert "decimal mark in 'x', though three digits always follow it" in notices.text


@pytest.mark.parametrize("options", [{"label": "other", "task": "regression"}, {"drop": "other"}])
def test_the_label_and_a_dropped_column_show_the_notation_too(load, options):
    content = column_file("7|15|1.201|2.451", other=DECIMAL_COMMAS)
    assert load(content, **options).X[:, 0].tolist() == [7, 15, 1201, 2451]


@pytest.mark.parametrize("word", ["£5", "5 €", "España", "Tromsø", "Århus", "½", "naïve", "crème", "„Größe“", "Œuf"])
def test_windows_1252_is_never_taken_for_another_code_page(load, word):
    assert word in load(CLEAN.replace("Köln", word).encode("cp1252")).schema.columns[2].levels


@pytest.mark.parametrize(
    ("word", "encoding", "shown"),
    [("Москва", "cp1251", "'Ìîñêâà'"), ("Plzeň", "cp1250", "'Plzeò'"), ("Šťáhlavy", "cp1250", "áhlavy'")],
)
def test_another_code_page_gets_a_warning_that_shows_the_words(load, notices, word, encoding, shown):
    load((HEADER + "\n" + BODY.replace("Köln", "York") * 3000 + f"1,2,{word},ill\n").encode(encoding))
    (warning,) = [record.getMessage() for record in notices.records if record.levelname == "WARNING"]
    assert shown in warning and "another encoding" in warning and "Save it as UTF-8" in warning


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("word", ["Москва", "Łódź", "Bath"])
def test_unicode_gives_the_words_without_a_warning(load, notices, encoding, word):
    assert word in load(CLEAN.replace("Köln", word).encode(encoding)).schema.columns[2].levels
    assert "UTF-8" not in notices.text


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        ("""\"small, boxed"|large|'odd'|odd""", {"small, boxed", "large", "'odd'", "odd"}),
        ("""\"small, boxed"|'very odd'|large|large""", {"small, boxed", "'very odd'", "large"}),
        ("'odd'|odd|odd|odd", {"'odd'", "odd"}),
        ("large|large|large|'odd'", {"'odd'", "large"}),
        ("very odd|'very odd'|large|large", {"very odd", "'very odd'", "large"}),
        ("'odd'|'large'|?|'odd'", {"odd", "large"}),
        ("'very odd'|large|radio/tv|'<0'", {"very odd", "large", "radio/tv", "<0"}),
    ],
)
@pytest.mark.parametrize("title", ["", '"Sizes, spring",,\n\n'])
def test_apostrophes_are_quotes_only_in_a_file_that_quotes_with_them_throughout(load, title, cells, levels):
    assert set(load(title + column_file(cells, ",")).schema.columns[0].levels) == levels
