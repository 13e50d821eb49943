import os
import shutil
import signal
import subprocess
import sys

import pytest

import ndse

COMMANDS = pytest.mark.parametrize("command", ["suite", "fill"])


def test_a_killed_run_resumes_to_the_same_bytes(tmp_path, runs, finished, contents, searched):
    script = (
        "import sys, ndse\n"
        "hold = lambda done, total: done == 4 and input('held\\n')\n"
        f"ndse.suite(out=sys.argv[1], progress=hold, **{runs['suite']})"
    )
    command = [sys.executable, "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as first:
        try:
            assert first.stdout.readline() == "held\n"
            with pytest.raises(ndse.InputError, match="Another process"):
                ndse.suite(out=tmp_path, force=True, **runs["suite"])
        finally:
            first.kill()
    assert os.name != "posix" or first.returncode == -signal.SIGKILL
    with pytest.raises(ndse.InputError, match="unfinished"):
        ndse.load_suite(tmp_path)
    assert [file for file, _ in ndse.verify(tmp_path).problems] == ["manifest.json"]

    (tmp_path / "datasets" / ".trains_1.csv.123.tmp").write_text("x1,x")
    ndse.suite(out=tmp_path, **runs["suite"])
    assert searched == ["trains_1", "trains_2"]
    assert contents(tmp_path) == contents(finished["suite"])


@COMMANDS
def test_only_a_damaged_dataset_is_made_again(command, tmp_path, runs, finished, contents, searched):
    out = shutil.copytree(finished[command], tmp_path / "out")
    damaged = ndse.load_suite(out)[1]
    (out / damaged.record["file"]).write_text("x1,class\n")
    with pytest.raises(ndse.NdseError, match="SHA-256"):
        ndse.load_suite(out)[1]
    getattr(ndse, command)(out=out, **runs[command])
    assert searched == [damaged.name] and contents(out) == contents(finished[command])


@COMMANDS
def test_a_finished_folder_is_left_as_it_is(command, tmp_path, runs, finished, contents, searched):
    out = shutil.copytree(finished[command], tmp_path / "out")
    (out / "metadata.csv").write_text("with the user's own columns")
    before = contents(out)
    getattr(ndse, command)(out=out, **runs[command])
    assert not searched and contents(out) == before


@pytest.mark.parametrize(
    ("command", "change", "words"),
    [
        ("suite", {"budget": 41}, "budget was 40 and is now 41"),
        ("suite", {"seed": 1}, "seed"),
        ("suite", {"source": "labor"}, "targets"),
        ("suite", {"weights": {"leaves": 2}}, "weights"),
        ("suite", {"temperature": 0}, "options"),
        ("suite", {"init": "iris"}, "init"),
        ("fill", {"source": "56,1473,4"}, "collection"),
        ("fill", {"axes": "leaves,cor.mean"}, "axes"),
    ],
)
def test_other_settings_are_refused(command, change, words, runs, finished, contents):
    before = contents(finished[command])
    with pytest.raises(ndse.InputError, match=f"other settings: .*{words}"):
        getattr(ndse, command)(out=finished[command], **runs[command] | change)
    assert contents(finished[command]) == before


def test_force_replaces_a_suite_only_with_a_new_one(tmp_path, finished, contents):
    out = shutil.copytree(finished["suite"], tmp_path / "out")
    (out / "notes.txt").write_text("mine")
    before = contents(out)
    with pytest.raises(ndse.NdseError, match="not replaced"):
        ndse.suite("no.csv,such.csv", force=True, out=out)
    assert contents(out) == before
    ndse.suite("labor", budget=3, force=True, out=out)
    assert {*contents(out)} == {
        *(
            "datasets/labor.csv",
            "folds/labor.csv",
            "manifest.json",
            "metadata.csv",
            "report.html",
            "notes.txt",
        )
    }


@COMMANDS
@pytest.mark.parametrize("file", ["metadata.csv", "report.html"])
@pytest.mark.parametrize("kept", [0, 5, 400, -3])
def test_resuming_repairs_a_file_that_is_cut_short(command, file, kept, tmp_path, runs, finished, contents, searched):
    out = shutil.copytree(finished[command], tmp_path / "out")
    (out / file).write_bytes((out / file).read_bytes()[:kept])
    getattr(ndse, command)(out=out, **runs[command])
    assert not searched and contents(out) == contents(finished[command])


@pytest.mark.parametrize("kept", [0, 10, 3000, -3])
def test_force_starts_over_on_a_manifest_that_is_cut_short(kept, tmp_path, finished, contents):
    out = shutil.copytree(finished["suite"], tmp_path / "out")
    (out / "manifest.json").write_bytes((out / "manifest.json").read_bytes()[:kept])
    (out / "datasets" / "mine.csv").write_text("mine")
    with pytest.raises(ndse.InputError, match=r"cut short.*force=True"):
        ndse.suite("labor", budget=3, out=out)
    ndse.suite("labor", budget=3, force=True, out=out)
    assert sorted(path.name for path in (out / "datasets").iterdir()) == ["labor.csv", "mine.csv"]


def test_a_replacement_that_is_interrupted_leaves_the_old_suite_and_resumes(
    tmp_path, runs, finished, contents, searched
):
    def interrupt(done, total):
        if done == 4:
            raise KeyboardInterrupt

    out = shutil.copytree(finished["fill"], tmp_path / "out")
    with pytest.raises(KeyboardInterrupt):
        ndse.suite(out=out, force=True, progress=interrupt, **runs["suite"])
    assert contents(finished["fill"]).items() <= contents(out).items()
    searched.clear()
    ndse.suite(out=out, **runs["suite"])
    assert searched == ["trains_1", "trains_2"] and contents(out) == contents(finished["suite"])


def test_the_users_own_datasets_are_never_overwritten(tmp_path, table, finished):
    (tmp_path / "datasets").mkdir()
    table(0).to_csv(tmp_path / "datasets" / "labor.csv", index=False)
    with pytest.raises(ndse.InputError, match="not part of a suite"):
        ndse.suite("labor", force=True, out=tmp_path)
    with pytest.raises(ndse.InputError, match="holds the datasets of `source=`"):
        ndse.suite(finished["suite"], force=True, out=finished["suite"])
