import os
import signal

import pytest

import ndse
from ndse.cli import main
from ndse.io.folder import claim
from ndse.io.locks import locked
from ndse.twins.sampling import write_sample


def test_samples_of_different_sizes_share_no_rows(twin):
    assert twin.sample(50, seed=0).merge(twin.sample(200, seed=0)).empty


def test_each_call_without_a_seed_gives_new_rows(twin, folder):
    for source in (twin, ndse.load_model(folder)):
        assert source.sample(50).merge(source.sample(50)).empty


def test_ids_do_not_depend_on_the_blocks(patients, tmp_path, monkeypatch):
    monkeypatch.setattr("ndse.models.model._BLOCK_ROWS", 300)
    real = patients.assign(id=range(300), note=[f"Seen on ward {n}, again" for n in range(300)])
    twin = ndse.twin(real, label="outcome", budget=1)
    (tmp_path / "model.json").write_bytes(twin.model.to_bytes())
    write_sample(tmp_path, tmp_path / "new.csv", rows=1000, seed=3)
    written = ndse.load(tmp_path / "new.csv").to_frame()
    whole = twin.sample(1000, seed=3)
    assert (
        written["id"].is_unique and written["id"].equals(whole["id"]) and list(written["note"]) == list(whole["note"])
    )


def test_sample_locks_only_its_own_file(folder, tmp_path, capsys):
    command = ["sample", str(folder), "--out"]
    with claim(tmp_path), locked(tmp_path / ".busy.csv.lock", tmp_path / "busy.csv", "wait"):
        assert main([*command, str(tmp_path / "free.csv")]) == 0
        assert main([*command, str(tmp_path / "busy.csv")]) == 2 and "Another process" in capsys.readouterr().err
    assert [file.name for file in tmp_path.iterdir()] == ["free.csv"]


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a handler")
def test_sigterm_leaves_nothing_behind(folder, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        write_sample(
            folder, tmp_path / "new" / "rows.csv", progress=lambda *counts: signal.raise_signal(signal.SIGTERM)
        )
    assert not list(tmp_path.iterdir())


def test_rows_past_the_limit_are_refused_at_once(folder, tmp_path, capsys):
    assert main(["sample", str(folder), "--rows", "100000001", "--out", str(tmp_path / "new.csv")]) == 2
    assert "limit of 100,000,000" in capsys.readouterr().err and not list(tmp_path.iterdir())
