"""The report of `contrast`."""

import statistics
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from ndse.learners.holdout import TEST_ROWS
from ndse.learners.leads import PROOF_DRAWS
from ndse.report import contrast_text
from ndse.report.contrast_charts import lead_chart, lead_matrix
from ndse.report.instance_space import space_figures, space_values
from ndse.report.page import render
from ndse.report.study import page_values

Record = Mapping[str, Any]

_MOST_CHARTED = 120
_UNLISTED_SETTINGS = ("learners", "scoring", "like", "real", "where", "max_rows")


def figures_of(manifest: Record) -> dict[str, Markup]:
    """By the name of its file. Where there are too many leads, each pair's best come first."""
    pairs, names, metric = contrast_text.pairs_of(manifest), list(manifest["learners"]), manifest["metric"]
    by_place = sorted((one for pair in pairs for one in enumerate(pair.confirmed)), key=lambda one: one[0])
    figures = {entry["name"]: lead_chart(entry, metric) for _, entry in by_place[:_MOST_CHARTED]}
    if len(names) > 2:
        best = {(pair.winner, pair.loser): pair.confirmed[0]["lead"]["lead"] for pair in pairs if pair.confirmed}
        figures["leads"] = lead_matrix(names, best, metric)
    return figures | space_figures(manifest["space"], manifest["ranks"])


def render_contrast(manifest: Record, study: Record | None = None, figures: Mapping[str, Markup] | None = None) -> str:
    """One self-contained page."""
    pairs, settings = contrast_text.pairs_of(manifest), manifest["settings"]
    leads = [pair.confirmed[0]["lead"]["lead"] for pair in pairs if pair.confirmed]
    is_current = study and study.get("suite") == {one["name"]: one["sha256"] for one in manifest["datasets"]}
    return render(
        "contrast.html",
        manifest=manifest,
        settings={name: value for name, value in settings.items() if name not in _UNLISTED_SETTINGS},
        scope=contrast_text.rule_in_words({"where": {**settings["where"], **manifest["sizes"]}}),
        pairs=pairs,
        leads=leads,
        median_lead=statistics.median(leads) if leads else None,
        words=contrast_text,
        figures=figures or figures_of(manifest),
        analysis=space_values(manifest["space"], manifest["ranks"]),
        test_rows=TEST_ROWS,
        proof_draws=PROOF_DRAWS,
        study=page_values(study) if study and is_current else None,
        is_stale=study and not is_current,
        is_fill=False,
        coverage={},
    )
