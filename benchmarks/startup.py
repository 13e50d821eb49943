"""Time and memory of the command line: help, the first run that compiles, and later runs.

    python benchmarks/startup.py [--repeats 5] [--target vote]

The runs use new Numba and matplotlib caches, so the first one costs what it does after an install.
"""

import json
import os
import platform
import statistics
import sys
import tempfile
from pathlib import Path

import common
from common import Process

HELP_SECONDS, RUN_SECONDS, COMPILE_SECONDS, RUN_MEGABYTES = 0.5, 10, 30, 500


def measure(arguments: list[str], folder: Path) -> Process:
    caches = {"NUMBA_CACHE_DIR": str(folder / "numba"), "MPLCONFIGDIR": str(folder / "matplotlib")}
    # An installed package has its bytecode, so a checkout may keep its own.
    settings = {"NDSE_OFFLINE": "1", "PYTHONDONTWRITEBYTECODE": ""}
    return common.run_ndse(*arguments, cwd=folder, env={**os.environ, **caches, **settings})


def summarise(name: str, runs: list[Process]) -> Process:
    """Print and return the median times and the highest memory."""
    wall, cpu = statistics.median(run.wall for run in runs), statistics.median(run.cpu for run in runs)
    megabytes = max(run.megabytes for run in runs)
    print(f"{name:<32}{wall:>8.2f}{cpu:>8.2f}{megabytes:>9.0f}", flush=True)
    return Process(wall, cpu, megabytes, "".join(run.notices for run in runs))


def main() -> int:
    parser = common.parser(__doc__)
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
