"""How like their real tables twins are, what they cost, and how well a model meets a vector alone.

    python benchmarks/twins.py [likeness privacy business messy enlarged long vectors] [--data FOLDER]

likeness  Each table, cut to 2,000 rows, against its twin and a fresh draw. `twin_judge.py` defines the measures.
privacy   What the twin of half of each table gives away, and the rules that it breaks. `twin_audit.py` defines them.
business  Rare texts in a twin's folder, and broken rules, for each of the `--files`, or for a made-up customer table.
messy     The time for that table, with and without its ids, texts and dates.
enlarged  A forest's AUROC on a small table, and on its twin of 5,000 rows.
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
from customers import DATE_COLUMNS, MADE_UP_COLUMNS, customers

import ndse
from ndse.datasets.sources import load_data
from ndse.twins.sampling import write_sample

HERE = Path(__file__).parent
ROWS, LEAST_FRESH_ROWS, ENLARGED_ROWS = 2000, 900, 5000
VECTORS, VECTOR_BUDGET, FRESH_DRAWS = 60, 2000, 3
MEASURES = ["form", "gap", "fresh gap", "order", "detector", "copies", "seconds"]


@cache
def judge_in(file: Path) -> SimpleNamespace:
    sys.path.append(str(file.parent))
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


def sdv_seconds(python: str, files: list[Path]) -> list[float]:
    subprocess.run([python, HERE / "twin_rivals.py", files[0].parent], check=True)
    return [float((file.parent / "sdv" / f"{file.stem}.seconds").read_text()) for file in files]


def summary(name: str, table: pd.DataFrame) -> list:
    table = table.reindex(columns=MEASURES)
    return [name, f"{table['form'].sum():.0f} of {len(table)}", *table.iloc[:, 1:-1].mean(), table["seconds"].median()]


def cut_tables(arguments) -> tuple[list[str], list[Path]]:
    task = arguments.task
    names = common.table_names(arguments.data, task)
    folder = arguments.out / f"tables-{common.seed_of(f'{arguments.data} {task}'):x}"
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{name}.parquet" for name in names]
    for name, file in zip(names, files, strict=True):
        cut(frame_of(common.file_of(arguments.data, name), task), ROWS).to_parquet(file)
    return names, files


def likeness(arguments) -> None:
    task, judge, out, jobs = arguments.task, arguments.judge, arguments.out, arguments.jobs
    names, files = cut_tables(arguments)
    twins = pd.DataFrame(common.results(of_twin, [(file, judge, task) for file in files], out, jobs), names, MEASURES)
    common.show(["Table", *MEASURES], twins.itertuples())
    rows = [summary("twin", twins)]
    if arguments.sdv:
        seconds = sdv_seconds(arguments.sdv, files)
        copulas = pd.DataFrame(common.results(of_sdv, [(file, judge) for file in files], out, jobs))
        rows.append(summary("SDV's Gaussian copula", copulas.assign(seconds=seconds)))
    common.show(["", *MEASURES], rows, "Means, and the median of the CPU seconds")


def audited(file: Path, task: str, privacy_judge: Path, rules_judge: Path) -> list[float]:
    """Of the twin, then of the real half with its columns shuffled apart, and last the other half's broken rules."""
    members, others = judge_in(privacy_judge).halves(pd.read_parquet(file))
    twin, rng = ndse.twin(members, task=task).to_frame(), np.random.default_rng(0)
    shuffled = pd.DataFrame({name: rng.permutation(members[name]) for name in members}).astype(members.dtypes)
    exposures = [judge_in(privacy_judge).exposure(members, others, made) for made in (twin, shuffled)]
    broken = [judge_in(rules_judge).broken(members, made).any(axis=1).mean() for made in (twin, others)]
    return [float(one[name]) for name in ("nearer", "membership") for one in exposures] + list(map(float, broken))


def privacy(arguments) -> None:
    names, files = cut_tables(arguments)
    cases = [(file, arguments.task, arguments.privacy_judge, arguments.rules_judge) for file in files]
    table = pd.DataFrame(common.results(audited, cases, arguments.out, arguments.jobs), names)
    headings = ["Table", "Nearer", "shuffled", "Membership", "shuffled", "Rows that break a rule", "other real rows"]
    common.show(headings, [*table.itertuples(), ("mean", *table.mean())])


def business(arguments) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        customers(3000).to_csv(made_up := Path(scratch, "customers.csv"), index=False)
        for number, given in enumerate(arguments.files or [str(made_up)]):
            name, _, label = given.partition("=")
            file, out = Path(name), Path(scratch, str(number))
            read = pd.read_parquet if file.suffix == ".parquet" else pd.read_csv
            ndse.twin(file, label=label or None, out=out)
            write_sample(out, sample := out / f"sample{file.suffix}", rows=ROWS)
            texts = judge_in(arguments.privacy_judge).rare_text(read(file), out) if has_text(read(file)) else []
            broken = judge_in(arguments.rules_judge).broken(read(file), read(sample)[list(read(file))])
            rows.append((file.name, len(texts), int(broken.any(axis=1).sum())))
    common.show(["Table", "Rare texts in the folder", f"Of {ROWS} rows, those that break a rule"], rows)


def has_text(table: pd.DataFrame) -> bool:
    return len(table.select_dtypes(exclude="number").columns) > 0


def messy(arguments) -> None:
    ndse.twin(table := customers(3000), budget=2)
    tables = table, table.drop(columns=[*MADE_UP_COLUMNS, *DATE_COLUMNS])
    seconds = [common.cpu_seconds(lambda one=one: ndse.twin(one).to_frame(), 3) for one in tables]
    common.show(["CPU seconds with them", "Without", "Ratio"], [(*seconds, seconds[0] / seconds[1])])


def enlarged(arguments) -> None:
    real = frame_of(arguments.small)
    tables = real, ndse.twin(real, rows=ENLARGED_ROWS).to_frame()
    rows = [(len(table), judge_in(arguments.judge).scores(table)["forest"]) for table in tables]
    common.show(["Rows", "The forest's AUROC"], rows, f"{arguments.small}, real and enlarged")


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
    parts = {part.__name__: part for part in (likeness, privacy, business, messy, enlarged, long, vectors)}
    parser = common.parser(__doc__, data=True, resumable=True)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--task", choices=["classification", "regression"], default="classification")
    parser.add_argument("--judge", type=Path, default=HERE / "twin_judge.py", help="a file with the same functions")
    for audit in ("--privacy-judge", "--rules-judge"):
        parser.add_argument(audit, type=Path, default=HERE / "twin_audit.py", help="likewise")
    parser.add_argument("--files", nargs="*", metavar="FILE[=LABEL]", help="CSV or Parquet files, for `business`")
    parser.add_argument("--small", default="diabetes", metavar="DATA", help="the table to enlarge")
    parser.add_argument("--sdv", metavar="PYTHON", help="an interpreter that has SDV, which is no dependency")
    parser.add_argument("--long", type=Path, metavar="FILE", help="by default, 45,000 rows like credit-g's")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    with common.quiet():
        for name in arguments.parts:
            parts[name](arguments)
