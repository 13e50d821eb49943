import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import ndse
from ndse.cli import main

RUN = {"like": "4,13,15", "where": {"nr_inst": [30, 50], "nr_attr": [2, 4]}, "seed": 1}
COUNT = 110
FIXTURE = Path(__file__).parents[1] / "fixtures" / "stream-format-1"


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def stop_at(count):
    def progress(done, total):
        if done >= count:
            raise KeyboardInterrupt

    return progress


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return ndse.stream(out=tmp_path_factory.mktemp("stream"), count=COUNT, **RUN).path


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_the_folder_holds_the_streams_datasets(finished):
    suite, datasets = ndse.load_suite(finished), ndse.stream(**RUN)
    assert len(suite) == COUNT and suite[-1].name == "stream-000109"
    for position in (0, 99, 100):
        written = suite[f"stream-{position:06}"]
        assert written.to_frame().equals(datasets[position].to_frame()) and len(written.splits) == 5
    metadata = pd.read_csv(finished / "metadata.csv")
    assert metadata["feature_nr_inst"].tolist() == [len(one.y) for one in suite]
    assert set(metadata["source"]) <= {4, 13, 15}
    assert (finished / "report.html").read_text().count("<circle") == COUNT + 3


@pytest.mark.parametrize(
    "keywords",
    [
        {"format": "arff", "where": {"nr_inst": 90, "nr_attr": 8, "nr_class": 12, "nr_cat": [2, 6], "n1": [0, 1]}},
        {"format": "parquet", "where": {"nr_inst": 60, "nr_attr": 8, "nr_cat": 4}},
        {"task": "regression", "where": {"nr_inst": 60, "nr_attr": 8}},
    ],
)
def test_every_format_and_task_reads_back_and_verifies(tmp_path, keywords):
    suite = ndse.stream(out=tmp_path, count=6, **keywords)
    for written, drawn in zip(suite, ndse.stream(count=6, **keywords), strict=True):
        assert (written.X == drawn.X).all() and (written.y == drawn.y).all()
    assert ndse.verify(tmp_path).problems == []


def test_an_interrupted_run_resumes_to_the_same_bytes(tmp_path, finished):
    with pytest.raises(KeyboardInterrupt):
        ndse.stream(out=tmp_path, count=COUNT, progress=stop_at(40), **RUN)
    with pytest.raises(ndse.InputError, match="unfinished"):
        ndse.load_suite(tmp_path)
    steps = []
    ndse.stream(out=tmp_path, count=COUNT, progress=lambda done, total: steps.append(done), **RUN)
    assert steps[0] == 40 and contents(tmp_path) == contents(finished)


def test_a_higher_count_extends_a_folder_on_any_workers(tmp_path, finished):
    ndse.stream(out=tmp_path, count=7, **RUN)
    ndse.stream(out=tmp_path, count=COUNT, jobs=2, **RUN)
    assert contents(tmp_path) == contents(finished)


def test_a_dask_cluster_gives_the_same_bytes(tmp_path, finished):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **loopback) as cluster:
        ndse.stream(out=tmp_path, count=COUNT, scheduler=cluster.scheduler_address, **RUN)
    assert contents(tmp_path) == contents(finished)


@pytest.mark.parametrize(
    "file", ["datasets/0001/stream-000104.csv", "folds/0000/stream-000000.csv", "shards/0001.json", "metadata.csv"]
)
def test_damage_is_repaired(copy, finished, file):
    (copy / file).write_bytes((copy / file).read_bytes()[:-9])
    ndse.stream(out=copy, count=COUNT, **RUN)
    assert contents(copy) == contents(finished)


def test_a_changed_index_is_found(copy):
    (index := copy / "shards/0001.json").write_text(index.read_text().replace('"rows": ', '"rows": 1'))
    assert ndse.verify(copy).problems == [("shards/0001.json", "differs from its recorded SHA-256")]
    with pytest.raises(ndse.NdseError, match=r"0001\.json differs"):
        ndse.load_suite(copy)[100]


@pytest.mark.parametrize(
    "edit",
    [{"count": count} for count in (COUNT + 5, COUNT - 5, 100, 0, -1, 10**30)] + [{"shards": []}, {"shards": [1, 2]}],
    ids=str,
)
def test_a_manifest_that_misstates_its_shards_is_found_and_the_command_repairs_it(copy, finished, edit):
    manifest = json.loads((copy / "manifest.json").read_bytes())
    (copy / "manifest.json").write_text(json.dumps(manifest | edit))
    found = ndse.verify(copy)
    assert found.problems and found.datasets == 0
    with pytest.raises(ndse.NdseError, match="command again"):
        ndse.load_suite(copy)[0]
    ndse.stream(out=copy, count=COUNT, **RUN)
    assert contents(copy) == contents(finished)


@pytest.mark.parametrize("count", [1_000_001, 10**12])
def test_more_datasets_than_a_folder_holds_are_refused_before_any_work(tmp_path, capsys, count):
    assert main(["stream", "--count", str(count), "--like", "no-such.csv", "--out", str(tmp_path / "out")]) == 2
    assert "at most 1,000,000 datasets" in capsys.readouterr().err and not (tmp_path / "out").exists()
    assert "at most 1,000,000" in ndse.stream.__doc__


