import sys
from pathlib import Path

import pytest

import ndse

pytestmark = pytest.mark.usefixtures("small_target")


def assert_refused(ran, *words):
    assert (ran.status, ran.out) == (2, "")
    (line,) = ran.err.splitlines()
    assert line.startswith("Error: ")
    assert all(word in line for word in words), line
    assert not any(path.is_dir() for path in Path().iterdir())


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", ["--target"]),
        ("--target small.json --order nb,knn", ["--fitness ranking"]),
        ("--target voet", ["vote"]),
        ("--target absent.json", ["absent.json"]),
        ("--target vote --features cor.maen", ["cor.mean"]),
        ("--target vote --method guidde --out a/b", ["guided"]),
        ("--target vote --optimizer nsga", ["nsga2"]),
        ("--target vote --fitness distnace", ["distance"]),
        ("--target vote --label clas", ["Class"]),
        ("--target small.json --format xls --out a", ["xls", "parquet"]),
        ("--target small.json --scale mad", ["robust"]),
        ("--target small.json --budget 0", ["budget"]),
        ("--target small.json --budget many", ["--budget", "ndse generate --help"]),
        ("--target small.json --bugdet 5", ["--budget"]),
        ("--target small.json --time nan", ["--time"]),
        ("--target small.json --count 0", ["count"]),
        ("--target small.json --seed -1", ["seed"]),
        ("--target small.json --rows 99999999", ["rows"]),
        ("--target small.json --class-weights 0.5;0.5", ["--class-weights", "0.5;0.5"]),
        ("--target small.json --class-weights=", ["--class-weights"]),
        ("--target small.json --weight leaves", ["NAME=VALUE"]),
        ("--target small.json --weight leafs=2", ["'leaves'"]),
        ("--target small.json --weight leaves=1 --weight leaves=2", ["twice"]),
        ("--target small.json --option colour=red", ["colour"]),
        ("--target small.json --option seed=3", ["seed", "flag"]),
        ("--target small.json --option order=a --order b", ["'order'", "its own flag"]),
        ("--target small.json --init", ["--init"]),
        ("--target small.json --out small.json", ["--out"]),
    ],
)
def test_a_bad_flag_is_refused_in_one_line(cli, flags, words):
    assert_refused(cli(f"generate --quiet {flags}"), *words)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"nr_inst": 120, "nrattr": 4, "skewness": 0.3}', ["nr_attr", "skewness.mean"]),
        ('{"cor.mean": NaN}', ["cor.mean", "finite"]),
        ('{"cor.mean": 1.2}', ["cor.mean", "between 0 and 1"]),
        ('{"nr_inst": -5}', ["nr_inst", "at least"]),
        ('{"nr_inst": 1e9, "nr_attr": 10}', ["rows"]),
        ('{"nr_inst": 100', ["not valid JSON"]),
        ('{"[/red]\\u001b[2J\\n": "x"}', ["[/red]\\x1b[2J\\n"]),
    ],
)
def test_a_bad_target_is_refused_in_one_line(cli, content, words):
    Path("target.json").write_text(content)
    assert_refused(cli("generate --quiet --target target.json"), *words)


@pytest.mark.parametrize(
    ("line", "flag"), [("generate vote", "Write --target"), ("suite iris --out s", "Write --from")]
)
def test_a_subject_without_its_flag_is_told_the_flag(cli, line, flag):
    assert_refused(cli(line), flag)


def test_a_path_without_its_suffix_names_the_file(cli):
    Path("table.parquet").touch()
    assert_refused(cli("describe ./table"), "Did you mean 'table.parquet'")


def test_a_misspelt_folder_is_named(cli):
    Path("my-tables").mkdir()
    ran = cli("suite --from my-tabels --out s")
    assert ran.status == 2 and "'my-tables'" in ran.err


def test_a_reference_vector_is_not_called_unknown_when_its_rows_are_wanted(cli):
    ran = cli("describe fertility")
    assert ran.status == 1 and "only the vector" in ran.err and "NDSE_OFFLINE" in ran.err


def test_an_unknown_command_names_the_nearest(cli):
    assert_refused(cli("genrate"), "generate")


def test_a_search_without_a_defined_cost_fails(cli):
    ndse.register("fitness", "undefined", lambda: lambda dataset: float("nan"))
    ran = cli("generate --fitness undefined --method ndse --budget 5")
    assert ran.status == 1 and "None of the 5 candidates" in ran.err
    assert not Path("ndse-out").exists()


@pytest.mark.parametrize("module", ["metafeatures.py", "metafeatures/__init__.py"])
def test_a_module_that_hides_ours_is_named_and_not_run(cli, monkeypatch, tmp_path, module):
    Path(module).parent.mkdir(exist_ok=True)
    Path(module).write_text("raise SystemExit('ran')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "metafeatures", raising=False)
    ran = cli("describe vote")
    assert ran.status == 1 and str(tmp_path / "metafeatures") in ran.err and "Rename it" in ran.err
    with pytest.raises(ndse.NdseError, match="hides"):
        ndse.describe("vote")


def test_an_option_named_like_a_flag_of_the_command_is_refused(cli):
    assert_refused(cli("fill --option bins=3 --out gaps"), "bins", "its own flag")
