"""The real openml client against a loopback server."""

import hashlib
import logging
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

import ndse
from ndse.core.errors import InputError, NdseError
from ndse.datasets.openml import cache, connection, loader, worker
from ndse.datasets.sources import expand, load_data
from tests.openml_server import CLASSIFICATION, CLUSTERING, HTML, REGRESSION, OpenMLServer, document, error

CLINIC = b"""@relation clinic
@attribute patient_no numeric
@attribute outcome {ill,well}
@attribute pulse numeric
@attribute discharge_code {x,z}
@data
1,ill,70,x
2,ill,200,x
3,well,82,z
4,well,64,z
"""
FACTS = {
    "default_target_attribute": "outcome",
    "row_id_attribute": "patient_no",
    "ignore_attribute": ["discharge_code"],
}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(connection, "_PAUSES", [0] * len(connection._PAUSES))
    with OpenMLServer() as server:
        server.use(monkeypatch)
        server.add(7, "heart-clinic", CLINIC, **FACTS)
        yield server


def failure_of(source):
    """The message of a failure that is not the user's fault."""
    with pytest.raises(NdseError) as failure:
        load_data(source)
    assert not isinstance(failure.value, InputError)
    assert "\n" not in str(failure.value)
    return str(failure.value)


def test_by_id_with_the_declared_columns(server):
    handlers = list(logging.getLogger().handlers)
    loaded = load_data("openml:7")
    assert (loaded.dataset.X * 2).tolist() == [[140], [400], [164], [128]]
    assert loaded.dataset.to_frame().columns.tolist() == ["pulse", "outcome"]
    facts = {"kind": "openml", "id": 7, "version": 1, "checksum": hashlib.md5(CLINIC).hexdigest()}
    assert loaded.origin.items() >= facts.items()
    assert logging.getLogger().handlers == handlers


@pytest.mark.parametrize("ignored", ["patient_no,discharge_code", '"patient_no","discharge_code"'])
def test_ignored_columns_in_one_string(server, ignored):
    server.add(8, "other", CLINIC, default_target_attribute="outcome", ignore_attribute=ignored)
    assert load_data("openml:8").dataset.X.shape == (4, 1)


def test_targets_that_are_absent_ignored_or_overruled(server):
    server.add(8, "none", CLINIC)
    server.add(9, "ignored", CLINIC, default_target_attribute="outcome", ignore_attribute="outcome")
    assert load_data("openml:8").dataset.schema.label == "discharge_code"
    assert load_data("openml:9").dataset.schema.label == "outcome"
    assert load_data("openml:7", label="discharge_code").dataset.X.shape == (4, 2)


@pytest.mark.parametrize(
    ("target", "message"), [("outcome,pulse", "Choose one with `label=`"), ("outcom", "nearest are 'outcome'")]
)
def test_unusable_targets_ask_for_a_label(server, target, message):
    server.add(8, "other", CLINIC, default_target_attribute=target)
    with pytest.raises(InputError, match=message):
        load_data("openml:8")


def test_sparse_data_keeps_its_nominals_and_trailing_empty_rows(server):
    content = b"@relation r\n@attribute x real\n@attribute c {no,yes}\n@data\n{0 0.1, 1 yes}\n{}\n{}\n"
    server.add(8, "sparse", content, format="Sparse_ARFF", default_target_attribute="c")
    dataset = load_data("openml:8").dataset
    assert (dataset.X.tolist(), dataset.y.tolist()) == ([[0.1], [0], [0]], [1, 0, 0])


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_files_beyond_ascii_pass_their_checksum(server, encoding):
    server.add(8, "other", CLINIC.decode().replace("ill", "fébrile").encode(encoding), **FACTS)
    assert load_data("openml:8").dataset.schema.classes == ("fébrile", "well")


def test_only_the_checked_arff_file_is_fetched(server):
    server.datasets[7]["parquet_url"] = f"{server.root}/bucket/7.pq"
    load_data("openml:7")
    assert server.requests == ["/api/v1/xml/data/7", "/download/7"]


