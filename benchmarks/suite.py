"""The wall-clock time and memory of `ndse suite` and `ndse fill`. Run it on an idle machine.

python benchmarks/suite.py [corpus] [memory] [fill] [--budget 2000] [--data FOLDER]
"""

import json
import statistics
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import common


class Run(NamedTuple):
    seconds: float
    peak_megabytes: float
    manifest: dict[str, Any]


def run(line: str, source: object) -> Run:
    """Run a command from its start to its report, in a new process and a new folder."""
    with tempfile.TemporaryDirectory() as out:
        process = common.run_ndse(*line.split(), "--from", source, "--quiet", "--out", out)
        return Run(process.wall, process.megabytes, json.loads(Path(out, "manifest.json").read_bytes()))


def corpus(budget: int, folder: Path | None) -> str:
    two, one = (run(f"suite --budget {budget} --jobs {jobs}", folder or "corpus") for jobs in (2, 1))
    if one.manifest != two.manifest:
        raise SystemExit("One worker and two made different suites.")
    errors = [entry["error"] for entry in two.manifest["datasets"]]
    return (
        f"{len(errors)} twins in {two.seconds:.0f} s with two workers and {one.seconds:.0f} s with one: "
        f"{one.seconds / two.seconds:.2f} times as fast. "
        f"Mean error {statistics.mean(errors):.3f}, median {statistics.median(errors):.3f}"
    )


def memory(budget: int, folder: Path | None) -> str:
    """The same targets, once and ten times, so that only the number of datasets differs."""
    source = folder or ",".join(common.KEYS[::10])
    runs = [run(f"suite --budget {budget // 20 or 1} --per-target {count}", source) for count in (1, 10)]
    return ", ".join(f"{one.peak_megabytes:.0f} MB for {len(one.manifest['datasets'])}" for one in runs)


def fill(budget: int, folder: Path | None) -> str:
    done = run(f"fill --axes mut_inf.max,cor.mean --budget {budget // 2 or 1} --jobs 2", folder or "corpus")
    return f"{done.manifest['coverage']['after']} of 100 cells in {done.seconds:.0f} s"


def main() -> None:
    parts = {part.__name__: part for part in (corpus, memory, fill)}
    parser = common.parser(__doc__, data=True)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--budget", type=int, default=2000, help="fill gets a half of it, and memory a twentieth")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"there is no part {unknown.pop()!r}")
    # Numba compiles its kernels once for each installation, which is not what is timed here.
    run("suite --budget 500", "56,4")
    for name in arguments.parts:
        print(f"{name}: {parts[name](arguments.budget, arguments.data)}", flush=True)


if __name__ == "__main__":
    main()
