import importlib
import json
import logging
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ndse
from ndse.datasets import reference
from ndse.io.writers import serialise
from tests.openml_server import OpenMLServer


@pytest.fixture
def table1(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    yield importlib.import_module("table1")
    logging.disable(logging.NOTSET)


def paper_vectors():
    return dict(zip([entry.key for entry in reference.entries()], reference.table("paper").vectors, strict=True))


def results(folder):
    return {path.relative_to(folder): json.loads(path.read_text())["error"] for path in folder.rglob("*.json")}


def test_quick_mode_fills_the_table_and_resumes(table1, tmp_path, capsys):
    arguments = ["--quick", "--out", str(tmp_path)]
    table1.main(arguments)
    table, saved = capsys.readouterr().out, results(tmp_path)
    assert "not run" not in table and all(f"| {method} |" in table for method in table1.METHODS)

    kept = next((tmp_path / "quick-bundled-seed-0" / "gmm").iterdir())
    written = kept.stat().st_mtime_ns
    shutil.rmtree(tmp_path / "quick-bundled-seed-0" / "vect")
    table1.main([*arguments, "--stages"])
    assert "not run" in capsys.readouterr().out
    table1.main(arguments)
    assert capsys.readouterr().out == table and results(tmp_path) == saved
    assert kept.stat().st_mtime_ns == written


def test_seeded_runs_leave_out_the_twenty_nearest(table1, monkeypatch):
    vectors, paper = paper_vectors(), reference.table("paper")
    monkeypatch.setattr(table1, "real_datasets", lambda corpus: list(vectors.items()))
    sigmas = np.array(list(paper.sigmas["std"].values()))
    target = ndse.Target(paper.names, vectors["56"], vectors["56"], sigmas, np.ones(29))
    starts = table1.starts_for(target, table1.Experiment("corpus", None, 0, ()))
    left_out = vectors.keys() - set(starts)
    assert len(left_out) == 20 and {"56", "vote"} <= left_out
    assert max(target.error(vectors[key]) for key in left_out) <= min(target.error(vectors[key]) for key in starts)


def test_starts_can_come_from_openml(table1, monkeypatch):
    vectors, vote = paper_vectors(), ndse.load("vote")
    table1.common.vectors("paper")
    chosen = [entry for entry in reference.entries() if entry.key in ("56", "trains")]
    monkeypatch.setattr(reference, "entries", lambda: chosen)
    with OpenMLServer() as server:
        server.use(monkeypatch)
        server.add(56, "vote", serialise(vote, "arff"))
        [(loaded, vector)] = table1.real_datasets.__wrapped__("openml")
    assert np.array_equal(loaded.dataset.X, vote.X)
    assert np.array_equal(vector, vectors["56"])


def test_a_missing_folder_is_refused(table1, tmp_path):
    with pytest.raises(SystemExit, match="nowhere is not a folder"):
        table1.main(["--data", "nowhere", "--methods", "vect-seeded", "--out", str(tmp_path)])


def test_the_script_runs_on_two_workers(table1, tmp_path):
    arguments = ["--quick", "--methods", "ndse", "--stages", "cells", "--jobs", "2", "--out", tmp_path]
    subprocess.run([sys.executable, table1.__file__, *arguments], check=True, capture_output=True)
    assert len(list(tmp_path.rglob("*.json"))) == len(table1.optimizers_of("ndse"))
