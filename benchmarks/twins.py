"""How like their real tables twins are, what they cost, and how well a model meets a vector alone.

    python benchmarks/twins.py [likeness enlarged long vectors] [--data FOLDER] [--task regression]

likeness  Each table, cut to 2,000 rows, against its twin and a fresh draw. `twin_judge.py` defines the measures.
enlarged  A forest's AUROC on diabetes, and on its twin of 5,000 rows.
long      The time and memory of `ndse twin` for a whole table, and for a tenth of it.
vectors   The `core` error of `generate --method model` for 60 reference vectors, by plain pymfe.
"""

import runpy
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import common
import numpy as np
import pandas as pd

import ndse
from ndse.datasets.sources import load_data

HERE = Path(__file__).parent
ROWS, LEAST_FRESH_ROWS, ENLARGED_ROWS = 2000, 900, 5000
VECTORS, VECTOR_BUDGET, FRESH_DRAWS = 60, 2000, 3
MEASURES = ["form", "gap", "fresh gap", "order", "detector", "copies", "seconds"]


@cache
def judge_in(file: Path) -> SimpleNamespace:
    return SimpleNamespace(**runpy.run_path(str(file)))


def frame_of(source: Path | str, task: str = "classification") -> pd.DataFrame:
    """The table in its own words. Classes are never numbers, which the judge would take for a regression."""
    table = load_data(source, task=task, verbatim=True).dataset.to_frame()
    return table if task == "regression" else table.astype({table.columns[-1]: str})


def cut(table: pd.DataFrame, rows: int) -> pd.DataFrame:
    return table.sample(rows, random_state=0).reset_index(drop=True) if len(table) > rows else table


def real_scores(file: Path, judge: Path) -> dict[str, float]:
    return judge_in(judge).scores(pd.read_parquet(file)).to_dict()


def compared(file: Path, judge: Path, made: pd.DataFrame, fresh: pd.DataFrame | None = None) -> dict[str, float]:
    real, by = pd.read_parquet(file), judge_in(judge)
    scores = pd.Series(common.results(real_scores, [(file, judge)], file.parent)[0])
    measures = by.behaviour(scores, by.scores(made)) | by.appearance(real, made)
    if fresh is not None:
        measures["fresh gap"] = by.behaviour(scores, by.scores(fresh))["gap"]
    # Without a continuous column, rows are equal by chance.
    if not (real.select_dtypes("floating") % 1).any(axis=None):
        measures["copies"] = np.nan
    return {name: float(value) for name, value in measures.items()}


def of_twin(file: Path, judge: Path, task: str) -> dict[str, float]:
    ndse.twin("iris" if task == "classification" else "cars93", task=task, budget=2)
    real, started = pd.read_parquet(file), time.process_time()
    twin, seconds = ndse.twin(real, task=task), time.process_time() - started
    fresh = twin.sample(seed=1) if len(real) >= LEAST_FRESH_ROWS else None
    return compared(file, judge, twin.to_frame(), fresh) | {"seconds": seconds}


def of_sdv(file: Path, judge: Path) -> dict[str, float]:
    return compared(file, judge, pd.read_parquet(file.parent / "sdv" / file.name))


def rival_seconds(rival: str, python: str, files: list[Path]) -> list[float]:
    subprocess.run([python, HERE / "twin_rivals.py", rival, files[0].parent], check=True)
    return [float((file.parent / rival / f"{file.stem}.seconds").read_text()) for file in files]


def summary(name: str, table: pd.DataFrame) -> list:
    table = table.reindex(columns=MEASURES)
    return [name, f"{table['form'].sum():.0f} of {len(table)}", *table.iloc[:, 1:-1].mean(), table["seconds"].median()]


