"""No command loses a file: the user's, its input, or its earlier result, whichever write fails."""

import errno
import itertools
import json
import os
import shutil
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
from filelock import FileLock

import ndse
from ndse.cli import main
from ndse.io.folder import claim

SMALL = {"nr_inst": 30, "nr_attr": 2, "cor.mean": 0.4}
COMMANDS = {
    "generate": lambda out, size, **more: ndse.generate(SMALL, budget=3, count=size, seed=size, out=out, **more),
    "distill": lambda out, size, **more: ndse.distill("iris", budget=3, holdout=0, seed=size, out=out, **more),
    "suite": lambda out, size, **more: ndse.suite([SMALL], budget=3, per_target=size, out=out, **more),
    "fill": lambda out, size, **more: ndse.fill(
        [SMALL, {**SMALL, "cor.mean": 0.9}], features="cor.mean", rows=30, budget=20, count=size, out=out, **more
    ),
}


@pytest.fixture(autouse=True)
def plain_reports(monkeypatch):
    monkeypatch.setattr("ndse.report.result.render_result", lambda *shown: "</html>")
    monkeypatch.setattr("ndse.report.suite.render_suite", lambda *shown: "</html>")


def visible(folder):
    files = {path.relative_to(folder).as_posix(): path for path in Path(folder).rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if not name.startswith(".")}


@contextmanager
def at_write(number, action):
    """Acts before the write or rename of that number. The list that it yields says whether there was one."""
    counter, reached = itertools.count(), []

    def watched(function):
        def call(*arguments, **keywords):
            if next(counter) == number:
                reached.append(True)
                action()
            return function(*arguments, **keywords)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", watched(lambda descriptor: None))
        patch.setattr(Path, "replace", watched(Path.replace))
        yield reached


def disk_full():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_old_result_stays_whole_whichever_write_fails(command, tmp_path):
    make, out = COMMANDS[command], tmp_path / "out"
    make(out, 2)
    make(tmp_path / "new", 1)
    old = visible(out)
    for number in itertools.count():
        with at_write(number, disk_full) as reached:
            try:
                make(out, 1, force=True)
            except OSError as error:
                assert str(out) in error.filename and visible(out) == old
        if not reached:
            break
    assert number > 5 and visible(out) == visible(tmp_path / "new") != old
    assert not list(out.glob(".*"))


@pytest.mark.parametrize("command", ["suite", "fill"])
def test_a_new_folder_resumes_whichever_write_fails(command, tmp_path):
    COMMANDS[command](tmp_path / "whole", 2)
    for number in itertools.count():
        out = tmp_path / str(number)
        with at_write(number, disk_full) as reached:
            try:
                COMMANDS[command](out, 2)
            except OSError:
                with pytest.raises(ndse.InputError):
                    ndse.load_suite(out)
        if not reached:
            break
        COMMANDS[command](out, 2)
        assert visible(out) == visible(tmp_path / "whole")
    assert number > 10


def test_a_study_is_written_whole_or_not_at_all_and_tells_isa_tools_to_maximise(tmp_path):
    COMMANDS["suite"](tmp_path, 2)
    before = visible(tmp_path)
    for number in itertools.count():
        with at_write(number, disk_full) as reached, suppress(OSError):
            ndse.study(tmp_path, classifiers=["nb"], splits=0)
        if not reached:
            break
        assert {name: content for name, content in visible(tmp_path).items() if "cache" not in name} == before
    assert number > 10 and b"algo_nb" in (tmp_path / "metadata.csv").read_bytes()
    assert json.loads((tmp_path / "options.json").read_bytes())["perf"]["MaxPerf"] is True