def test_an_ambiguous_name_takes_the_lowest_id_and_says_so(server, notices):
    server.add(3, "heart-clinic", CLINIC, version=2, **FACTS)
    assert load_data("heart-clinic").origin["id"] == 3
    assert "Chose the lowest id, 3 (version 2). The others are openml:7 (version 1)" in notices.text
    assert load_data("openml:heart-clinic:1").origin["id"] == 7


def test_a_name_is_found_on_a_later_page_whatever_its_punctuation(server):
    server.datasets = {n: {"name": f"d{n}", "version": 1} for n in range(100, 10_100)} | server.datasets
    assert load_data("Heart_Clinic").origin["id"] == 7
    assert any(path.endswith("offset/10000") for path in server.requests)


@pytest.mark.parametrize("source", ["openml:3", "openml:heart-clinic:2", "openml:Heart_Clinic:2"])
def test_a_deactivated_version_loads_with_a_warning(server, notices, source):
    server.add(3, "heart-clinic", CLINIC, version=2, status="deactivated", **FACTS)
    assert load_data("heart-clinic").origin["id"] == 7
    assert "deactivated" not in notices.text
    assert load_data(source).origin["id"] == 3
    assert "has the status 'deactivated'" in notices.text


@pytest.mark.parametrize("source", ["openml:Heart_Clinic", "Heart_Clinic"])
def test_a_failed_listing_is_a_failure(server, source):
    def reply(path, usual=server.reply):
        return usual(path) if "data_name" in path else (500, b"Oops")

    server.reply = reply
    assert "HTTP status 500" in failure_of(source)


@pytest.mark.parametrize(
    ("source", "route", "code"), [("openml:7", "/data/7", 113), ("openml-suite:9", "/study/", 602)]
)
def test_permanent_errors_advise_no_waiting(server, source, route, code):
    server.faults[route] = error(code, "Gone")
    with pytest.raises(InputError, match=f"code {code}.*Choose another"):
        load_data(*expand(source))


@pytest.mark.skipif(sys.platform == "win32", reason="the home folder is set in another way")
def test_the_client_never_reads_the_settings_in_the_home_folder(tmp_path):
    (tmp_path / ".openml").mkdir()
    (tmp_path / ".openml/config").write_text("malformed line\n")
    program = (
        "import platform; platform.system = lambda: 'Darwin'; from ndse.datasets.openml import worker; worker.start()"
    )
    subprocess.run([sys.executable, "-c", program], check=True, env=os.environ | {"HOME": str(tmp_path)})


def test_names_are_escaped(server):
    server.add(8, "a/b?c#d", CLINIC, **FACTS)
    assert load_data("openml:a/b?c#d").origin["id"] == 8
    assert "/data_name/a%2Fb%3Fc%23d/" in server.requests[0]


@pytest.mark.parametrize("quality", [b'<oml:quality name="n">4</oml:quality>', b'<oml:quality name="n"/>' * 2])
def test_odd_qualities_in_a_listing_do_no_harm(server, quality):
    server.datasets[7]["quality"] = quality
    assert load_data("heart-clinic").origin["id"] == 7


@pytest.mark.parametrize(
    ("source", "faults", "message"),
    [
        ("openml:99", {}, "OpenML has no dataset 99"),
        ("heart-clinik", {}, "It has 'heart-clinic'.*nearest names are"),
        ("openml:heart-clinic:5", {}, "with version 5"),
        ("heart-clinic", {"/list/": (200, document("data"))}, "OpenML has no dataset named"),
        ("openml:7", {"/data/7": error(112, "No access granted")}, "is private"),
    ],
)
def test_what_openml_lacks_is_bad_input(server, source, faults, message):
    server.faults = faults
    with pytest.raises(InputError, match=message):
        load_data(source)


def test_a_missing_file_is_never_sent_to_openml(server):
    for name in ["patients.csv", "secret/patients"]:
        with pytest.raises(InputError, match="no file"):
            load_data(name)
    assert not server.requests


