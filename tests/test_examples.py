"""Runs the examples of README.md and docs/*.md. `manual.py` says how they are found.

Each page runs in order, in a new folder that holds only the reader's own files, `patients.csv` and `my-data/`.
To be quick, every job has its numbers cut to those in `MOST`, `suite` takes three targets for `corpus`,
and `study` has two quick classifiers as its default.
An example that names OpenML gets a loopback server, and ADDRESS is a loopback Dask cluster.

Shown output must be printed, in its order, with `...` standing for the rest of a line. Its numbers must be within
a tenth, since another processor finds another dataset. Where the job was cut, only the words are compared.
"""

import argparse
import functools
import gzip
import importlib
import json
import os
import re
import runpy
import shlex
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

import ndse
from benchmarks.customers import customers
from ndse.cli import main
from ndse.core import registry
from ndse.datasets.bundled import bundled_path
from ndse.learners.tasks import LEARNING
from tests.manual import PAGES, ROOT, examples, spans
from tests.openml_server import OpenMLServer

MOST = {
    "generate": {"budget": 60, "count": 3, "jobs": 1},
    "suite": {"budget": 30, "per_target": 2, "jobs": 1},
    "fill": {"budget": 100, "count": 3, "jobs": 1},
    "stream": {"count": 12, "jobs": 1},
    "selector": {"count": 12, "jobs": 1},
    "study": {"splits": 2, "jobs": 1},
    "contrast": {"budget": 20, "jobs": 1},
    "twin": {"budget": 10},
    "verify": {"jobs": 1},
}
MY_DATA = ("glass", "iris", "labor", "sonar", "wine", "zoo")
FILE_TOOLS = ("cat", "cp", "cut", "head", "ls", "mkdir")
NUMBER = re.compile(r"[-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?")


def reason_not_to_run(example):
    """Why a command is only checked, or None."""
    if example.language not in ("sh", "span"):
        return None
    for start, reason in {
        r"(python -m )?pip install": "installing needs the network; .ci/run does it",
        r"python -m pytest": "it is this test run",
        r"python (-m )?(benchmarks|scripts)[/.]": "it takes minutes, or data that is not bundled",
        r"dask (scheduler|worker)": "it would listen to the network; the page gets a loopback cluster",
    }.items():
        if re.match(start, example.code):
            return reason
    return None


RUN = {page: [one for one in examples(page) if not reason_not_to_run(one)] for page in PAGES}
NOT_RUN = [one for page in PAGES for one in [*examples(page), *spans(page)] if reason_not_to_run(one)]


class Reader:
    """Types a page's examples, one after another."""

    def __init__(self, request):
        self._fixture = request.getfixturevalue
        self._names = {"__name__": "example"}
        self._was_cut = False
        monkeypatch = self._fixture("monkeypatch")
        monkeypatch.chdir(self._fixture("tmp_path"))
        monkeypatch.delenv("FORCE_COLOR", raising=False)
        for kind in registry.GROUPS:
            monkeypatch.setitem(registry._registered, kind, {})
        # `distill` runs whole, so it must take its own `generate` before that is replaced.
        for name, workflow in {name: getattr(ndse, name) for name in ["distill", *MOST]}.items():
            monkeypatch.setattr(sys.modules[workflow.__module__], name, self._cut(workflow, MOST.get(name, {})))
        monkeypatch.setitem(LEARNING, "classification", replace(LEARNING["classification"], portfolio=("nb", "tree")))
        monkeypatch.setenv("MPLBACKEND", "agg")
        patients = ndse.load("labor").to_frame().rename(columns={"class": "outcome"})
        patients.assign(id=range(len(patients)), name="A. N. Other").to_csv("patients.csv", index=False)
        customers(300).to_csv("customers.csv", index=False)
        Path("my-data").mkdir()
        for name in MY_DATA:
            ndse.load(name).to_frame().to_csv(f"my-data/{name}.csv", index=False)

    def _cut(self, workflow, most):
        defaults = workflow.__kwdefaults__

        @functools.wraps(workflow)
        def run(*subject, **keywords):
            for name, limit in most.items():
                if keywords.get(name, defaults.get(name)) not in range(limit + 1):
                    keywords[name] = limit
                    self._was_cut |= name != "jobs"
            if workflow.__name__ == "suite" and subject == ("corpus",):
                subject, self._was_cut = ("56,fertility,trains",), True
            return workflow(*subject, **keywords)

        return run

    def run(self, example):
        with pytest.MonkeyPatch.context() as patch:
            if "openml" in example.code:
                self._fixture("openml").use(patch)
            getattr(self, f"_{example.language}")(example)

    def _sh(self, example):
        capsys = self._fixture("capsys")
        capsys.readouterr()
        words = [self._fixture("cluster") if word == "ADDRESS" else word for word in example.words]
        words, file = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)
        if words[0] == "ndse":
            status = main(words[1:])
        else:
            assert words[0] in FILE_TOOLS, f"This test does not know how to run {words[0]}."
            ran = subprocess.run(example.code, shell=True, stdout=subprocess.PIPE, text=True)
            status, file = ran.returncode, None
            print(ran.stdout)
        printed = capsys.readouterr()
        assert status == 0, printed.err
        if file:
            Path(file).write_text(printed.out, encoding="utf-8")
        assert_shown(example.shown, printed.err + printed.out, numbers=not self._was_cut)

    def _python(self, example):
        earlier = set(self._names)
        exec(compile("\n" * (example.line - 1) + example.code, example.page, "exec"), self._names)
        for name in sorted(self._names.keys() - earlier):
            if name.startswith("test_"):
                self._names[name]()

    def _json(self, example):
        assert ndse.generate(json.loads(example.code)).evaluations

    def _toml(self, example):
        assert tomllib.loads(example.code)["project"]["entry-points"].keys() <= set(registry.GROUPS.values())


