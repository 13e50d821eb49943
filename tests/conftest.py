import logging

import pytest

from ndse.datasets.sources import load_data


@pytest.fixture
def load(tmp_path):
    """Save text or bytes as a file, and load it."""

    def load(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_data(path, **options).dataset

    return load


@pytest.fixture
def notices(caplog, monkeypatch):
    """The log at the level that the CLI shows."""
    monkeypatch.setattr(logging.getLogger("ndse"), "propagate", True)
    caplog.set_level(logging.INFO, logger="ndse")
    return caplog