@pytest.mark.parametrize("route", ["/list/", "/data/7", "/download/"])
@pytest.mark.parametrize(
    "fault", ["cut", (500, b"Oops"), (429, b""), (404, HTML), (200, HTML), (200, b"junk"), error(107, "Busy")]
)
def test_a_failure_is_one_line_and_leaves_nothing_behind(server, route, fault):
    server.faults[route] = fault
    assert "OpenML" in failure_of("openml:heart-clinic")
    assert not list(cache.descriptions())
    server.faults.clear()
    assert len(load_data("openml:heart-clinic").dataset.y) == 4


@pytest.mark.parametrize(("route", "fault"), [("/data/7", "stall"), ("/download/", "stall-body")])
def test_a_silent_server_meets_the_deadline(server, monkeypatch, route, fault):
    server.faults[route] = fault
    monkeypatch.setenv("NDSE_OPENML_TIMEOUT", "1.5")
    assert "did not answer within 1.5 s" in failure_of("openml:7")


def pulses(source):
    return load_data(source).dataset.X.tolist()


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_daemonic_worker_can_fetch(server):
    server.add(8, "other", CLINIC, **FACTS)
    expected = pulses("openml:7")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(pulses, ["openml:8"]).get(120) == expected


def test_the_client_ends_with_a_killed_caller(server):
    server.faults["/data/7"] = "stall"
    command = [sys.executable, "-c", "import ndse; ndse.load('openml:7')"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as caller:
        while not server.requests and caller.poll() is None:
            time.sleep(0.05)
        caller.kill()
        # The pipe closes only once every process that inherited it has ended.
        caller.communicate(timeout=30)
    assert server.requests


def test_a_refused_connection(server):
    server.close()
    assert "cannot be reached" in failure_of("openml:7")


def test_a_wrong_checksum(server):
    server.files[7] = CLINIC.replace(b"70", b"71")
    assert "its MD5 checksum is" in failure_of("openml:7")


@pytest.mark.parametrize(("cut", "sign"), [(6, "the row has 2 values"), (12, "it has 3 rows")])
def test_a_cut_file_without_a_checksum_is_detected_and_not_kept(server, cut, sign):
    server.add(7, "heart-clinic", CLINIC[:-cut], md5_checksum=None, **FACTS)
    server.row_counts[7] = 4
    assert sign in failure_of("openml:7")
    server.files[7] = CLINIC
    assert len(load_data("openml:7").dataset.y) == 4


def test_a_copy_that_cannot_be_checked_is_named(server, notices):
    server.datasets[7]["md5_checksum"] = None
    load_data("openml:7")
    assert "no checksum or row count" in notices.text


def test_a_download_stops_at_the_size_limit(server, monkeypatch):
    monkeypatch.setattr(loader, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="limit of 100 bytes"):
        load_data("openml:7")


def test_what_was_fetched_works_offline(server, monkeypatch):
    server.suites["99"] = [7, 8]
    server.add(8, "other", CLINIC, **FACTS)
    assert expand(["openml-suite:99"]) == ["openml:7", "openml:8"]
    load_data("heart-clinic"), load_data("openml:8")
    server.requests.clear()
    monkeypatch.setenv("NDSE_OFFLINE", "1")
    sources = [*expand(["openml-suite:99"]), "heart-clinic", "OTHER", "openml:other:1"]
    assert [load_data(source).origin["id"] for source in sources] == [7, 8, 7, 8, 8]
    assert "NDSE_OFFLINE" in failure_of("openml:9")
    assert not server.requests


def test_failures_leave_the_cache_alone(server):
    load_data("openml:7")
    server.faults["/"] = (500, HTML)
    failure_of("openml:8")
    assert load_data("heart-clinic").origin["id"] == load_data("openml:7").origin["id"] == 7


def test_a_truncated_cached_copy_is_never_used(server, monkeypatch):
    load_data("openml:7")
    (cache.folder() / "7.arff").write_bytes(CLINIC[:-12])
    with monkeypatch.context() as offline:
        offline.setenv("NDSE_OFFLINE", "1")
        assert "no whole copy" in failure_of("openml:7")
    assert len(load_data("openml:7").dataset.y) == 4
    assert (cache.folder() / "7.arff").read_bytes() == CLINIC


def test_an_unwritable_cache_only_warns(server, monkeypatch, tmp_path, notices):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NDSE_CACHE_DIR", str(tmp_path / "file"))
    assert load_data("openml:7").name == "heart-clinic"
    assert "Cannot write the cache" in notices.text


@pytest.mark.parametrize(("alias", "message"), [("1", "has no datasets"), ("2", "OpenML has no suite")])
def test_empty_and_unknown_suites(server, alias, message):
    server.suites["1"] = []
    with pytest.raises(InputError, match=message):
        expand([f"openml-suite:{alias}"])


@pytest.mark.skipif(sys.platform != "linux", reason="the client's settings lie elsewhere")
def test_the_clients_settings_give_the_server_but_never_the_key(server, monkeypatch, tmp_path):
    (tmp_path / "openml").mkdir()
    (tmp_path / "openml/config").write_text(f"apikey = 5ecret\nserver = {server.url}\nmalformed line\n")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    with monkeypatch.context() as unset:
        unset.delenv("NDSE_OPENML_SERVER")
        unset.delitem(sys.modules, "openml", raising=False)
        assert connection.server() == server.url
    server.faults["/download/"] = (403, b"")
    command = [sys.executable, "-c", "from ndse.cli import main; exit(main())", "describe", "openml:7"]
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"COLUMNS": "300"})
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert "HTTP status 403" in run.stderr
    assert "5ecret" not in run.stderr + "".join(server.requests)


