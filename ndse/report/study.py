"""What a study adds to its suite's report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from ndse.core.dataset import Floats, Task
from ndse.learners.tasks import LEARNING, Learning
from ndse.report import space, text
from ndse.report.verdicts import interval, verdicts

Record = Mapping[str, Any]
Values = dict[str, dict[str, float]]
"""By dataset, a value for each learner."""

_SMALL = (340, 280)
_MOST_FAILURES_LISTED, _MOST_MAPPED = 200, 2000
# A feature marks a classifier's wins if it sets them apart from the other datasets with this AUROC.
_MARKED, _LEAST_WINS, _MOST_TRAITS = 0.7, 10, 2
_CHART_LEFT, _CHART_WIDTH = 190, 270


def score_key(task: Task) -> str:
    """The key of each dataset's scores in a study's record."""
    return LEARNING[task].metric.lower()


def _learning(study: Record) -> Learning:
    return LEARNING[study.get("task", "classification")]


def _scores(study: Record, dataset: Record) -> dict[str, float]:
    return dict(dataset[score_key(study.get("task", "classification"))])


def traits(vectors: Floats, names: Sequence[str], wins: np.ndarray) -> list[str]:
    """The features that best tell the datasets of `wins` from the others.

    >>> traits(np.arange(40.0)[:, None] * [1, 0, -1], ["a", "b", "c"], np.arange(40) >= 25)
    ['high a', 'low c']
    """
    if min(wins.sum(), (~wins).sum()) < _LEAST_WINS:
        return []
    leads = np.array([np.sign(column[wins, None] - column[~wins]).mean() for column in vectors.T])
    marked = [at for at in np.argsort(-abs(leads), kind="stable") if (1 + abs(leads[at])) / 2 >= _MARKED]
    return [f"{'high' if leads[at] > 0 else 'low'} {names[at]}" for at in marked[:_MOST_TRAITS]]


def classifier_table(study: Record) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each classifier. The figures of a column are all over the same datasets."""
    names, learning = list(study["classifiers"]), _learning(study)
    columns = [(learning.kind, names)]
    tried_by_all = [one for one in study["datasets"] if len(_scores(study, one)) + len(one["failures"]) == len(names)]
    for kind in ("synthetic", "real"):
        datasets = {one["name"]: one for one in tried_by_all if one["kind"] == kind}
        if paired := _paired({name: _scores(study, one) for name, one in datasets.items()}):
            wins = Counter(datasets[name]["best"] for name in paired)
            columns.append((f"{learning.metric} on {len(paired):,} {kind}", _means(paired, names)))
            columns.append(("wins", [str(wins[name]) for name in names]))
    if paired := _paired(_twin_gaps(study, tried_by_all)):
        columns.append(("twin gap", _means(paired, names)))
    if any(one["failures"] for one in study["datasets"]):
        columns.append(("failed", [str(sum(name in one["failures"] for one in study["datasets"])) for name in names]))
    headings, cells = zip(*columns, strict=True)
    return list(headings), [list(row) for row in zip(*cells, strict=True)]


def _paired(values: Values) -> Values:
    """The datasets that have a value for every learner, without the learners that lack one on over half of them."""
    counts = Counter(name for found in values.values() for name in found)
    names = {name for name, count in counts.items() if 2 * count >= len(values)}
    complete = {dataset: found for dataset, found in values.items() if names and names <= found.keys()}
    return {dataset: {name: found[name] for name in names} for dataset, found in complete.items()}


def _means(values: Values, names: Sequence[str]) -> list[str]:
    return [_mean([found[name] for found in values.values() if name in found]) for name in names]


def _twin_gaps(study: Record, datasets: Sequence[Record]) -> Values:
    """How far each twin's scores are from its real dataset's, where both are among `datasets`."""
    real = {one["name"]: _scores(study, one) for one in datasets if one["kind"] == "real"}
    pairs = {one["name"]: (_scores(study, one), real[one["target"]]) for one in datasets if one["target"] in real}
    return {
        twin: {name: abs(max(made[name], 0) - max(known[name], 0)) for name in made.keys() & known.keys()}
        for twin, (made, known) in pairs.items()
    }


def twin_scores(study: Record) -> dict[str, list[tuple[Record, float, float]]]:
    """By classifier, each twin with its score and that of its real dataset."""
    real = {one["name"]: _scores(study, one) for one in study["datasets"] if one["kind"] == "real"}
    return {
        name: [
            (twin, _scores(study, twin)[name], real[twin["target"]][name])
            for twin in study["datasets"]
            if name in _scores(study, twin) and name in real.get(twin["target"], ())
        ]
        for name in study["classifiers"]
    }


