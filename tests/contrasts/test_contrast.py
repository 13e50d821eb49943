import json
import shutil
import xml.etree.ElementTree as ET
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.metrics import get_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import ndse
from ndse.cli import main
from ndse.contrasts.referee import Referee

LEARNERS = {"bayes": GaussianNB(), "tree": DecisionTreeClassifier(min_samples_leaf=4, random_state=0)}
SMALL = {"rows": 120, "where": {"nr_attr": [2, 8]}}
FIXTURE = Path(__file__).parents[1] / "fixtures" / "contrast-format-1"


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    learners = {"bayes": "nb", "tree": LEARNERS["tree"]}
    return ndse.contrast(learners, budget=160, per_pair=2, out=tmp_path_factory.mktemp("duel"), **SMALL)


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_scikit_learn_finds_each_lead_on_new_draws(found):
    assert list(found.leads[["winner", "loser"]].itertuples(index=False)) == sorted(2 * list(permutations(LEARNERS)))
    for row in found.leads.itertuples():
        model, leads = ndse.load_model(found.path / "models" / f"{row.dataset}.json"), []
        for seed in range(8):
            train, test = (
                model.sample(120, seed=seed).to_numpy(float),
                model.sample(1000, seed=99 + seed).to_numpy(float),
            )
            fitted = (clone(LEARNERS[name]).fit(train[:, :-1], train[:, -1]) for name in (row.winner, row.loser))
            winner, loser = (get_scorer("roc_auc")(one, test[:, :-1], test[:, -1]) for one in fitted)
            leads.append(winner - max(loser, 0.5))
        assert np.mean(leads) > 0 or not row.confirmed
        assert abs(np.mean(leads) - row.lead) < row.lead_high - row.lead_low
    best = found.leads.groupby("winner").head(1)
    assert best["confirmed"].all() and (best["lead"] > 0.05).all() and best["causes"].any()


def test_the_datasets_differ_and_keep_to_the_ranges(found):
    traits = np.array([list(one.record["design"]["traits"].values()) for one in found])
    assert min(np.linalg.norm(traits[at] - traits[at + 1]) for at in (0, 2)) > 2
    assert all(one.X.shape[0] == 120 and 2 <= one.X.shape[1] <= 8 for one in found)


def test_a_rule_is_a_where_within_the_users_own(found):
    assert len(found.rules) and (found.rules["share_low"] <= found.rules["share"]).all()
    where = found.rules["where"][0]
    assert len(where) <= 4 and 2 <= where["nr_attr"][0] <= where["nr_attr"][1] <= 8
    values = ndse.describe(next(ndse.stream(where={**where, "nr_inst": 120, "nr_class": 2})), features="behaviour")
    assert all(
        (low is None or low <= values[name]) and (high is None or values[name] <= high)
        for name, (low, high) in where.items()
    )
    assert list(pd.read_csv(found.path / "rules.csv")["where"].map(json.loads)) == list(found.rules["where"])


def test_the_folder_is_a_suite(found, tmp_path):
    out = Path(shutil.copytree(found.path, tmp_path / "copy"))
    assert ndse.verify(out).problems == []
    assert main(["sample", str(out), "--rows", "30", "--out", str(tmp_path / "rows.csv")]) == 0
    assert (out / "model.json").read_bytes() == (out / "models" / f"{found.leads.dataset[0]}.json").read_bytes()
    assert len(ndse.study(out, classifiers="nb,tree", splits=0).scores) == 4
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "bayes over tree" in page and "Where each classifier wins" in page and ndse.verify(out).ok
    drawn = {path.stem: ET.parse(path).getroot().tag for path in (out / "figures").iterdir()}
    assert drawn == dict.fromkeys(
        ["space", "ranks", *found.leads.query("confirmed")["dataset"]], "{http://www.w3.org/2000/svg}svg"
    )
    (out / "leads.csv").write_text("changed")
    assert [file for file, _ in ndse.verify(out).problems] == ["leads.csv"]