def test_a_cache_of_format_1_opens_offline():
    shutil.copytree(Path(__file__).parent.parent / "fixtures/openml-cache-format-1", cache.folder())
    loaded = load_data("openml:heart-clinic")
    assert (loaded.origin["id"], loaded.dataset.X.tolist()) == (7, [[70], [200], [82], [64]])


@pytest.mark.parametrize("route", ["/list/", "/study/", "/task/", "/data/7", "/download/"])
@pytest.mark.parametrize("fault", [error(107, "high server load"), (503, HTML), (429, b""), "cut", "drop"])
def test_a_fifth_attempt_succeeds(server, route, fault):
    server.suites["99"], server.tasks[1] = [7], (7, CLASSIFICATION, "outcome")
    server.faults[route] = [fault] * 4
    assert [len(load_data(source).dataset.y) for source in ["heart-clinic", *expand("openml-suite:99")]] == [4, 4]
    assert not server.faults[route]


@pytest.mark.parametrize(
    ("route", "fault", "attempts"),
    [
        ("/data/7", error(107, "high server load"), 5),
        ("/download/", (200, CLINIC[:-12]), 5),
        ("/download/", (404, b"Not found"), 1),
        ("/data/7", error(111, "Unknown dataset"), 1),
    ],
)
def test_only_what_may_pass_is_tried_again(server, route, fault, attempts):
    server.faults[route] = fault
    with pytest.raises(NdseError):
        load_data("openml:7")
    assert sum(route in path for path in server.requests) == attempts


def test_a_client_that_lists_only_dataframes(monkeypatch):
    def list_datasets(status, data_name, data_version):
        return pd.DataFrame({"did": [7], "name": [data_name], "version": [2]})

    client = SimpleNamespace(datasets=SimpleNamespace(list_datasets=list_datasets))
    monkeypatch.setattr(worker, "_client", lambda: client)
    assert worker.search("clinic", None, "active") == [{"id": 7, "name": "clinic", "version": 2}]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_users_pool_does_not_wait_for_the_client_to_fall_idle(server, monkeypatch):
    monkeypatch.setattr(connection, "_IDLE_SECONDS", 300)
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("fork"))
    process = pool.submit(os.getpid).result()
    assert pool.submit(pulses, "openml:7").result() == [[70], [200], [82], [64]]
    pool.shutdown(wait=False)
    assert not psutil.wait_procs([psutil.Process(process)], timeout=30)[1]