def test_a_stream_in_memory_may_have_any_count():
    assert repr(ndse.stream(count=10**30)) == "Stream(endless, seed 0)"


@pytest.mark.parametrize(
    ("change", "message"),
    [({"seed": 2}, "seed was 1 and is now 2"), ({"like": "4"}, "like was"), ({"count": 105}, "more than 105")],
)
def test_another_run_is_refused(copy, finished, change, message):
    with pytest.raises(ndse.InputError, match=message):
        ndse.stream(out=copy, **{"count": COUNT, **RUN, **change})
    assert contents(copy) == contents(finished)


def test_force_keeps_the_old_stream_until_the_new_one_is_whole(copy, finished, tmp_path):
    (copy / "datasets/0001/mine.csv").write_text("mine")
    other = {**RUN, "seed": 2, "count": 30}
    with pytest.raises(KeyboardInterrupt):
        ndse.stream(out=copy, force=True, progress=stop_at(20), **other)
    assert contents(finished).items() <= contents(copy).items()
    ndse.stream(out=copy, **other)
    fresh = ndse.stream(out=tmp_path / "fresh", **other).path
    assert contents(copy) == contents(fresh) | {"datasets/0001/mine.csv": b"mine"}


def test_force_starts_over_on_a_manifest_that_is_cut_short(copy, finished):
    (copy / "manifest.json").write_bytes((copy / "manifest.json").read_bytes()[:200])
    ndse.stream(out=copy, count=COUNT, force=True, **RUN)
    assert contents(copy) == contents(finished)


def test_a_suite_and_a_stream_replace_each_other(copy, finished):
    ndse.suite("iris", budget=5, out=copy, force=True)
    assert [file for file in contents(copy) if "/" in file and "iris" not in file] == []
    ndse.stream(out=copy, count=COUNT, force=True, **RUN)
    assert contents(copy) == contents(finished)


def test_a_studys_scores_reach_the_report_and_survive_an_extension(tmp_path):
    ndse.stream(out=tmp_path, count=5, **RUN)
    ndse.study(tmp_path, classifiers="nb", splits=0)
    assert "Do the synthetic datasets help?" in (tmp_path / "report.html").read_text()
    ndse.stream(out=tmp_path, count=7, **RUN)
    assert pd.read_csv(tmp_path / "metadata.csv")["algo_nb"].notna().tolist() == [True] * 5 + [False] * 2
    assert "has changed since its study" in (tmp_path / "report.html").read_text()


def test_a_folder_of_format_1_opens_and_verifies():
    assert [one.X.shape for one in ndse.load_suite(FIXTURE)] == [(20, 3)] * 2
    assert ndse.verify(FIXTURE).ok


def test_a_folder_of_an_earlier_prior_is_extended_and_says_which_prior_drew_what(tmp_path):
    folder, where = shutil.copytree(FIXTURE, tmp_path / "old"), {"nr_inst": 20, "nr_attr": 3}
    like = [one["given"] for one in json.loads((folder / "manifest.json").read_bytes())["collection"]]
    old = {name: content for name, content in contents(folder).items() if name.startswith(("datasets", "folds"))}

    def extended(count, **options):
        ndse.stream(**{"like": like, "where": where, "count": count, "out": folder} | options)
        assert ndse.verify(folder).ok
        return [tuple(run.values()) for run in json.loads((folder / "manifest.json").read_bytes())["priors"]]

    earlier, today = "03d18d6b2f994092", ndse.stream(like=like)._sampler.mixture.name
    assert extended(3) == [(earlier, 0, 1), (today, 2, 2)]
    assert extended(5) == [(earlier, 0, 1), (today, 2, 4)] and old.items() <= contents(folder).items()
    assert f"<code>{earlier}</code> drew numbers 0 to 1" in (folder / "report.html").read_text(encoding="utf-8")
    (folder / "datasets/0000/stream-000001.csv").unlink()
    assert extended(5) == [(earlier, 0, 0), (today, 1, 4)]
    with pytest.raises(ndse.InputError, match="other settings: like"):
        extended(6, like="56")
    assert extended(2, force=True) == [(today, 0, 1)]


def test_the_command_takes_values_and_open_ranges(tmp_path, capsys):
    where = ["--where", "nr_inst=40", "--where", "nr_attr=2:4", "--where", "cor.mean=0.4:"]
    assert main(["stream", *where, "--count", "3", "--out", str(tmp_path)]) == 0
    assert "3 datasets." in capsys.readouterr().out
    settings = json.loads((tmp_path / "manifest.json").read_bytes())["settings"]
    assert settings["where"] == {"cor.mean": [0.4, None], "nr_attr": [2, 4], "nr_inst": [40, 40]}
    assert main(["stream", "--where", "nr_inst=100-400", "--out", str(tmp_path / "other")]) == 2
    assert "nr_inst=LOW:HIGH" in capsys.readouterr().err