def summary_table(study: Record, *, with_changes: bool) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each training size and model, with 95% intervals."""
    columns = [("regret", "regret", ".3f"), ("error", "error", ".3f")]
    if with_changes:
        columns += [("regret against real", "regret_change", "+z.3f"), ("error against real", "error_change", "+z.1%")]
    rows = [
        [str(row["train"]), row["model"], *(interval(row, name, form) for _, name, form in columns)]
        for row in study["summary"]
    ]
    return ["real", "model", *(heading for heading, *_ in columns)], rows


def page_values(study: Record) -> dict[str, Any]:
    """What `study.html` shows."""
    # A suite without a study needs no matplotlib.
    from ndse.report.instance_space import space_figures, space_values

    datasets = study["datasets"]
    twins = twin_scores(study)
    failures = [[one["name"], *failure] for one in datasets for failure in one["failures"].items()]
    links = sorted(study["links"], key=itemgetter("family"))
    mapped = _mapped(datasets)
    return {
        **study,
        "learning": _learning(study),
        "analysis": space_values(study.get("space"), study.get("ranks")),
        "figures": space_figures(study.get("space"), study.get("ranks")),
        "mapped": [{**one, "scores": _scores(study, one)} for one in mapped],
        "real": sum(one["kind"] == "real" for one in datasets),
        "map": space.scatter(np.array([[one["x"], one["y"]] for one in mapped]), study["projection"]["labels"], _SMALL),
        "classifier_table": classifier_table(study),
        "twin_maps": {name: _twin_map(pairs, twins, _learning(study)) for name, pairs in twins.items() if pairs},
        "twins": twins,
        "has_twins": any(one["target"] is not None for one in datasets),
        "twin_rows": _twin_rows(twins),
        "verdicts": verdicts(study),
        "summary_table": summary_table(study, with_changes=True),
        "charts": {name: _chart(study["summary"], name) for name in ("regret", "error") if study["summary"]},
        "kept_out": sum((Counter(split["kept_out"]) for split in study["splits"]), Counter()),
        "families": [_family_row(list(own)) for _, own in groupby(links, itemgetter("family"))],
        "failures": failures[:_MOST_FAILURES_LISTED],
        "failure_count": len(failures),
    }


def _mapped(datasets: Sequence[Record]) -> list[Record]:
    """All the real datasets, and as many synthetic ones as a page can hold, at even steps."""
    real, made = ([one for one in datasets if one["kind"] == kind] for kind in ("real", "synthetic"))
    return real + made[:: len(made) // (_MOST_MAPPED + 1) + 1]


def _family_row(links: Sequence[Record]) -> list[str]:
    members = sorted({name for link in links for name in link["datasets"]})
    return [", ".join(members), ", ".join(dict.fromkeys(link["evidence"] for link in links))]


def _twin_map(pairs: Sequence[tuple[Record, float, float]], twins: Mapping[str, Any], learning: Learning) -> space.Map:
    """Its first two points are the ends of the diagonal, which is the same for every classifier."""
    lowest = min(learning.chance, *(min(twin, real) for found in twins.values() for _, twin, real in found))
    points = [(lowest, lowest), (1, 1), *((real, twin) for _, twin, real in pairs)]
    return space.scatter(
        np.maximum(points, 0), [f"{learning.metric} on the {one}" for one in ("real dataset", "twin")], _SMALL
    )


def _twin_rows(twins: Mapping[str, Sequence[tuple[Record, float, float]]]) -> list[list[str]]:
    cells: dict[str, dict[str, str]] = {}
    for name, pairs in twins.items():
        for twin, made, real in pairs:
            cells.setdefault(twin["name"], {})[name] = f"{made:.3f} / {real:.3f}"
    return [[twin, *(found.get(name, "") for name in twins)] for twin, found in cells.items()]


def _chart(summary: Sequence[Record], measure: str) -> dict[str, Any]:
    """The pixels of each row's estimate and interval, on an axis that starts at 0."""
    end = max(row[f"{measure}_high"] for row in summary) or 1.0

    def place(value: float) -> float:
        return round(_CHART_LEFT + _CHART_WIDTH * value / end, 1)

    starts = np.array([row["model"] == "single best" for row in summary])
    heights = (6 + 20 * np.arange(len(summary)) + 10 * starts.cumsum()).tolist()
    return {
        "bottom": heights[-1] + 20,
        "ticks": [(place(value), text.number(value)) for value in space.round_values(0, end, most=5)],
        "lines": [
            (row, y, *(place(row[measure + one]) for one in ("_low", "", "_high")))
            for row, y in zip(summary, heights, strict=True)
        ],
    }


def _mean(values: Sequence[float]) -> str:
    return f"{np.maximum(values, 0).mean():.3f}" if values else ""