def ratings(*names):
    """Numeric columns of seven values each."""
    header = "".join(f"@attribute {name} numeric\n" for name in names)
    rows = (",".join(str(row // step % 7) for step in range(1, len(names) + 1)) for row in range(63))
    return f"@relation r\n{header}@data\n{chr(10).join(rows)}\n".encode()


def names_in(dataset):
    return dataset.to_frame().columns.tolist()


def test_the_other_targets_are_no_attributes(server, notices):
    server.add(8, "two", ratings("x", "y1", "y2"), default_target_attribute="y1,y2")
    server.tasks[1] = (8, REGRESSION, "y2")
    assert names_in(load_data("openml:8", label="y1").dataset) == ["x", "y1"]
    assert "no attribute: 'y2'" in notices.text
    assert names_in(load_data("openml:8@1").dataset) == ["x", "y2"]


@pytest.fixture
def suite(server):
    """A regression task whose target is not its dataset's own."""
    server.add(8, "wine", ratings("row", "x", "score", "z"), default_target_attribute="z", row_id_attribute="row")
    server.suites["9"], server.tasks[31] = [8], (8, REGRESSION, "score")
    return "openml-suite:9"


def test_a_suite_follows_its_tasks_even_offline(server, suite, monkeypatch):
    for offline in "01":
        monkeypatch.setenv("NDSE_OFFLINE", offline)
        loaded = load_data(*expand(suite))
        assert (loaded.dataset.task, names_in(loaded.dataset)) == ("regression", ["x", "z", "score"])
        assert loaded.origin["task_id"] == 31


def test_a_task_is_not_overruled_in_silence(server, suite):
    with pytest.raises(InputError, match=r'is regression, not classification\. Give `task="regression"`'):
        load_data("openml:8@31", task="classification")
    assert load_data("openml:8@31", label="x").dataset.task == "classification"


def test_a_task_without_a_target_leaves_the_datasets_own(server):
    server.tasks[1] = (7, CLUSTERING, None)
    assert names_in(load_data("openml:7@1").dataset) == ["pulse", "outcome"]


@pytest.mark.parametrize(("source", "message"), [("openml:7@31", "Write openml:8@31"), ("openml:7@5", "no task 5")])
def test_a_wrong_task_is_bad_input(server, suite, source, message):
    with pytest.raises(InputError, match=message):
        load_data(source)


def test_twins_of_a_suite_take_its_task_and_are_studied_beside_it(suite, tmp_path, notices):
    twins = ndse.suite(suite, budget=3, out=tmp_path)
    assert [(one.name, one.record["task"], one.record["source"]["label"]) for one in twins] == [
        ("openml-8", "regression", "score")
    ]
    ndse.study(tmp_path, regressors=["linear"], splits=0)
    assert "lacks its rows" not in notices.text


def test_a_cached_suite_of_format_1_opens_offline(server, monkeypatch, notices):
    cache.remember("suite '99'", [7, 8])
    monkeypatch.setenv("NDSE_OFFLINE", "1")
    assert expand("openml-suite:99") == ["openml:7", "openml:8"]
    assert "each dataset has its own target" in notices.text


def test_a_suite_of_both_types_makes_classes_and_names_the_rest(server, suite, tmp_path):
    server.add(6, "grades", ratings("x", "grade", "z"), default_target_attribute="z")
    server.suites["9"], server.tasks[32] = [6, 8], (6, CLASSIFICATION, "grade")
    twins = ndse.suite(suite, budget=3, out=tmp_path)
    assert [(one.name, one.record["source"]["label"]) for one in twins] == [("openml-6", "grade")]
    assert ['`task="regression"`' in failure["reason"] for failure in twins.manifest["failures"]] == [True]
