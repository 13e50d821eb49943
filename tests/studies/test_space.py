import numpy as np
import pytest

import ndse


def test_the_written_axes_give_each_datasets_place(studied):
    projection, scores = studied.record["projection"], studied.scores
    values = scores[[f"feature_{name}" for name in projection["features"]]].to_numpy()
    places = np.arcsinh((values - projection["median"]) / projection["units"]) @ projection["plane"]
    np.testing.assert_allclose(places, scores[["x", "y"]])
    page = (studied.path / "report.html").read_text(encoding="utf-8")
    assert f"{abs(projection['plane'][0][0]):.2f} {projection['features'][0]}" in page


def test_a_twin_and_its_real_dataset_count_as_one(studied):
    space, ranks = studied.record["space"], studied.record["ranks"]
    assert (space["fitted"], space["tested"], ranks["datasets"]) == (16, 8, 12)
    by_family = studied.scores.groupby("family")[["algo_nb", "algo_lda"]].mean()
    assert ranks["means"] == pytest.approx(by_family.rank(axis=1, ascending=False).mean().tolist())


def test_figures_are_saved_and_go_when_a_later_study_has_none(folder):
    assert sorted(path.name for path in (folder / "study").glob("*.svg")) == ["ranks.svg", "space.svg"]
    assert ndse.study(folder, classifiers="nb", splits=0).record["space"] is None
    assert not list((folder / "study").glob("*.svg"))