def test_a_stopped_run_resumes_on_two_workers_to_the_same_bytes(tmp_path, monkeypatch):
    options = {"learners": "nb,tree", "budget": 45, **SMALL}
    seeds, bout = [], Referee.bout

    def noting(self, design, seed, rows, names=None, *more):
        seeds.append((seed, names is None))
        return bout(self, design, seed, rows, names, *more)

    def stop(done, total):
        if done > 42:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Referee, "bout", noting)
        ndse.contrast(out=tmp_path / "whole", **options)
    searched, proved = ({seed for seed, is_of_all in seeds if is_of_all == wanted} for wanted in (True, False))
    assert len(searched) == 45 + 45 and not searched & proved
    with pytest.raises(KeyboardInterrupt):
        ndse.contrast(out=tmp_path / "parts", progress=stop, **options)
    steps = []
    ndse.contrast(out=tmp_path / "parts", jobs=2, progress=lambda done, total: steps.append(done), **options)
    assert steps[:4] == [0, 20, 40, 41]
    assert files(tmp_path / "parts") == files(tmp_path / "whole")
    with pytest.raises(ndse.InputError, match="other settings"):
        ndse.contrast(out=tmp_path / "parts", **options | {"learners": "nb,tree=knn"})


def test_a_cluster_runs_it(tmp_path):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    # Its worker is a daemon process, from which the learners' own process must still start.
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, local_directory=tmp_path, **loopback) as cluster:
        found = ndse.contrast("nb,tree", budget=10, scheduler=cluster.scheduler_address, out=tmp_path / "out", **SMALL)
    assert found.failures.empty and found.leads["lead"].notna().all()


def test_equal_learners_have_no_lead_and_the_command_says_so(tmp_path, capsys):
    assert (
        main(["contrast", "one=nb", "other=GaussianNB", "--budget", "10", "--rows", "40", "--out", str(tmp_path)]) == 0
    )
    assert capsys.readouterr().out.count("nothing found") == 2
    assert not pd.read_csv(tmp_path / "leads.csv")["confirmed"].any()
    assert "Nothing was found on which one leads other" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_regressors_lead_by_any_scorer_and_not_by_the_labels_units(tmp_path):
    learners = {"line": LinearRegression(), "tree": "tree"}
    found = ndse.contrast(learners, scoring="neg_mean_squared_error", budget=40, out=tmp_path, **SMALL)
    assert found.leads["confirmed"].all() and found.leads["lead"].between(0.1, 1.2).all()
    assert all(one.dataset.task == "regression" and 0.7 < one.y.std() < 1.3 for one in found)
    assert ndse.verify(tmp_path).ok


def test_like_and_a_measured_range_confine_the_search(tmp_path):
    found = ndse.contrast("nb,tree", like="iris", where={"cor.mean": [0.4, 0.7]}, rows=60, budget=25, out=tmp_path)
    for one in found:
        assert one.record["classes"] == 3 and one.X.shape[1] <= 7 and 0.4 <= one.record["achieved"]["cor.mean"] <= 0.7
    assert found.manifest["surveyed"]["real"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learners": "nb"}, "2 to 20 learners"),
        ({"learners": "nb,nb"}, "Two classifiers are named 'nb'"),
        ({"learners": "nb,forrest"}, "Did you mean 'forest'"),
        ({"learners": {"=1+1": "nb", "b": "tree"}}, "cannot name"),
        ({"learners": "nb,linear"}, "no regressor named 'nb'"),
        ({"scoring": "acuracy"}, "Did you mean 'accuracy'"),
        ({"rows": 5}, "rows"),
        ({"rows": 10**7}, "at most 50,000 rows"),
        ({"where": {"nr_inst": 50}}, "Set it with `rows=`"),
        ({"per_pair": 10, "budget": 5}, "Raise `budget=`"),
        ({"timeout": 0}, "timeout"),
        ({"real": "corpus", "scoring": "accuracy"}, "The corpus has no rows"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(options, message, tmp_path):
    with pytest.raises(ndse.InputError, match=message):
        ndse.contrast(**{"learners": "nb,tree", **options}, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_folder_of_format_1_opens_whole(tmp_path):
    out = Path(shutil.copytree(FIXTURE, tmp_path / "old"))
    assert ndse.verify(out).problems == []
    assert [one.name for one in ndse.load_suite(out)] == ["nb-over-tree", "tree-over-nb"]
    assert ndse.load_model(out / "models" / "tree-over-nb.json").sample(50).shape == (50, 3)
    ndse.study(out, classifiers="nb,tree", splits=0)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "nb leads by" in page and "z1 = " in page
