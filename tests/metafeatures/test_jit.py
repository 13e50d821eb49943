import gc
import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import metafeatures
from metafeatures.jit import kernel

SETTINGS = """
from metafeatures.jit import lean_kernel

FACTOR, OFFSET = {factor}, {offset}

@lean_kernel
def shifted(value):
    return value + OFFSET {extra}
"""
PROGRAM = """
import logging
import settings
from metafeatures.jit import kernel
from settings import shifted

@kernel
def scaled(value):
    return shifted(value * settings.FACTOR)

logging.basicConfig(level="INFO")
print(scaled(10))
"""
NEIGHBOUR = """
import numba
import numpy as np
from metafeatures.jit import kernel

@kernel
def ours(count):
    return np.zeros(count).sum() + max(count, 2)

@numba.njit(error_model="numpy")
def theirs(count):
    return np.zeros(count).sum() + max(count, 2)

total = ours(3) + theirs(4)
try:
    theirs(-1)
except ValueError:
    print(int(total))
"""


@pytest.fixture
def run(tmp_path):
    """Runs a kernel that reads another module, and gives its result and whether it was compiled."""
    (tmp_path / "program.py").write_text(PROGRAM)
    root = Path(metafeatures.__file__).parent.parent
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "HOME": str(tmp_path), "PYTHONPATH": root}
    for name in "NUMBA_CACHE_DIR", "NUMBA_BOUNDSCHECK":
        environment.pop(name, None)

    def run(factor=2, offset=1, extra="", **variables):
        (tmp_path / "settings.py").write_text(SETTINGS.format(factor=factor, offset=offset, extra=extra))
        command = [sys.executable, "-B", tmp_path / "program.py"]
        ran = subprocess.run(command, env=environment | variables, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        return int(ran.stdout), "Compiling" in ran.stderr

    return run


def test_a_kernel_is_compiled_again_when_what_it_bakes_in_changes(run):
    assert run() == (21, True)
    assert run(factor=3) == (31, True)
    assert run(offset=5) == (25, True)
    assert run(extra="+ 100") == (121, True)
    assert run(NUMBA_BOUNDSCHECK="1") == (21, True)
    assert run(extra="# a comment") == (21, False)


@pytest.mark.parametrize(("suffix", "kept"), [("nbi", 0), ("nbc", 60)])
def test_a_damaged_cache_is_mended(run, tmp_path, suffix, kept):
    run()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    assert [run(), run()] == [(21, True), (21, False)]


def test_a_kernel_runs_when_its_cache_can_be_neither_read_nor_replaced(run, tmp_path):
    run()
    (index,) = tmp_path.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert run() == (21, True)


def test_kernels_are_cached_when_their_folder_cannot_be_written(run, tmp_path):
    # A file in the folder's place stops even root from writing there.
    (tmp_path / "__pycache__").touch()
    assert [run(), run()] == [(21, True), (21, False)]


def test_a_failed_compilation_leaves_the_garbage_collector_on():
    with pytest.raises(numba.TypingError):
        kernel(lambda value: value.missing)(1)
    assert gc.isenabled()


def test_a_programs_own_numba_code_works_with_the_helpers_that_a_kernel_compiled(run, tmp_path):
    (tmp_path / "program.py").write_text(NEIGHBOUR)
    assert run()[0] == 7
