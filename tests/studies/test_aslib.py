import json

import arff
import pandas as pd
import pytest

import ndse
from ndse.cli import main


def read(file):
    content = arff.loads(file.read_text())
    return pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])


def test_a_scenario_has_the_studys_scores_and_keeps_twins_with_their_tables(tmp_path):
    suite, out = (
        ndse.suite("iris,labor", budget=5, method="ndse", features="nr_inst,cor.mean", out=tmp_path / "twins"),
        tmp_path / "a scenario",
    )
    assert main(["study", str(suite.path), "--classifiers", "nb,tree", "--aslib", str(out)]) == 0
    found = ndse.study(suite, classifiers="nb,tree")
    scores = found.scores.set_index(found.scores["kind"] + "/" + found.scores["instances"])
    runs = read(out / "algorithm_runs.arff").pivot(index="instance_id", columns="algorithm", values="AUROC")
    assert runs.loc[scores.index].to_numpy().tolist() == scores[["algo_nb", "algo_tree"]].to_numpy().tolist()

    facts = {
        key: json.loads(value)
        for key, value in (line.split(": ", 1) for line in (out / "description.txt").read_text().splitlines())
    }
    features = read(out / "feature_values.arff").set_index("instance_id")[facts["feature_steps"]["all"]["provides"]]
    assert (
        facts["maximize"] == [True]
        and features.to_numpy().tolist() == scores.filter(like="feature_").to_numpy().tolist()
    )
    folds = read(out / "cv.arff").set_index("instance_id")["fold"]
    assert folds["real/iris"] == folds["synthetic/iris"] != folds["real/labor"]

    with pytest.raises(ndse.InputError, match="exists already"):
        found.to_aslib(out)
    assert found.to_aslib(out, force=True) == out
