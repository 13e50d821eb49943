import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import ndse
from benchmarks import table1
from ndse.datasets import reference
from ndse.io.writers import serialise
from tests.openml_server import OpenMLServer


def results(folder):
    return {path.relative_to(folder): json.loads(path.read_text())["error"] for path in folder.rglob("*.json")}


def test_quick_mode_fills_the_table_and_resumes(tmp_path, capsys):
    arguments = ["--quick", "--out", str(tmp_path)]
    table1.main(arguments)
    table, saved = capsys.readouterr().out, results(tmp_path)
    assert "not run" not in table and all(f"| {method} |" in table for method in table1.METHODS)

    kept = next((tmp_path / "quick-seed-0" / "gmm").iterdir())
    written = kept.stat().st_mtime_ns
    shutil.rmtree(tmp_path / "quick-seed-0" / "vect")
    table1.main([*arguments, "--stages"])
    assert "not run" in capsys.readouterr().out
    table1.main(arguments)
    assert capsys.readouterr().out == table and results(tmp_path) == saved
    assert kept.stat().st_mtime_ns == written


def test_seeded_runs_leave_out_the_twenty_nearest(monkeypatch):
    vectors, paper = table1.reference_vectors(), reference.table("paper")
    monkeypatch.setattr(table1, "real_datasets", lambda corpus: list(vectors.items()))
    sigmas = np.array(list(paper.sigmas["std"].values()))
    target = ndse.Target(paper.names, vectors["56"], vectors["56"], sigmas, np.ones(29))
    starts = table1.starts_for(target, table1.Experiment("corpus", None, 0, ()))
    left_out = vectors.keys() - set(starts)
    assert len(left_out) == 20 and {"56", "vote"} <= left_out
    assert max(target.error(vectors[key]) for key in left_out) <= min(target.error(vectors[key]) for key in starts)


def test_starts_can_come_from_openml(monkeypatch):
    vectors, vote = table1.reference_vectors(), ndse.load("vote")
    chosen = [entry for entry in reference.entries() if entry.key in ("56", "trains")]
    monkeypatch.setattr(reference, "entries", lambda: chosen)
    with OpenMLServer() as server:
        server.use(monkeypatch)
        server.add(56, "vote", serialise(vote, "arff"))
        [(loaded, vector)] = table1.real_datasets.__wrapped__("openml")
    assert np.array_equal(loaded.dataset.X, vote.X)
    assert np.array_equal(vector, vectors["56"])


@pytest.mark.parametrize(("corpus", "problem"), [([], "Give CORPUS"), (["nowhere"], "no index.csv")])
def test_a_missing_corpus_is_refused(corpus, problem, capsys):
    with pytest.raises(SystemExit):
        table1.main(corpus)
    assert problem in capsys.readouterr().err


def test_the_script_runs_on_two_workers(tmp_path):
    arguments = ["--quick", "--methods", "ndse", "--stages", "cells", "--jobs", "2", "--out", tmp_path]
    subprocess.run([sys.executable, table1.__file__, *arguments], check=True, capture_output=True)
    assert len(list(tmp_path.rglob("*.json"))) == len(table1.optimizers_of("ndse"))
