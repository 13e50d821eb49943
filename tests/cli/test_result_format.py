"""Results that users have saved keep opening, and `result.json` keeps its keys."""

import hashlib
from pathlib import Path

import pytest

import ndse
from ndse.report.result import render_result

ROOT = Path(__file__).resolve().parents[2]
FORMAT_1 = ROOT / "tests" / "fixtures" / "result-format-1"


def test_format_1_still_renders(saved):
    result = saved(FORMAT_1)
    assert hashlib.sha256((FORMAT_1 / result["file"]).read_bytes()).hexdigest() == result["sha256"]
    assert result["sha256"] in render_result([result], [ndse.load(FORMAT_1 / result["file"])])


def test_format_1_serves_as_target_and_start(cli, saved, plain_report):
    ran = cli("generate --budget 5 --out o --target", FORMAT_1 / "result.json", "--init", FORMAT_1)
    assert ran.status == 0
    old, new = saved(FORMAT_1), saved("o")
    assert new["target"] == old["target"]
    assert new["improvements"][0][1] == pytest.approx(old["error"], abs=1e-9)
    assert new["format"] == old["format"] == 1
    assert old.keys() <= new.keys() and old["settings"].keys() <= new["settings"].keys()


def test_every_key_is_documented(cli, saved, small_target, plain_report):
    cli("generate --target small.json --budget 5 --out o")
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    assert [key for key in [*saved("o"), *saved("o")["settings"]] if f"`{key}`" not in page] == []
