"""Folders of commands that the store has never heard of."""

import json

import pytest

import ndse
from ndse.report import folders
from ndse.store.lineage import Lineage
from ndse.store.listed import ListedFolder
from ndse.store.made import Made, measured_facts

OWN = {"leads.csv": b"winner,loser\n", "figures/space.svg": b"<svg/>"}


def page(manifest, study):
    return f"<html>{len(manifest['datasets'])} datasets, studied: {study is not None}</html>"


def write_datasets(out, *, seed=0, files=OWN, force=False):
    with ListedFolder.open(out, "duel", {"seed": seed, "file_format": "csv"}, Lineage(), force=force) as folder:
        entries = []
        for name, dataset in zip("ab", ndse.stream(where={"nr_inst": 40, "nr_attr": 3}, seed=seed), strict=False):
            record = {"source": {"name": "duel"}, **measured_facts(dataset, ndse.extractor("nr_inst,cor.mean"))}
            entries.append(folder.recall(name) or folder.store(name, Made.of(dataset, record, "csv", model=b"{}")))
        folder.finish(entries, [], page, files=files)


def write_notes(out, names, *, seed=0, force=False):
    """Returns the names that had to be worked out."""
    with ListedFolder.open(out, "scores", {"seed": seed}, Lineage(), force=force) as folder:
        new = [name for name in names if folder.recall(name) is None]
        notes = [folder.recall(name) or folder.note(name, score=len(name)) for name in names]
        folder.finish([], [], page, files={"scores.json": json.dumps(notes).encode()}, notes=notes)
    return new


def test_a_commands_own_files_are_verified_repaired_and_replaced(tmp_path):
    write_datasets(tmp_path)
    assert ndse.verify(tmp_path).ok and [one.name for one in ndse.load_suite(tmp_path)] == ["a", "b"]
    (tmp_path / "figures/space.svg").write_text("<")
    assert ndse.verify(tmp_path).problems == [("figures/space.svg", "differs from its recorded SHA-256")]
    write_datasets(tmp_path)
    assert ndse.verify(tmp_path).ok
    write_datasets(tmp_path, seed=1, files={"rules.csv": b""}, force=True)
    assert ndse.verify(tmp_path).ok and not any((tmp_path / name).exists() for name in OWN)


def test_a_users_file_of_the_same_name_stays(tmp_path):
    (tmp_path / "leads.csv").write_text("mine")
    with pytest.raises(ndse.InputError, match="not ndse's to replace"):
        write_datasets(tmp_path, force=True)
    assert (tmp_path / "leads.csv").read_text() == "mine"


def test_a_study_takes_any_folder_of_datasets(tmp_path, monkeypatch):
    monkeypatch.setattr("ndse.report.suite.render_suite", page)
    monkeypatch.setitem(folders._PAGES, "duel", "suite:render_suite")
    write_datasets(tmp_path)
    found = ndse.study(tmp_path, classifiers="nb", real="corpus", train=10, splits=2)
    assert [split["synthetic"] for split in found.record["splits"]] == [["a", "b"]] * 2 and found.twins.empty
    assert (tmp_path / "report.html").read_text() == "<html>2 datasets, studied: True</html>"


def test_a_folder_without_datasets_is_extended_and_not_lost_to_other_settings(tmp_path):
    assert write_notes(tmp_path, ["nb"]) == ["nb"] and write_notes(tmp_path, ["nb", "tree"]) == ["tree"]
    assert ndse.verify(tmp_path).ok
    with pytest.raises(ndse.InputError, match="seed was 0 and is now 1"):
        write_notes(tmp_path, ["nb"], seed=1)
    assert write_notes(tmp_path, ["nb"], seed=1, force=True) == ["nb"]
    assert {one.name for one in tmp_path.iterdir()} == {"manifest.json", "metadata.csv", "report.html", "scores.json"}


@pytest.mark.parametrize(("entry", "sources"), [({"like": "b"}, ["b"]), ({"like": None}, []), ({}, ["a", "b"])])
def test_a_dataset_that_does_not_say_otherwise_descends_from_the_whole_collection(entry, sources):
    manifest = {"lineage": {"collection": "known"}, "known": [{"name": "a"}, {"name": "b"}]}
    assert Lineage.of(manifest).sources(entry, manifest) == sources