def assert_shown(shown, printed, *, numbers):
    def words(line):
        return " ".join(NUMBER.sub("#", line).split())

    def values(line):
        return [float(number.replace(",", "")) for number in NUMBER.findall(line)]

    lines = iter(printed.splitlines())
    for line in filter(words, shown):
        pattern = re.escape(words(line)).replace(re.escape("..."), ".*")
        found = next((one for one in lines if re.fullmatch(pattern, words(one))), None)
        assert found is not None, f"{line!r} is not among:\n{printed}"
        if numbers:
            assert values(found)[: len(values(line))] == pytest.approx(values(line), rel=0.1), found


@pytest.fixture
def openml():
    with OpenMLServer() as server:
        for number, name in {61: "iris", 31: "credit-g"}.items():
            server.add(number, name, gzip.decompress(bundled_path(name).read_bytes()))
        yield server


@pytest.fixture
def cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=tmp_path_factory.mktemp("cluster"),
    ) as started:
        yield started.scheduler_address


@pytest.mark.parametrize("page", [page for page in PAGES if RUN[page]], ids=lambda page: page.name)
def test_a_pages_examples_run(page, request):
    reader = Reader(request)
    for example in RUN[page]:
        try:
            reader.run(example)
        except Exception as error:
            error.add_note(f"In the example at {example}:\n{example.code}")
            raise


@pytest.mark.parametrize(
    ("page", "fault"),
    [
        ("```\nndse describe iris && ndse describe irsi\n```", "irsi"),
        ("```sh\nndse describe iris \\\n  --jsno\n```", "jsno"),
        ("```console\n$ ndse describe iris\nnr_rows 150\n```", "nr_rows"),
        ("```console\n$ ndse describe iris\nnr_inst 200\n```", "150"),
        ("```python\ndef test_it():\n    assert 1 > 2, 'was called'\n```", "was called"),
        ("```sh\nmake\n```", "how to run make"),
    ],
)
def test_a_wrong_example_is_caught(page, fault, request, tmp_path):
    (tmp_path / "page.md").write_text(page)
    reader = Reader(request)
    with pytest.raises(AssertionError, match=fault):
        for example in examples(tmp_path / "page.md"):
            reader.run(example)


@pytest.mark.parametrize("example", NOT_RUN, ids=str)
def test_a_command_that_cannot_run_here_is_well_formed(example):
    words = [word for word in example.words if word != "..."]
    if "pip" in words:
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
        assert words[-1] in [".", *(f".[{extra}]" for extra in extras)]
    elif words[0] == "dask":
        pytest.importorskip("distributed")
        importlib.import_module(f"distributed.cli.dask_{words[1]}").main.make_context("dask", words[2:])
    elif "pytest" not in words:
        is_module = words[1] == "-m"
        script = words[2].replace(".", "/") + ".py" if is_module else words[1]
        assert_parses(ROOT / script, words[2 + is_module :])
    pytest.skip(f"only checked, as {reason_not_to_run(example)}")


def assert_parses(script, arguments):
    """Run a script as far as the end of its `parse_args`."""

    class Parsed(BaseException):
        pass

    def parse_and_stop(parser, *_):
        assert parser.parse_known_args(arguments)[1] == [], shlex.join(arguments)
        raise Parsed

    assert ".parse_args(" in script.read_text(encoding="utf-8")
    with (
        mock.patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop),
        mock.patch.object(sys, "path", [str(script.parent), *sys.path]),
        mock.patch.dict(os.environ),
        pytest.raises(Parsed),
    ):
        runpy.run_path(str(script), run_name="__main__")
