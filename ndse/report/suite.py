"""The report of `suite` and `fill`. It is made from the manifest, and from the record of a study."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np
from markupsafe import Markup

from ndse.analysis.projection import principal_projection
from ndse.core.dataset import Floats
from ndse.report import space, text
from ndse.report.page import render
from ndse.report.study import page_values

Record = Mapping[str, Any]

_MOST_CELLS_LISTED = 300


@dataclass(frozen=True)
class Point:
    """A dataset on a map, with the lines of its tooltip. A twin has its target's index among the points."""

    is_real: bool
    lines: list[str]
    values: Mapping[str, float]
    target: int | None = None


def render_suite(manifest: Record, study: Record | None = None) -> str:
    """One self-contained page. Without its script, the tooltips are the browser's and nothing sorts."""
    script = files("ndse.report").joinpath("templates/suite.js").read_text(encoding="utf-8")
    hashes = {entry["name"]: entry["sha256"] for entry in manifest["datasets"]}
    current = study if study and study.get("suite") == hashes else None
    studied = {"study": current and page_values(current), "is_stale": study and not current}
    page = render("suite.html", script=Markup(script), **_page_values(manifest, current), **studied)
    # Every report's policy forbids scripts. This one allows its own, by hash, and still no other.
    allowed = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return page.replace("default-src 'none';", f"default-src 'none'; script-src 'sha256-{allowed}';", 1)


def _page_values(manifest: Record, study: Record | None) -> dict[str, Any]:
    entries, coverage = manifest["datasets"], manifest.get("coverage", {})
    is_fill, axes = manifest["command"] == "fill", coverage.get("axes", [])
    points = _fill_points(manifest, axes) if is_fill else _twin_points(entries)
    names = [name for name in (points[0].values if points else ()) if _all_have(points, name)]
    vectors = np.array([[point.values[name] for name in names] for point in points], dtype=float)
    real = sum(point.is_real for point in points)
    maps, pairs = [], None
    if names:
        units = np.array([(manifest.get("units") or entries[0]["sigmas"])[name] for name in names])
        # With a study's principal components, a dataset has the same place on every map of the page.
        shared = study["projection"] if study and study["features"] == names and not study.get("space") else None
        projection = shared or principal_projection(vectors, units, names)
        maps = space.grids(vectors, real, names, coverage) if axes else [space.overview(vectors, projection)]
        pairs = [space.pair_coverage(vectors[:real], part) for part in (vectors[:real], vectors)]
    if is_fill:
        headings, extra = (
            ["nearest real dataset", "distance to it"],
            _nearest(manifest, vectors / units, real),
        )
    else:
        headings, extra = ["target", "error", "other tree seeds"], list(map(_match, entries))
    sizes = ["rows", "columns", *(["classes"] if any(entry["classes"] > 1 for entry in entries) else [])]
    return {
        "manifest": manifest,
        "is_fill": is_fill,
        "coverage": coverage,
        "pairs": pairs if pairs and pairs[0] is not None else None,
        "errors": _summary([entry["error"] for entry in entries]),
        "points": points,
        "real": real,
        "features": len(names),
        "maps": maps,
        "out_of_order": [[entry["name"], lost] for entry in entries if (lost := text.lost_leads(entry))],
        "unreached": [_unreached(cell, coverage) for cell in coverage.get("unreached", [])[:_MOST_CELLS_LISTED]],
        "headings": ["dataset", *headings, *sizes, *axes],
        "rows": [
            [entry["name"], *cells, *map(entry.get, sizes), *map(entry["achieved"].get, axes)]
            for entry, cells in zip(entries, extra, strict=True)
        ],
        "settings": {
            key: value for key, value in manifest["settings"].items() if key not in ("targets", "collection", "init")
        },
        "parents": sorted({parent["name"] for entry in entries for parent in entry["parents"]}),
    }


def _all_have(points: Sequence[Point], name: str) -> bool:
    return all(point.values.get(name) is not None for point in points)


def _fill_points(manifest: Record, axes: Sequence[str]) -> list[Point]:
    def on_axes(values: Record) -> list[str]:
        return [f"{name} {text.number(values[name])}" for name in axes]

    return [
        *(Point(True, [one["name"], "real", *on_axes(one["values"])], one["values"]) for one in manifest["real"]),
        *(
            Point(False, [one["name"], text.size(one), *on_axes(one["achieved"])], one["achieved"])
            for one in manifest["datasets"]
        ),
    ]


def _twin_points(entries: Sequence[Record]) -> list[Point]:
    targets: dict[tuple[str, str], tuple[int, Point]] = {}
    twins = []
    for entry in entries:
        source = entry["source"]
        middle = {name: float(np.mean(wanted)) for name, wanted in entry["target"].items()}
        sample = source.get("sample")
        kind = f"real, {sample['rows']:,} of its {sample['of']:,} rows" if sample else "real"
        target = Point(True, [source["name"], "a target vector" if source["kind"] == "vector" else kind], middle)
        index, _ = targets.setdefault((source["name"], entry["fingerprint"]), (len(targets), target))
        lines = [
            entry["name"],
            f"twin of {source['name']}, error {text.number(entry['error'])}",
            text.size(entry),
        ]
        twins.append(Point(False, lines, entry["achieved"], index))
    return [*(target for _, target in targets.values()), *twins]


def _match(entry: Record) -> list[Any]:
    others = [error for error in entry.get("other_seed_errors", {}).values() if error is not None]
    return [entry["source"]["name"], entry["error"], max(others, default=None)]


def _nearest(manifest: Record, scaled: Floats, real: int) -> list[list[Any]]:
    distances = (np.linalg.norm(scaled[:real] - point, axis=1) for point in scaled[real:])
    return [[manifest["real"][row.argmin()]["name"], float(row.min())] for row in distances]


def _summary(errors: Sequence[float]) -> dict[str, float] | None:
    return (
        {"mean": float(np.mean(errors)), "median": float(np.median(errors)), "worst": max(errors)} if errors else None
    )


def _unreached(cell: Record, coverage: Record) -> list[str]:
    ranges = [text.wanted(edges[at : at + 2]) for at, edges in zip(cell["cell"], coverage["edges"], strict=True)]
    if cell["impossible"]:
        return [*ranges, "ruled out by the features' definitions"]
    return [
        *ranges,
        f"missed by {text.counted(cell['tries'], 'search', 'searches')}" if cell["tries"] else "not tried",
    ]
