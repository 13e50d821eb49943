import errno
import hashlib
import os
import re
from pathlib import Path

import numpy as np
import pytest

import ndse
from ndse.report.text import number

pytestmark = pytest.mark.usefixtures("small_target")


def files_in(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def test_the_main_job_states_the_error_of_the_file_that_it_wrote(cli, saved):
    ran = cli("generate --target vote --budget 60")
    assert ran.status == 0
    written, result = files_in("ndse-out/vote"), saved("ndse-out/vote")
    assert written.keys() == {"dataset.csv", "result.json", "report.html"}
    assert result["files"] == {"dataset.csv": hashlib.sha256(written["dataset.csv"]).hexdigest()}
    assert result["evaluations"] == 60

    table = np.loadtxt("ndse-out/vote/dataset.csv", delimiter=",", skiprows=1)
    extract = ndse.extractor("core")
    misses = extract(table[:, :-1], table[:, -1].astype(int)) - extract(*ndse.load("vote"))
    sigmas = [result["sigmas"][name] for name in extract.names]
    assert result["error"] == pytest.approx(np.sum((misses / sigmas) ** 2), abs=1e-6)

    worst = max(result["residuals"], key=lambda name: abs(result["residuals"][name]))
    assert ran.out.splitlines()[2].split()[:2] == [worst, number(result["target"][worst])]
    assert f"Error {number(result['error'])} " in ran.out
    assert str(Path("ndse-out/vote/dataset.csv")) in ran.out
    assert "bundled" in ran.err
    assert "\x1b" not in ran.out + ran.err


def test_the_same_seed_gives_the_same_bytes_in_a_new_folder(cli):
    for seed in (5, 5, 6):
        assert cli("generate --target small.json --budget 40 --seed", seed).status == 0
    first, again, other = (files_in(f"ndse-out/{name}") for name in ("small", "small-2", "small-3"))
    assert first == again
    assert first["dataset.csv"] != other["dataset.csv"]


def test_flags_reach_the_search(cli, saved, plain_report):
    ran = cli(
        "generate --target small.json --budget 30 --out o --rows 50 --columns 3 --class-weights 0.1,0.2,0.7 "
        "--scale robust --weight leaves=2 --weight nr_inst=0 --format arff --count 2"
    )
    result = saved("o")
    assert list(result["files"]) == ["dataset.arff", "dataset-2.arff"]
    assert (result["class_counts"], result["columns"]) == ([5, 10, 35], 3)
    assert (result["weights"]["leaves"], result["weights"]["nr_inst"]) == (2, 0)
    assert result["settings"]["scale"] == "robust"
    assert re.search(rf"dataset-2.arff +{number(result['others'][0]['error'])} ", ran.out)


def test_options_are_json_or_else_text_and_a_fitness_needs_no_target(cli, plain_report):
    received = {}

    class Spread:
        default_method = "ndse"

        def __init__(self, level=0, sizes=(), word="", order=""):
            received.update(level=level, sizes=sizes, word=word, order=order)

        def __call__(self, dataset):
            return -dataset.X.std()

        def summary(self, dataset):
            return {"[bold]odd\x1b[2J": {"share": 0.25}}

    ndse.register("fitness", "spread", Spread)
    ran = cli(
        "generate --fitness spread --budget 5 --option level=0.5 --option sizes=[1,2] --option word=a=b --order nb,knn"
    )
    assert received == {"level": 0.5, "sizes": [1, 2], "word": "a=b", "order": "nb,knn"}
    assert re.search(r"\[bold\]odd\\x1b\[2J share +0.25", ran.out)
    assert Path("ndse-out/spread/dataset.csv").exists()


def test_init_takes_several_values_and_repeats(cli, saved, plain_report):
    cli("generate --init iris wine --target small.json --init=zoo glass --budget 6 --out o")
    assert [parent["name"] for parent in saved("o")["parents"]] == ["iris", "wine", "zoo", "glass"]


def test_an_earlier_result_is_replaced_only_with_force(cli, plain_report):
    cli("generate --target small.json --budget 5 --out o --count 2")
    Path("o/notes.txt").write_text("mine")
    earlier = files_in("o")

    refused = cli("generate --target small.json --budget 5 --out o --seed 1")
    assert refused.status == 2 and "--force" in refused.err
    assert cli("generate --target small.json --out o --force --method nope").status == 2
    assert files_in("o") == earlier

    assert cli("generate --target small.json --budget 5 --out o --seed 1 --force").status == 0
    assert files_in("o").keys() == earlier.keys() - {"dataset-2.csv"}
    assert files_in("o")["dataset.csv"] != earlier["dataset.csv"]


@pytest.mark.parametrize(("name", "folder"), [("-rf $(x) <b>.json", "rf-x-b"), ("....json", "result")])
def test_the_default_folder_has_a_safe_name(cli, plain_report, name, folder):
    Path("small.json").rename(name)
    cli("generate --budget 5 --target", Path(name).resolve())
    assert [path.name for path in Path("ndse-out").iterdir()] == [folder]


def test_a_full_disk_is_one_line_and_leaves_no_partial_file(cli, monkeypatch):
    def fill_up(descriptor):
        if os.fstat(descriptor).st_size:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    ran = cli("generate --target small.json --budget 5 --quiet")
    assert (ran.status, ran.err) == (
        1,
        "Error: No space left on device: ndse-out/small/dataset.csv. Free some, or write elsewhere.\n",
    )
    assert not Path("ndse-out").exists()