def test_a_study_leaves_a_users_files(tmp_path):
    COMMANDS["suite"](tmp_path, 2)
    (tmp_path / "study").mkdir()
    for name in ("options.json", "study/scores.csv"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(ndse.InputError, match=r"scores\.csv"):
        ndse.study(tmp_path, classifiers=["nb"], splits=0)
    (tmp_path / "study" / "scores.csv").unlink()
    ndse.study(tmp_path, classifiers=["nb"], splits=0)
    assert (tmp_path / "options.json").read_text() == "mine"


@pytest.mark.parametrize("links", [True, False])
def test_the_next_claim_undoes_a_commit_that_was_killed(links, tmp_path, monkeypatch):
    if not links:
        monkeypatch.setattr(Path, "hardlink_to", lambda *paths: disk_full())
    old = {"kept": b"1", "changed": b"2", "sub/removed": b"3"}
    for number in itertools.count():
        out, killed = tmp_path / f"out-{number}", tmp_path / f"killed-{number}"
        with claim(out) as folder:
            folder.commit(old)
            with at_write(number, lambda: shutil.copytree(out, killed)) as reached:  # noqa: B023
                folder.commit({"other/added": b"4", "changed": lambda file: file.write(b"5")}, remove=["sub/removed"])
        assert visible(out) == {"kept": b"1", "changed": b"5", "other/added": b"4"}
        if not reached:
            break
        with claim(killed):
            assert visible(killed) == old
    assert number > 4


@pytest.mark.parametrize(
    "line", ["generate --target dataset.csv", "distill dataset.csv", "generate --target iris", "distill iris"]
)
def test_a_users_files_are_not_replaced_even_by_force(line, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("dataset.csv", "dataset-2019.csv"):
        ndse.load("iris").to_frame().to_csv(name, index=False)
    before = visible(tmp_path)
    assert main([*line.split(), "--budget", "3", "--out", ".", "--force"]) == 2
    assert "dataset.csv" in capsys.readouterr().err
    assert visible(tmp_path) == before and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("name", ["result.json", "report.html", "dataset-2.csv"])
def test_a_users_file_of_any_of_our_names_is_refused_before_the_search(name, tmp_path):
    (tmp_path / name).write_text('{"format": 1, "mine": true}')
    with pytest.raises(ndse.InputError, match=name):
        COMMANDS["generate"](tmp_path, 2, force=True, callbacks=[lambda search: pytest.fail("It searched.")])


def test_force_replaces_what_the_record_lists_and_no_more(tmp_path):
    COMMANDS["generate"](tmp_path, 2)
    (tmp_path / "dataset-2019.csv").write_text("mine")
    COMMANDS["generate"](tmp_path, 1, force=True, format="arff")
    assert visible(tmp_path).keys() == {"dataset.arff", "dataset-2019.csv", "result.json", "report.html"}


def test_a_record_cannot_claim_files_of_other_names(tmp_path):
    COMMANDS["generate"](out := tmp_path / "out", 1)
    record = json.loads((out / "result.json").read_bytes())
    for name in ("../dataset.csv", "notes.txt"):
        (out / name).write_text("mine")
        record["files"][name] = ""
    (out / "result.json").write_text(json.dumps(record))
    COMMANDS["generate"](out, 1, force=True)
    assert (tmp_path / "dataset.csv").exists() and (out / "notes.txt").exists()


@pytest.mark.parametrize("given", ["dataset.csv", "result.json", "."])
def test_an_earlier_result_is_not_replaced_while_it_is_the_input(given, tmp_path):
    COMMANDS["generate"](tmp_path, 1)
    before = visible(tmp_path)
    inputs = {"target": "iris", "init": tmp_path} if given == "." else {"target": tmp_path / given}
    with pytest.raises(ndse.InputError, match="input"):
        ndse.generate(**inputs, budget=3, out=tmp_path, force=True)
    with pytest.raises(ndse.InputError, match="input"):
        ndse.generate(**inputs, budget=3).save(tmp_path, force=True)
    assert visible(tmp_path) == before


def test_force_starts_over_on_a_record_that_is_cut_short(tmp_path):
    COMMANDS["generate"](tmp_path, 1)
    (tmp_path / "result.json").write_bytes((tmp_path / "result.json").read_bytes()[:300])
    COMMANDS["generate"](tmp_path, 1, force=True)
    assert json.loads((tmp_path / "result.json").read_bytes())["status"] == "done"


@pytest.mark.parametrize("command", COMMANDS)
def test_a_second_run_into_one_folder_is_refused(command, tmp_path):
    def second_run(search):
        with pytest.raises(ndse.InputError, match="Another process"):
            COMMANDS[command](tmp_path, 1, force=True)

    first = COMMANDS["generate"](tmp_path, 1, callbacks=[second_run])
    assert json.loads((tmp_path / "result.json").read_bytes())["error"] == first.error


@contextmanager
def held_open(name):
    """As on Windows, no file of that name can be replaced or deleted. The list that it yields counts the refusals."""
    refusals = []

    def guarded(function, position):
        def call(*paths, **keywords):
            if Path(paths[position]).name == name and Path(paths[position]).exists():
                refusals.append(name)
                raise PermissionError(errno.EACCES, "Access is denied", str(paths[0]))
            return function(*paths, **keywords)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "replace", guarded(os.replace, 1))
        patch.setattr(os, "unlink", guarded(os.unlink, 0))
        yield refusals


@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("name", ["first", "second", "removed"])
def test_a_file_that_is_held_open_is_named_and_the_commit_undone(name, links, tmp_path, monkeypatch):
    if not links:
        monkeypatch.setattr(Path, "hardlink_to", lambda *paths: disk_full())
    old, new = {"first": b"1", "second": b"2", "removed": b"3"}, {"first": b"4", "second": b"5"}
    with claim(tmp_path) as folder:
        folder.commit(old)
        with held_open(name), pytest.raises(PermissionError, match="may have the file open") as refusal:
            folder.commit(new, remove=["removed"])
        assert refusal.value.filename == str(tmp_path / name)
        assert visible(tmp_path) == old and not (tmp_path / ".ndse-commit").exists()
        folder.commit(new, remove=["removed"])
    assert visible(tmp_path) == new


def test_a_rename_that_is_refused_once_is_tried_again(tmp_path):
    def refuse():
        raise PermissionError(errno.EACCES, "Access is denied")

    # The first two are the file's and the journal's own writes.
    for number in (2, 3):
        with claim(tmp_path / str(number)) as folder, at_write(number, refuse) as reached:
            folder.commit({"file": b"1"})
        assert reached and visible(folder.path) == {"file": b"1"}


def test_a_search_outlasts_a_dataset_that_is_open_for_a_while(tmp_path, monkeypatch, notices):
    monkeypatch.setattr("ndse.generation.searches.Every", lambda seconds, save: save)
    with ExitStack() as spreadsheet:

        def open_and_close(search):
            if search.evaluations == 2:
                spreadsheet.enter_context(held_open("dataset.csv"))
            if search.evaluations == 4:
                spreadsheet.close()

        result = ndse.generate(SMALL, budget=6, out=tmp_path, callbacks=[open_and_close])
    assert notices.text.count("dataset.csv cannot be replaced") == 1
    assert result.evaluations == 6 and ndse.load(tmp_path / "dataset.csv").X.tolist() == result.X.tolist()


def test_a_result_is_saved_aside_if_the_dataset_stays_open(tmp_path):
    COMMANDS["generate"](out := tmp_path / "out", 2)
    COMMANDS["generate"](tmp_path / "new", 1)
    old = visible(out)
    with held_open("dataset.csv"), pytest.raises(ndse.NdseError, match=r"dataset\.csv cannot be replaced.*saved-1"):
        COMMANDS["generate"](out, 1, force=True)
    assert visible(out) == old | {f"saved-1/{name}": content for name, content in visible(tmp_path / "new").items()}


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
def test_a_claim_never_holds_a_lock_file_that_was_deleted_under_it(tmp_path, monkeypatch):
    import fcntl

    def release_first(*arguments, flock=fcntl.flock):
        """The holder leaves after the next claim has opened the lock file, and before it locks that."""
        monkeypatch.setattr(fcntl, "flock", flock)
        first.close()
        flock(*arguments)

    (tmp_path / "file").touch()
    with ExitStack() as first, ExitStack() as others:
        first.enter_context(claim(tmp_path))
        monkeypatch.setattr(fcntl, "flock", release_first)
        holders = 0
        for _ in range(2):
            with suppress(ndse.InputError):
                others.enter_context(claim(tmp_path))
                holders += 1
    assert holders == 1


def test_leaving_a_folder_does_not_free_it_of_its_next_holder(tmp_path, monkeypatch):
    def claim_first(lock, release=FileLock.release):
        monkeypatch.setattr(FileLock, "release", release)
        with suppress(ndse.InputError):
            holders.append(others.enter_context(claim(tmp_path)))
        release(lock)

    holders = []
    with ExitStack() as others:
        with claim(tmp_path):
            monkeypatch.setattr(FileLock, "release", claim_first)
        with suppress(ndse.InputError):
            holders.append(others.enter_context(claim(tmp_path)))
    assert len(holders) == 1
