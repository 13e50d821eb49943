"""Programs written for release 0.1 keep working, and the folders that it wrote open whole."""

import importlib
import json
import runpy
import shutil
from pathlib import Path

import pytest
import typer

import ndse
from ndse.cli import _application, main
from ndse.core import registry

RELEASE = Path(__file__).parent / "fixtures" / "release-0.1"
MADE = runpy.run_path(str(RELEASE / "make.py"))
THEN = json.loads((RELEASE / "interface.json").read_bytes())
TINY = "--target labor --budget 3 --rows 24 --columns 2 --features cor.mean"


@pytest.fixture
def old(tmp_path, monkeypatch):
    """Copies one of the release's folders to `out`, in the working folder."""
    monkeypatch.chdir(tmp_path)
    return lambda name: Path(shutil.copytree(RELEASE / name, "out"))


def datasets(folder):
    return {path.name: path.read_bytes() for path in (folder / "datasets").iterdir()}


@pytest.mark.parametrize(("module", "name"), [(one, name) for one in ("ndse", "ndse.testing") for name in THEN[one]])
def test_a_public_name_takes_the_same_calls(module, name):
    thing = getattr(importlib.import_module(module), name)
    then, now = (
        {name: rest for name, *rest in map(str.split, one["parameters"])}
        for one in (THEN[module][name], MADE["interface"](thing))
    )
    positional = [name for name, (kind, *_) in then.items() if kind != "KEYWORD_ONLY"]
    assert list(now)[: len(positional)] == positional
    assert all(set(rest) <= set(now[name]) for name, rest in then.items())
    assert all("optional" in now[name] for name in now.keys() - then.keys())
    assert [attribute for attribute in THEN[module][name]["attributes"] if not hasattr(thing, attribute)] == []


@pytest.mark.parametrize("command", THEN["flags"])
def test_a_command_keeps_its_flags(command):
    now = typer.main.get_command(_application()).commands[command]
    assert {flag for flag in THEN["flags"][command] if flag[0] == "-"} <= {f for one in now.params for f in one.opts}


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind, names in THEN["plugins"].items() for name in names])
def test_a_plugin_keeps_its_options(kind, name):
    if kind == "extractor":
        assert ndse.extractor(name, tree_seed=1).names
    else:
        assert set(THEN["plugins"][kind][name]) <= registry.parameters(registry.find(kind, name)).keys()


@pytest.mark.parametrize(
    "line",
    [
        "describe --drop alcohol ash wine --json",
        "describe wine --drop=alcohol ash --json",
        "describe --json --drop alcohol --drop ash -- wine",
        "describe --drop alcohol ash --label class --json wine",
    ],
)
def test_a_flag_takes_several_values_in_every_way(line, capsys):
    assert main(line.split()) == 0
    assert json.loads(capsys.readouterr().out)["nr_attr"] == 11


@pytest.mark.parametrize("name", ["studied", "fill", "distilled", "result-killed"])
def test_a_folder_verifies(name):
    assert ndse.verify(RELEASE / name).problems == []


@pytest.mark.parametrize(("name", "line"), [("studied", MADE["SUITE"]), ("fill", MADE["FILL"])])
def test_a_finished_folder_is_left_as_it_is(name, line, old):
    files = {path: path.read_bytes() for path in old(name).rglob("*") if path.is_file()}
    assert main([*line.split(), "--out", "out"]) == 0
    assert {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()} == files


@pytest.mark.parametrize(("name", "line"), [("suite-interrupted", MADE["SUITE"]), ("fill-interrupted", MADE["FILL"])])
def test_an_interrupted_folder_resumes_with_its_datasets(name, line, old):
    before = datasets(out := old(name))
    assert main([*line.split(), "--out", "out"]) == 0
    assert before and before.items() < datasets(out).items() and ndse.verify(out).ok


def test_a_dataset_that_was_killed_before_its_note_is_made_again(old):
    out = old("suite-interrupted")
    (out / "datasets" / "trains_1.csv").write_text("x1,class\n")
    assert main([*MADE["SUITE"].split(), "--out", "out"]) == 0 and ndse.verify(out).ok


def test_a_study_runs_again_to_the_same_scores(old):
    scores = (old("studied") / "metadata.csv").read_text()
    ndse.study("out", classifiers=["nb", "tree"], splits=0)
    assert "algo_nb" in scores and Path("out/metadata.csv").read_text() == scores


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("distilled", f"generate {TINY}"),
        ("result-killed", f"generate {TINY}"),
        ("studied", f"suite {TINY.replace('target', 'from')}"),
        ("fill-interrupted", f"suite {TINY.replace('target', 'from')}"),
    ],
)
def test_a_folder_is_known_by_its_record_and_replaced_only_by_force(name, line, old):
    out = old(name)
    assert main([*line.split(), "--out", "out"]) == 2
    assert main([*line.split(), "--out", "out", "--force"]) == 0
    assert ndse.verify(out).ok and not (out / "study" / "study.json").exists()
