"""The wall-clock time and memory of `ndse suite` and `ndse fill`. Run it on an idle machine, on Linux.

python benchmarks/suite.py [corpus] [memory] [fill] [--budget 2000]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from ndse.datasets import reference


class Run(NamedTuple):
    seconds: float
    peak_megabytes: float
    manifest: dict[str, Any]


def run(line: str) -> Run:
    """Run a command from its start to its report, in a new process and a new folder."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "ndse", *line.split(), "--quiet", "--out", out]
        started = time.monotonic()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.monotonic() - started, os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise SystemExit(f"ndse {line} exited with {process.returncode}.")
        return Run(seconds, usage.ru_maxrss / 1024, json.loads(Path(out, "manifest.json").read_bytes()))


def keys(step: int) -> str:
    return ",".join(entry.key for entry in reference.entries()[::step])


def corpus(budget: int) -> str:
    two, one = (run(f"suite --from corpus --budget {budget} --jobs {jobs}") for jobs in (2, 1))
    if one.manifest != two.manifest:
        raise SystemExit("One worker and two made different suites.")
    errors = [entry["error"] for entry in two.manifest["datasets"]]
    return (
        f"{len(errors)} twins in {two.seconds:.0f} s with two workers and {one.seconds:.0f} s with one: "
        f"{one.seconds / two.seconds:.2f} times as fast. "
        f"Mean error {statistics.mean(errors):.3f}, median {statistics.median(errors):.3f}"
    )


def memory(budget: int) -> str:
    """The same 30 targets, once and ten times, so that only the number of datasets differs."""
    runs = [run(f"suite --from {keys(10)} --budget {budget // 20 or 1} --per-target {count}") for count in (1, 10)]
    return ", ".join(f"{one.peak_megabytes:.0f} MB for {len(one.manifest['datasets'])}" for one in runs)


def fill(budget: int) -> str:
    done = run(f"fill --axes mut_inf.max,cor.mean --budget {budget // 2 or 1} --jobs 2")
    return f"{done.manifest['coverage']['after']} of 100 cells in {done.seconds:.0f} s"


def main() -> None:
    parts = {part.__name__: part for part in (corpus, memory, fill)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--budget", type=int, default=2000, help="fill gets a half of it, and memory a twentieth")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"there is no part {unknown.pop()!r}")
    # Numba compiles its kernels once for each installation, which is not what is timed here.
    run("suite --from 56,4 --budget 500")
    for name in arguments.parts:
        print(f"{name}: {parts[name](arguments.budget)}", flush=True)


if __name__ == "__main__":
    main()