def likeness(arguments) -> None:
    task, judge, out, jobs = arguments.task, arguments.judge, arguments.out, arguments.jobs
    names = common.table_names(arguments.data, task)
    folder = out / f"tables-{common.seed_of(f'{arguments.data} {task}'):x}"
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{name}.parquet" for name in names]
    for name, file in zip(names, files, strict=True):
        cut(frame_of(common.file_of(arguments.data, name), task), ROWS).to_parquet(file)
    twins = pd.DataFrame(common.results(of_twin, [(file, judge, task) for file in files], out, jobs), names, MEASURES)
    common.show(["Table", *MEASURES], twins.itertuples())
    rows = [summary("twin", twins)]
    if arguments.sdv:
        seconds = rival_seconds("sdv", arguments.sdv, files)
        copulas = pd.DataFrame(common.results(of_sdv, [(file, judge) for file in files], out, jobs))
        rows.append(summary("SDV's Gaussian copula", copulas.assign(seconds=seconds)))
    common.show(["", *MEASURES], rows, "Means, and the median of the CPU seconds")
    if task == "classification":
        seconds = rival_seconds("behaviour", arguments.release, files)
        row = np.median(seconds), twins["seconds"].median() / np.median(seconds), (twins["seconds"] / seconds).median()
        common.show(["Median seconds", "A twin's over that", "Median ratio"], [row], "A `behaviour` search")


def enlarged(arguments) -> None:
    tables = frame_of("diabetes"), ndse.twin("diabetes", rows=ENLARGED_ROWS).to_frame()
    rows = [(len(table), judge_in(arguments.judge).scores(table)["forest"]) for table in tables]
    common.show(["Rows", "The forest's AUROC"], rows, "diabetes, real and enlarged")


def long(arguments) -> None:
    table = frame_of(arguments.long) if arguments.long else ndse.twin("credit-g", budget=2).sample(45_000)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for part in (cut(table, int(round(len(table) / 10, -2))), table):
            part.to_parquet(file := Path(scratch, f"{len(part)}.parquet"))
            process = common.run_ndse("twin", file, "--out", file.with_suffix(""))
            rows.append((len(part), process.cpu, round(process.megabytes)))
    common.show(["Rows", "CPU seconds", "Peak MB"], rows, "The command, with its report")


def vector_errors(key: str) -> list[float]:
    """Of the written table, and the means of fresh draws. Some keys would name a bundled table, and bring its rows."""
    target = common.vectors().loc[key]
    result = ndse.generate(target.to_dict(), method="model", budget=VECTOR_BUDGET, seed=common.seed_of(key))
    models = result.model, replace(result.model, balance=None)
    kinds = [[result.dataset], *([next(model.blocks(seed=seed)) for seed in range(FRESH_DRAWS)] for model in models)]
    return [float(np.mean([common.error(common.judge(*table), target) for table in tables])) for tables in kinds]


def vectors(arguments) -> None:
    odd = common.KEYS[1::2]
    keys = [odd[index] for index in np.linspace(0, len(odd) - 1, VECTORS).round().astype(int)]
    errors = np.array(common.results(vector_errors, [(key,) for key in keys], arguments.out, arguments.jobs))
    kinds = "written", "fresh", "fresh, without balancing"
    rows = zip(kinds, np.median(errors, axis=0), errors.mean(axis=0), errors.max(axis=0), strict=True)
    common.show(["Table", "Median error", "Mean", "Worst"], rows, f"{VECTORS} vectors")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (likeness, enlarged, long, vectors)}
    parser = common.parser(__doc__, data=True, resumable=True)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--task", choices=["classification", "regression"], default="classification")
    parser.add_argument("--judge", type=Path, default=HERE / "twin_judge.py", help="a file with the same functions")
    parser.add_argument("--sdv", metavar="PYTHON", help="an interpreter that has SDV, which is no dependency")
    parser.add_argument("--release", metavar="PYTHON", default=sys.executable, help="whose `behaviour` search to time")
    parser.add_argument("--long", type=Path, metavar="FILE", help="by default, 45,000 rows like credit-g's")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    with common.quiet():
        for name in arguments.parts:
            parts[name](arguments)
