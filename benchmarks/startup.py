"""Time and memory of the command line: help, the first run that compiles, and later runs.

    python benchmarks/startup.py [--repeats 5] [--target vote]

The runs use new Numba and matplotlib caches, so the first one costs what it does after an install.
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HELP_SECONDS, RUN_SECONDS, COMPILE_SECONDS, RUN_MEGABYTES = 0.5, 10, 30, 500


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    megabytes: float
    notices: str


def measure(arguments: list[str], folder: Path) -> Run:
    """Run `ndse` once. Only `wait4` gives one child's own peak memory."""
    caches = {"NUMBA_CACHE_DIR": str(folder / "numba"), "MPLCONFIGDIR": str(folder / "matplotlib")}
    # An installed package has its bytecode, so a checkout may keep its own.
    settings = {"NDSE_OFFLINE": "1", "PYTHONDONTWRITEBYTECODE": ""}
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "ndse", *arguments],
        cwd=folder,
        env={**os.environ, **caches, **settings},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert process.stderr is not None
        notices = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"ndse {' '.join(arguments)} failed:\n{notices}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6, notices)


def summarise(name: str, runs: list[Run]) -> Run:
    """Print and return the median times and the highest memory."""
    wall, cpu = statistics.median(run.wall for run in runs), statistics.median(run.cpu for run in runs)
    megabytes = max(run.megabytes for run in runs)
    print(f"{name:<32}{wall:>8.2f}{cpu:>8.2f}{megabytes:>9.0f}", flush=True)
    return Run(wall, cpu, megabytes, "".join(run.notices for run in runs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--target", default="vote")
    options = parser.parse_args()
    generate = ["generate", "--target", options.target, "--out", "out", "--force"]

    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(f"{'':<32}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        helped = summarise("--help", [measure(["--help"], folder) for _ in range(options.repeats)])
        first = summarise("generate, first run", [measure(generate, folder)])
        later = summarise("generate, compiled", [measure(generate, folder) for _ in range(options.repeats)])
        result = json.loads((folder / "out" / "result.json").read_bytes())
    print(f"Error {result['error']:.4g} after {result['evaluations']} evaluations, with {result['versions']}\n")

    goals = {
        f"--help answers in {HELP_SECONDS} s": helped.wall <= HELP_SECONDS,
        f"a compiled run takes at most {RUN_SECONDS} s": later.wall <= RUN_SECONDS,
        f"a compiled run stays under {RUN_MEGABYTES} MB": later.megabytes < RUN_MEGABYTES,
        f"compiling adds at most {COMPILE_SECONDS} s": first.wall - later.wall <= COMPILE_SECONDS,
        "only the first run says that it is compiling": "Compiling" in first.notices
        and "Compiling" not in later.notices,
    }
    for goal, met in goals.items():
        print(f"{'met' if met else 'MISSED':<8}{goal}")
    return 0 if all(goals.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
