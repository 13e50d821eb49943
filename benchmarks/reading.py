"""Time and memory to load CSV files of growing size, and to refuse files past the limits.

    python benchmarks/reading.py [--megabytes 10 30 100]

Each file is loaded in a new process. Time is CPU time, and memory is the growth of the peak resident size,
both counted from after the imports. Oversized files are refused under a 2 GB cap on the address space.
Needs Linux.
"""

import argparse
import gzip
import multiprocessing
import platform
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

MEMORY_CAP = 2_000_000_000

# What is repeated to fill 2 GB before it is gzipped.
OVERSIZED = {
    "short rows": b"1,2,a\n",
    "rows of 1,000 cells": b"1," * 999 + b"a\n",
    "rows of a million cells": b"1," * 999_999 + b"a\n",
    "one line": b"1,",
    "zero bytes": b"\0",
}


def write_csv(path: Path, megabytes: float) -> None:
    """Sixteen measurements, a count with gaps, a nominal column and a class."""
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        file.write(",".join(f"x{number}" for number in range(16)) + ",count,colour,class\n")
        while file.tell() < megabytes * 1e6:
            for row in rng.normal(size=(1000, 16)).round(5).tolist():
                count, colour = (
                    int(row[0] * 99) if row[1] < 2 else "",
                    ("red", "green", "blue")[int(row[2]) % 3],
                )
                file.write(f"{','.join(map(str, row))},{count},{colour},{'ab'[row[3] > row[4]]}\n")


def write_oversized(path: Path, unit: bytes) -> None:
    """Gzip members may follow one another, so one block is packed once."""
    block = unit * (20_000_000 // len(unit))
    path.write_bytes(gzip.compress(block) * 100)


def measure(path: Path, warm_up: Path, cap: int | None) -> tuple[float, float, str]:
    """Seconds, megabytes and the outcome of one load."""
    if cap:
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    from ndse.core.errors import InputError
    from ndse.datasets.sources import load_data

    load_data(warm_up)
    peak, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    try:
        outcome = f"{load_data(path).dataset.X.size:,} cells"
    except InputError as error:
        outcome = str(error).replace(str(path), "it").partition(". ")[0]
    growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak
    return time.process_time() - start, growth / 1e3, outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--megabytes", type=float, nargs="+", default=[10, 30, 100])
    sizes = parser.parse_args().megabytes
    print(f"Python {platform.python_version()} on {platform.machine()}")
    context = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        path, warm_up = Path(folder, "table.csv"), Path(folder, "small.csv")
        write_csv(warm_up, 0.01)
        print("\n| CSV | Seconds | Memory, MB | Seconds per MB | Memory per MB | Result |\n" + "|---" * 6 + "|")
        for size in sizes:
            write_csv(path, size)
            seconds, memory, outcome = pool.submit(measure, path, warm_up, None).result()
            rates = f"{seconds / size:.3f} | {memory / size:.1f}"
            print(f"| {size:g} MB | {seconds:.2f} | {memory:.0f} | {rates} | {outcome} |")
        print("\n| 2 GB, gzipped | Seconds | Memory, MB | Result |\n" + "|---" * 4 + "|")
        for name, unit in OVERSIZED.items():
            write_oversized(path, unit)
            seconds, memory, outcome = pool.submit(measure, path, warm_up, MEMORY_CAP).result()
            print(f"| {name} | {seconds:.1f} | {memory:.0f} | {outcome} |")


if __name__ == "__main__":
    main()
