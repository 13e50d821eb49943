import hashlib
import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ndse
from ndse.datasets import reference
from ndse.io.atomic import write_atomically
from ndse.studies import families, leaks

QUICK = {"classifiers": "nb,lda", "splits": 3}


def split_of(study, name):
    (split,) = (split for split in study.record["splits"] if name in split["tested"])
    return split


def test_no_twin_of_a_held_out_dataset_is_trained_on(studied):
    for split in studied.record["splits"]:
        assert set(split["synthetic"]) == set(split["training"]) and len(split["tested"]) == 4
        assert not set(split["tested"]) & set(split["training"])
        assert split["kept_out"] == {"made for a held-out dataset": 4}


def test_a_planted_copy_would_flatter_the_meta_model_and_is_caught(folder, real, tmp_path, monkeypatch):
    (tmp_path / "more").mkdir()
    for number, file in enumerate(sorted(real.iterdir())):
        disguised = pd.read_csv(file).iloc[::-1]
        disguised.iloc[:, :-1] = disguised.iloc[:, :-1] * 3 + 1
        disguised.to_csv(tmp_path / "more" / f"{number}.csv", index=False)
    guarded = ndse.study(folder, real=tmp_path / "more", **QUICK)
    assert sorted(link["datasets"] for link in guarded.record["links"]) == sorted(
        [str(number), file.stem] for number, file in enumerate(sorted(real.iterdir()))
    )
    assert all(
        str(number) in split_of(guarded, file.stem)["tested"] for number, file in enumerate(sorted(real.iterdir()))
    )

    monkeypatch.setattr(families, "family_evidence", lambda first, second: None)
    leaky = ndse.study(folder, real=tmp_path / "more", **QUICK)
    assert leaky.summary["error"][1] < 0.9 * guarded.summary["error"][1]


def test_real_rows_planted_among_the_synthetic_datasets_are_caught(folder, real, studied):
    split = split_of(studied, "oak")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    (entry,) = (one for one in manifest["datasets"] if one["name"] == split["synthetic"][0])
    rows = pd.read_csv(real / "oak.csv").sample(entry["rows"], replace=True, random_state=0)
    write_atomically(folder / entry["file"], content := rows.to_csv(index=False).encode())
    entry["sha256"] = hashlib.sha256(content).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    caught = split_of(ndse.study(folder, **QUICK), "oak")
    assert caught["synthetic"] == split["synthetic"][1:]
    assert caught["kept_out"]["shares content with a held-out dataset"] == 1


def test_descendants_never_meet_their_parents_in_a_test(real, table, tmp_path):
    table(50).to_csv(tmp_path / "parent.csv", index=False)
    search = {"method": "vect", "budget": 2, "init": tmp_path / "parent.csv"}
    twins = ndse.suite(sorted(real.iterdir())[:2], out=tmp_path / "twins", **search).path
    unknown = ndse.study(twins, real=real, classifiers="nb", splits=2)
    assert not any(split["synthetic"] for split in unknown.record["splits"])

    known = ndse.study(twins, real=[real, tmp_path / "parent.csv"], classifiers="nb", splits=2)
    assert sum(len(split["synthetic"]) for split in known.record["splits"]) == 2
    assert all("parent" in split["training"] for split in known.record["splits"])

    few = ndse.study(twins, real=[*sorted(real.iterdir())[:9], tmp_path / "parent.csv"], classifiers="nb", splits=2)
    assert split_of(few, "parent")["synthetic"] == []


def test_fewer_training_datasets_admit_only_their_own_twins(folder):
    splits = ndse.study(folder, train=[5, 7, 500], **QUICK).record["splits"]
    assert [len(split["training"]) for split in splits] == [5, 7, 8] * 3
    assert all(set(split["synthetic"]) == set(split["training"]) for split in splits)
    assert splits[0]["training"] == splits[1]["training"][:5]


@pytest.mark.parametrize("axes", [None, "cor.mean,mut_inf.max"])
def test_a_fill_is_made_again_from_training_datasets_alone(axes, real, tmp_path, monkeypatch):
    """Nothing in it may change with the bundled vectors and sigmas, which held-out datasets are often part of."""

    def datasets(split):
        again = ndse.load_suite(out / split["fill"])
        assert {one["name"] for one in again.manifest["real"]} == set(split["training"]) and len(again)
        assert split["synthetic"] == [one.name for one in again]
        return [one.record["sha256"] for one in again]

    out = ndse.fill(
        real,
        axes=axes,
        bins=3,
        count=1,
        budget=30,
        features="nr_inst,nr_attr,nr_bin,cor.mean,mut_inf.max",
        out=tmp_path,
    ).path
    steps = []
    found = ndse.study(out, classifiers="nb", splits=2, progress=lambda *step: steps.append(step))
    before = [datasets(split) for split in found.record["splits"]]
    assert steps[1] == (0, 17) and steps[-1] == (17, 17)

    table = reference.table("core")
    sigmas = {scale: {name: 7.0**at for at, name in enumerate(table.names)} for scale in table.sigmas}
    altered = replace(table, vectors=table.vectors * np.linspace(-9, 9, 298)[:, None], sigmas=sigmas)
    monkeypatch.setattr(reference, "table", lambda name: altered)
    shutil.rmtree(out / "study" / "fills")
    assert [datasets(split) for split in ndse.study(out, classifiers="nb", splits=2).record["splits"]] == before


def test_held_out_scores_change_no_prediction(folder, studied, monkeypatch):
    split, make_splits = studied.record["splits"][0], leaks.make_splits

    def spoilt(*given):
        first = next(make_splits(*given))
        for real in first.tested:
            real.scores.values = dict.fromkeys(real.scores.values, 0.123)
        return [first]

    monkeypatch.setattr("ndse.studies.run.make_splits", spoilt)
    after, before = ndse.study(folder, **QUICK).predictions, studied.predictions.query("split == 1")
    assert set(after["instances"]) == set(split["tested"]) and set(after["actual"]) == {0.123}
    assert after["predicted"].tolist() == before["predicted"].tolist()
