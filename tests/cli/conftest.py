import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from ndse.cli import main
from ndse.core import registry


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command line in this process, in an empty folder. The first argument is split at spaces."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    for kind in registry.GROUPS:
        monkeypatch.setitem(registry._registered, kind, {})

    def run(line, *more):
        capsys.readouterr()
        status = main([*line.split(), *map(str, more)])
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture
def small_target(tmp_path):
    """`small.json` in the folder that `cli` runs in."""
    target = {"nr_inst": 60, "nr_attr": 4, "cor.mean": 0.4, "skewness.mean": 0.8, "leaves": [6, 9]}
    (tmp_path / "small.json").write_text(json.dumps(target))


@pytest.fixture
def plain_report(monkeypatch):
    """Skips the figures, which take longer than a small search."""
    monkeypatch.setattr("ndse.report.result.render_result", lambda *shown: "<p>report")


@pytest.fixture
def saved():
    """Reads a folder's `result.json`."""
    return lambda folder: json.loads(Path(folder, "result.json").read_bytes())
