import json

import pandas as pd
import pytest

import ndse
from ndse.cli import main
from ndse.models import model


def test_twin_takes_changes_and_says_how_to_go_on(patients, tmp_path, capsys):
    patients.to_csv(tmp_path / "real.csv", index=False)
    out = tmp_path / "out"
    assert main(["twin", str(tmp_path / "real.csv"), "--change", "n1=0.4:0.6", "--budget", "4", "--out", str(out)]) == 0
    printed = capsys.readouterr()
    assert "ndse sample" in printed.out and "no privacy guarantee" in printed.err
    assert json.loads((out / "result.json").read_text())["target"]["n1"] == [0.4, 0.6]
    assert list(pd.read_csv(out / "dataset.csv")) == list(patients)


def test_twin_never_replaces_its_input(patients, tmp_path):
    patients.to_csv(tmp_path / "dataset.csv", index=False)
    before = (tmp_path / "dataset.csv").read_bytes()
    assert main(["twin", str(tmp_path / "dataset.csv"), "--budget", "2", "--out", str(tmp_path), "--force"]) == 2
    assert (tmp_path / "dataset.csv").read_bytes() == before


def test_a_change_that_is_no_number_is_refused(capsys):
    assert main(["twin", "iris", "--change", "n1=high"]) == 2
    assert "takes a number" in capsys.readouterr().err


def test_sample_writes_in_blocks_what_the_model_gives_in_python(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(model, "_BLOCK_ROWS", 300)
    assert main(["sample", str(folder), "--rows", "1000", "--seed", "4", "--out", str(tmp_path / "new.parquet")]) == 0
    written = pd.read_parquet(tmp_path / "new.parquet")
    pd.testing.assert_frame_equal(written, ndse.load_model(folder).sample(1000, seed=4), check_dtype=False)
    assert written["outcome"].value_counts().tolist() == [500, 350, 150]


@pytest.mark.parametrize("name", ["new.csv", "new.arff"])
def test_sample_replaces_a_file_only_when_forced(folder, tmp_path, name):
    command = ["sample", str(folder), "--out", str(tmp_path / name)]
    (tmp_path / name).write_text("mine")
    assert main(command) == 2 and (tmp_path / name).read_text() == "mine"
    assert main([*command, "--force"]) == 0 and len(ndse.load(tmp_path / name).y) == 300


def test_sample_refuses_bad_input(folder, tmp_path, capsys):
    for arguments, message in (
        ([folder, "--out", tmp_path / "new.txt"], ".parquet"),
        ([folder, "--out", tmp_path / "new.csv", "--rows", 0], "--rows"),
        ([folder, "--out", folder / "dataset.csv", "--force"], "part of a result"),
        ([tmp_path, "--out", tmp_path / "new.csv"], "--method model"),
    ):
        assert main(["sample", *map(str, arguments)]) == 2
        assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
