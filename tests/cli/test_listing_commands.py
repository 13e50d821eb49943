import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ndse
from ndse.cli import _COMMANDS
from ndse.datasets import reference


@pytest.fixture
def table(cli):
    rows = np.random.default_rng(0).normal(size=(20, 4))
    lines = [",".join([*map(str, row), "7", "ab"[number % 2]]) for number, row in enumerate(rows)]
    Path("table.csv").write_text("\n".join(["a,b,c,d,[red]flat\x1b[0m,class", *lines]))


def test_help_imports_nothing_heavy():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "ndse", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported and "generate" in ran.stdout
    assert not imported & {"numpy", "pandas", "numba", "matplotlib", "jinja2"}


@pytest.mark.parametrize("name", [command.__name__ for command in _COMMANDS])
def test_every_command_has_help(cli, name):
    ran = cli(f"{name} --help")
    assert ran.status == 0 and f"ndse {name}" in ran.out
    assert "<bool>" not in ran.out


def test_version(cli):
    assert cli("--version").out == f"ndse {ndse.__version__}\n"


def test_describe_json_is_exact_and_a_valid_target(cli, saved, plain_report):
    printed = cli("describe iris --json").out
    assert json.loads(printed) == ndse.describe("iris").to_dict()
    Path("iris.json").write_text(printed)
    assert cli("generate --target iris.json --budget 5 --out o").status == 0
    assert {**saved("o")["target"], "nr_class": saved("o")["classes"]} == json.loads(printed)


def test_describe_json_leaves_out_undefined_features(cli):
    def extract(X, y):
        return np.array([1.5, np.nan])

    extract.names = ("known", "unknowable")
    ndse.register("extractor", "mine", lambda: extract)
    ran = cli("describe iris --features mine --json --quiet")
    assert json.loads(ran.out) == {"known": 1.5, "nr_class": 3}
    assert ran.err.startswith("Warning: ") and "unknowable" in ran.err
    assert re.search("unknowable +undefined", cli("describe iris --features mine").out)


@pytest.mark.parametrize(
    "words",
    [
        "table.csv --drop a b",
        "table.csv --drop a --drop b",
        "--drop a b table.csv",
        "--drop=a b --label class table.csv",
        "--drop a b --quiet table.csv",
        "--drop a b -- table.csv",
    ],
)
def test_drop_takes_several_values(cli, table, words):
    assert json.loads(cli(f"describe --json {words}").out)["nr_attr"] == 2


def test_notices_are_plain_text_on_stderr_until_quiet(cli, table):
    ran = cli("describe table.csv")
    assert "[red]flat\\x1b[0m" in ran.err and "\x1b" not in ran.err and "flat" not in ran.out
    assert "bundled" in cli("describe iris").err
    assert cli("describe iris --quiet").err == ""
    assert "bundled" in cli("describe iris").err


def test_datasets(cli):
    assert re.search(r"^vote +435 +16 +2 +UCI", cli("datasets").out, re.MULTILINE)
    vectors = cli("datasets --reference").out
    assert len(vectors.splitlines()) == 2 + 298
    assert re.search(r"^56 +vote +435 +16$", vectors, re.MULTILINE)


def test_features_lists_sigmas_despite_a_broken_set(cli):
    def broken():
        raise ndse.NdseError("The set is broken.")

    ndse.register("extractor", "broken", broken)
    ran = cli("features")
    rows = {line.split()[1]: line.split() for line in ran.out.splitlines() if line.startswith("core")}
    assert tuple(rows) == ndse.extractor("core").names
    assert float(rows["leaves"][3]) == pytest.approx(reference.table("core").sigmas["std"]["leaves"], rel=1e-3)
    assert "The set is broken." in ran.err


def test_features_all(cli):
    assert re.search(r"^sparsity\.mean +statistical$", cli("features --all").out, re.MULTILINE)


def test_plugins(cli):
    ndse.register("fitness", "mine", lambda: len)
    assert re.search(r"^fitness +ndse.fitness .*distance, mine", cli("plugins").out, re.MULTILINE)
