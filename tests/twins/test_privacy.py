"""Nothing of a few real rows is in any file of any command."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import ndse
from ndse.cli import main

SALARY = 9_876_543


@pytest.fixture(scope="module")
def staff():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "email": [f"someone{n}@firm.org" for n in range(120)],
            "hired": (pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 10**8, 120), "s")).astype(str),
            "illness": ["Huntington", *rng.choice(["none at all", "asthma"], 119)],
            "age": rng.normal(45, 9, 120).round(4),
            "salary": [SALARY, *rng.integers(30_000, 90_000, 119)],
        }
    )
    return table.assign(
        grade=["president", *np.where(table["age"][1:] + rng.normal(0, 5, 119) > 45, "senior", "junior")]
    )


def assert_hides(staff, folder):
    text = "\n".join(file.read_text() for file in folder.rglob("*.*") if file.is_file())
    words = [*staff["email"], *staff["hired"], "Huntington", "president"]
    assert [word for word in words if word in text] == []
    numbers = np.array(re.findall(r"(?<![\w.])\d+\.?\d*(?:e\+?\d+)?(?!\w)", text), float)
    assert not np.isclose(numbers, SALARY, rtol=0.001).any()
    assert np.isin(staff["age"], numbers).mean() < 0.1


@pytest.mark.parametrize(
    "command",
    [
        ["twin", "--format", "arff"],
        ["generate", "--method", "model", "--target"],
        ["generate", "--target"],
        ["generate", "--method", "table", "--target"],
        ["suite", "--method", "model", "--from"],
        ["distill"],
    ],
    ids=" ".join,
)
def test_no_command_writes_a_rare_value(staff, tmp_path, command):
    staff.to_csv(tmp_path / "staff.csv", index=False)
    assert main([*command, str(tmp_path / "staff.csv"), "--budget", "6", "--out", str(tmp_path / "out")]) == 0
    assert_hides(staff, tmp_path / "out")
    assert ndse.verify(tmp_path / "out").ok


def test_a_distilled_boundary_shows_no_real_row(staff, tmp_path):
    ndse.distill(staff[["age", "salary", "grade"]], budget=100, out=tmp_path)
    assert_hides(staff, tmp_path)


def test_no_extreme_can_be_worked_out_from_the_model(staff):
    """With the outlier ten times as large, the model is the same."""
    tables = staff, staff.assign(salary=staff["salary"].replace(SALARY, 10 * SALARY))
    first, second = (ndse.twin(table, budget=1, steer=False).model.to_bytes() for table in tables)
    assert first == second


def test_the_report_draws_only_the_twins_rows(staff, tmp_path):
    ndse.twin(staff, budget=2, rows=50, out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    chart = page[page.index("The density of the real rows") :].partition("</svg>")[0]
    assert 2 * 50 <= chart.count("<use ") < 2 * 50 + 60


def test_exposure_is_measured_and_tells_a_model_that_memorises(monkeypatch, tmp_path, capsys):
    rng = np.random.default_rng(0)
    real = pd.DataFrame(rng.normal(size=(600, 6)).round(3), columns=list("abcdef")).assign(
        y=rng.choice(["p", "q"], 600)
    )
    real.to_csv(tmp_path / "real.csv", index=False)
    assert main(["twin", str(tmp_path / "real.csv"), "--budget", "1", "--out", str(tmp_path / "out")]) == 0
    honest = json.loads((tmp_path / "out" / "result.json").read_text())["exposure"]
    assert abs(honest["nearer"] - 0.5) < 0.07 and honest["copies_of_seen"] == 0
    for told in (capsys.readouterr().out, (tmp_path / "out" / "report.html").read_text()):
        assert f"puts {honest['nearer']:.0%} of its own nearer" in told
    monkeypatch.setattr("ndse.models.fitting.chain._significance", lambda *arguments: 0.0)
    monkeypatch.setattr("ndse.models.fitting.chain._LEAST_SMOOTH_LEAF", 1)
    assert ndse.twin(real, budget=1, min_count=1).record["exposure"]["nearer"] > 0.7
