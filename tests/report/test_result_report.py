import json
import math
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import matplotlib
import numpy as np
import pytest

import ndse
from ndse import Column, Dataset, Schema
from ndse.report.data_view import view_data
from ndse.report.result import render_result
from ndse.report.search_charts import _flatten, convergence_chart

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

SAVED = Path(__file__).resolve().parents[1] / "fixtures" / "result-format-1" / "result.json"
HOSTILE = "<img src=x>$\\frac{$漢\x1b"
SHOWN = "<img src=x>$\\frac{$漢\\x1b"


class Page(HTMLParser):
    """A page's tags, their attributes, and its words, as a browser would read them."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.words = [], [], []
        self.feed(html)
        self.text = " ".join(" ".join(self.words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.words.append(data)


def table(rows=40, columns=3, classes=2, schema=None):
    return Dataset(np.random.default_rng(0).normal(size=(rows, columns)), np.arange(rows) % classes, schema)


def entry(features=None, **changes):
    """The saved record, with another target if `features` maps names to wanted and achieved values."""
    record = json.loads(SAVED.read_bytes())
    if features is not None:
        record["target"] = {name: wanted for name, (wanted, _) in features.items()}
        record["achieved"] = {name: achieved for name, (_, achieved) in features.items()}
        record["residuals"] = {name: achieved - np.mean(wanted) for name, (wanted, achieved) in features.items()}
        record["sigmas"] = record["weights"] = dict.fromkeys(features, 1.0)
    return record | {"misses": {}} | changes


@pytest.fixture(scope="module")
def full_entry():
    return entry(
        error=0.1234,
        distance=0.1234,
        other_seed_errors={"1": 0.2345, "2": 0.3456, "3": math.nan},
        nearest_real={"key": "13", "name": "breast-cancer", "error": 4.567},
        duplicate_share=0.125,
        copied_share=0.0625,
    )


@pytest.fixture(scope="module")
def html(full_entry):
    return render_result([full_entry], [table()])


def test_it_states_the_error_and_what_qualifies_it(html):
    page = Page(html)
    for fact in (
        "Error 0.1234",
        "Other tree seeds 0.3456 the worst of the errors 0.2345, 0.3456, undefined",
        "Nearest real dataset 4.567 the error of breast-cancer",
        "Duplicate rows 12.5%",
        "Copied rows 6.2%",
        "Among 298 real datasets",
    ):
        assert fact in page.text
    assert page.tags.count("svg") == 5


def test_it_is_self_contained(html):
    page = Page(html)
    ids = [value for name, value in page.attributes if name == "id"]
    links = {value for name, value in page.attributes if name.endswith(("href", "src"))}
    links |= set(re.findall(r"url\((.*?)\)", html))
    assert len(ids) == len(set(ids))
    assert links and links <= {f"#{one}" for one in ids}
    assert "://" not in html and "script" not in page.tags


def test_it_neither_reads_nor_changes_matplotlibs_settings(html, full_entry):
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True, "lines.linewidth": 9}):
        assert render_result([full_entry], [table()]) == html
        assert (matplotlib.rcParams["font.size"], matplotlib.rcParams["svg.hashsalt"]) == (30, None)


def test_names_stay_text():
    schema = Schema((Column(HOSTILE), Column("b", (HOSTILE, "z"))), HOSTILE + "y", (HOSTILE, "_other"))
    dataset = Dataset([[0.5, 0], [1.5, 1], [2.5, 0]], [0, 1, 0], schema)
    source = {"kind": "file", "name": HOSTILE + "\udcff"}
    record = entry({HOSTILE: (1, 2)}, source=source, parents=[source], summary={HOSTILE: HOSTILE})
    html = render_result([record], [dataset])
    page = Page(html.encode().decode())
    assert "img" not in page.tags and "\x1b" not in html
    assert f"A synthetic dataset for {SHOWN}" in page.text
    figures = re.findall("<svg.*?</svg>", html)
    assert sum(SHOWN in Page(figure).words for figure in figures) == 2
    assert "no map" in page.text


def test_several_datasets_with_a_range_and_an_interrupt():
    wanted = {"cor.mean": ([0.2, 0.4], 0.3)}
    entries = [entry(wanted), entry(wanted, file="dataset-2.csv", error=7.25, status="interrupted")]
    text = Page(render_result(entries, [table(columns=1), table()])).text
    assert "2 synthetic datasets" in text and "dataset-2.csv 7.25" in text
    assert "cor.mean 0.2 to 0.4 0.3" in text and "was interrupted" in text


def test_an_undefined_feature_is_not_shown_as_met():
    features = {"cor.mean": (0.3, math.nan), "leaves": (5, 5), "sparsity.mean": (0.1, 0.2)}
    text = Page(render_result([entry(features, status="time limit")], [table()])).text
    assert "cor.mean 0.3 undefined undefined" in text
    assert "only 2 of the target's features" in text and "time limit" in text


def test_without_a_target_it_shows_the_fitness_facts():
    record = entry({}, source=None, error=-0.5, summary={"auroc": {"nb": 0.9375}})
    for key in ("residuals", "sigmas", "weights", "distance", "nearest_real", "other_seed_errors", "misses"):
        del record[key]
    text = Page(render_result([record], [table()])).text
    assert "Error -0.5 the fitness's cost" in text and "auroc nb 0.9375" in text
    assert "Residuals" not in text and "real dataset" not in text


def test_a_large_table_with_many_classes_stays_small():
    view = view_data(table(rows=100_000, columns=8, classes=25))
    assert len(view.scatter) + len(view.panels) < 300_000
    assert len({colour for colour, _, _ in view.legend}) == 21
    assert view.legend[-1][1:] == ("other classes", 20_000)


def test_the_scatterplot_matrix_has_the_columns_that_part_the_classes():
    plain = table(rows=200, columns=9)
    panels = view_data(Dataset(plain.X + np.outer(plain.y, [0, 0, 3, 0, 3, 0, 0, 3, 3]), plain.y)).panels
    assert (
        set(re.findall(r">(x\d)<", panels)) == {"x3", "x5", "x8", "x9"}
        and len(re.findall(r"M \S+ \S+ L", panels)) > 6 * 200
    )


def test_constant_and_huge_columns_are_drawn():
    X = table().X * [0, 1e200, 1]
    assert view_data(Dataset(X, table().y)).scatter.count("<use") >= len(X)


@pytest.mark.parametrize("errors", [[0.0], [5.0, 1e-30, 0.0], [1.0, -3.0], np.geomspace(1e6, 1e-3, 50_000)])
def test_convergence_on_any_scale(errors):
    record = {"improvements": list(enumerate(errors, 1)), "evaluations": len(errors)}
    svg = convergence_chart([record], None, 5)
    assert len(svg) < 40_000 and "nan" not in svg and "mathdefault" not in svg


def test_the_map_puts_a_target_on_the_real_dataset_that_it_equals():
    real = table(columns=5).X
    points, _ = _flatten(real, np.vstack([real, real[7], real[7] + 50]), list("abcde"))
    assert points[-2] == pytest.approx(points[7])
    assert np.linalg.norm(points[-1] - points[7]) > 1


@pytest.mark.skipif(shutil.which("chromium") is None, reason="chromium is not on the PATH")
def test_a_browser_lays_it_out_on_a_narrow_screen(html, tmp_path):
    # The report forbids scripts, so a page around it does the measuring.
    (tmp_path / "report.html").write_text(html, encoding="utf-8")
    (tmp_path / "probe.html").write_text(
        """<iframe src="report.html" width="400" onload="
        const page = this.contentDocument, root = page.documentElement;
        document.title = JSON.stringify({
          overflow: root.scrollWidth - root.clientWidth,
          heights: [...page.querySelectorAll('svg')].map(svg => svg.getBBox().height),
          layout: this.contentWindow.getComputedStyle(page.querySelector('.cards')).display})"></iframe>"""
    )
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    flags += "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    shown = subprocess.run(
        [*command, (tmp_path / "probe.html").as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    )
    measured = json.loads(re.search("<title>(.*)</title>", shown.stdout)[1])
    assert (measured["overflow"], measured["layout"]) == (0, "grid")
    assert len(measured["heights"]) == 5 and min(measured["heights"]) > 100


def test_reference_vectors_with_undefined_values_stay_off_the_map(tmp_path):
    result = ndse.generate({"nr_inst": 40, "n1": 0.3, "n2.mean": 0.4, "c1": 0.9}, features="n1,n2.mean,c1", budget=3)
    assert result.record["nearest_real"]["error"] < 10
    assert "Among 281 real datasets" in (result.save(tmp_path) / "report.html").read_text(encoding="utf-8")
