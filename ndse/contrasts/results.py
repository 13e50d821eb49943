"""A contrast's tables, as files and as the object that `contrast` returns."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import pandas as pd

from ndse.core.words import listed
from ndse.io.cells import spreadsheet_text
from ndse.store.layout import Record
from ndse.store.reading import Suite

_LEAD_FIGURES = ["lead", "lead_low", "lead_high"]
_LEADS = ["winner", "loser", "dataset", *_LEAD_FIGURES, "confirmed", "winner_score", "loser_score", "causes"]
_RULES = [
    *("winner", "loser", "where", "share", "share_low", "share_high", "usual_share", "confirmed", "datasets"),
    *("real_share", "real_usual_share", "real_datasets"),
]
_FAILURES = ["learner", "reason", "count", "dataset", "test", "seed"]


@dataclass(frozen=True, eq=False, repr=False)
class Contrast(Suite):
    """What `contrast` found. It is also the folder's `Suite`."""

    @property
    def leads(self) -> pd.DataFrame:
        """``winner``, ``loser``, ``dataset``, ``lead``, ``lead_low``, ``lead_high``, ``confirmed``, and ``causes``.

        Every ordered pair has a row, and its best comes first.
        """
        return _leads(self.manifest)

    @property
    def rules(self) -> pd.DataFrame:
        """``winner``, ``loser``, ``where``, ``share``, ``share_low``, ``share_high``, ``usual_share``, and more."""
        return _rules(self.manifest)

    @property
    def failures(self) -> pd.DataFrame:
        """``learner``, ``reason`` and ``count``, with a ``dataset`` on which it happens."""
        return pd.DataFrame(self.manifest["learner_failures"], columns=_FAILURES)

    def __repr__(self) -> str:
        pairs = self.leads.groupby(["winner", "loser"])["confirmed"].any()
        return f"Contrast({str(self.path)!r}, leads for {pairs.sum()} of {len(pairs)} pairs)"


def table_files(manifest: Record) -> dict[str, bytes]:
    """``leads.csv``, and ``rules.csv`` with each ``where`` as JSON."""
    rules = _rules(manifest)
    tables = {"leads.csv": _leads(manifest), "rules.csv": rules.assign(where=rules["where"].map(json.dumps))}
    return {
        name: table.map(_safe).to_csv(index=False, lineterminator="\n").encode(errors="backslashreplace")
        for name, table in tables.items()
    }


def _safe(cell: object) -> object:
    return spreadsheet_text(cell) if isinstance(cell, str) else cell


def _leads(manifest: Record) -> pd.DataFrame:
    figures = dict.fromkeys([*_LEAD_FIGURES, "winner_score", "loser_score"], float)
    return pd.DataFrame(_lead_rows(manifest), columns=_LEADS).astype(figures)


def _lead_rows(manifest: Record) -> Iterator[Record]:
    for winner, loser in permutations(manifest["learners"], 2):
        pair = {"winner": winner, "loser": loser}
        rows = [
            {
                **entry["lead"],
                "dataset": entry["name"],
                "causes": listed([one["words"] for one in entry.get("causes", ())]),
            }
            for entry in manifest["datasets"]
            if pair.items() <= entry["lead"].items()
        ]
        yield from rows or [{**pair, "dataset": None, "confirmed": False, "causes": ""}]


def _rules(manifest: Record) -> pd.DataFrame:
    return pd.DataFrame(manifest["rules"], columns=_RULES).astype({"real_share": float, "real_usual_share": float})
