import numpy as np
import pytest
from scipy.spatial.distance import cdist

import ndse
from ndse.datasets import reference

CORE = reference.table("core")


def vectors(suite):
    return np.array([ndse.extractor("core")(one.X, one.y) for one in suite])


def occupied(points, real, bins):
    return np.count_nonzero(np.histogramdd(points, bins, np.column_stack([real.min(0), real.max(0)]))[0])


def within(points, real):
    slack = 1e-6 * real.std(0) + 1e-9
    return ((points >= real.min(0) - slack) & (points <= real.max(0) + slack)).all()


@pytest.mark.parametrize(("axes", "bins"), [("mut_inf.max,cor.mean", 10), ("class_ent,cor.mean,nr_inst", 4)])
def test_each_new_dataset_takes_an_empty_cell_and_is_plausible(tmp_path, axes, bins):
    suite = ndse.fill(axes=axes, bins=bins, count=4, budget=100, out=tmp_path)
    new, columns = vectors(suite), [CORE.names.index(name) for name in axes.split(",")]
    real, coverage = CORE.vectors[:, columns], suite.manifest["coverage"]
    assert coverage["before"] == occupied(real, real, bins)
    assert coverage["after"] == occupied(np.vstack([real, new[:, columns]]), real, bins) == coverage["before"] + 4
    assert len(coverage["unreached"]) == bins ** len(columns) - coverage["after"]
    assert within(new, CORE.vectors)


def test_a_cell_that_definitions_rule_out_gets_no_search(tmp_path):
    suite = ndse.fill(axes="mut_inf.mean,mut_inf.max", bins=4, budget=20, rows=60, columns=4, out=tmp_path)
    unreached = {tuple(cell["cell"]): cell for cell in suite.manifest["coverage"]["unreached"]}
    assert unreached[3, 0] == {"cell": [3, 0], "tries": 0, "impossible": True}


def test_a_dead_cell_gets_three_searches(tmp_path, searched):
    suite = ndse.fill(axes="nr_inst,nr_attr", bins=2, budget=3, rows=50, columns=3, out=tmp_path)
    assert suite.manifest["coverage"]["unreached"] == [{"cell": [1, 1], "tries": 3, "impossible": False}]
    assert len(searched) == len(suite.manifest["discarded"]) == 3
    assert not list((tmp_path / "datasets").iterdir())


def test_in_the_whole_space_datasets_land_far_apart_within_the_real_ranges(tmp_path):
    suite = ndse.fill(count=6, budget=100, out=tmp_path)
    new = vectors(suite)
    points = np.vstack([CORE.vectors, new]) / CORE.vectors.std(0)
    nearest = np.sort(cdist(points, points), axis=1)[:, 1]
    assert len(new) == 6 and within(new, CORE.vectors)
    assert suite.manifest["coverage"]["new_neighbour_distance"] == pytest.approx(nearest[298:].mean())
    assert nearest[298:].mean() > 1.5 * nearest[:298].mean()


def test_the_users_own_collection_sets_the_grid(tmp_path, table):
    data = tmp_path / "data"
    data.mkdir()
    for seed in range(5):
        table(seed, classes=3).to_csv(data / f"{seed}.csv", index=False)
    (data / "broken.csv").write_text("x,class\n")
    suite = ndse.fill(data, axes=["mut_inf.max", "cor.mean"], bins=3, count=2, budget=100, out=tmp_path / "out")
    correlations = [ndse.describe(table(seed, classes=3))["cor.mean"] for seed in range(5)]
    assert suite.manifest["coverage"]["edges"][1] == pytest.approx(np.linspace(min(correlations), max(correlations), 4))
    assert [one.record["classes"] for one in suite] == [3, 3]
    assert [one["name"] for one in suite.manifest["skipped"]] == ["broken"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"axes": "leaves"}, "2 to 4"),
        ({"axes": "leaves,leaves"}, "different"),
        ({"axes": "leaves,cor.maen"}, "cor.mean"),
        ({"axes": "leaves,cor.mean", "bins": 1}, "`bins=`"),
        ({"axes": "leaves,cor.mean", "bins": 1000}, "fewer `bins=`"),
        ({"axes": "leaves,nr_inst", "source": "56,56"}, "axis that varies"),
        ({"source": "iris"}, "two or more"),
        ({"count": 0}, "`count=`"),
    ],
)
def test_bad_settings_are_refused_before_any_work(tmp_path, options, words):
    with pytest.raises(ndse.InputError, match=words):
        ndse.fill(out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_reference_datasets_with_an_undefined_feature_are_left_out(tmp_path):
    new = ndse.fill(features="n2.mean,c1", axes="n1,f1.mean", count=1, budget=60, rows=60, columns=3, out=tmp_path)
    assert len(new.manifest["real"]) + len(new.manifest["skipped"]) == 298
    assert all("n2.mean" in one["reason"] for one in new.manifest["skipped"]) and new.manifest["skipped"]
    assert ndse.verify(tmp_path).ok
