"""A contrast's findings in words, for its report and for the terminal."""

import math
import shlex
from collections.abc import Mapping
from itertools import permutations
from typing import Any, NamedTuple

from ndse.core.words import counted, listed

Record = Mapping[str, Any]

_MOST_NAMED = 3


class PairFindings(NamedTuple):
    """`entries` are the pair's datasets, best first."""

    winner: str
    loser: str
    entries: list[Record]
    rules: list[Record]
    usual_share: float | None

    @property
    def confirmed(self) -> list[Record]:
        return [entry for entry in self.entries if entry["lead"]["confirmed"]]

    @property
    def rule(self) -> Record | None:
        """The first that held on the datasets that were not used to find it."""
        return next((rule for rule in self.rules if rule["confirmed"]), None)


def pairs_of(manifest: Record) -> list[PairFindings]:
    def is_of(one: Record, *pair: str) -> bool:
        return (one["winner"], one["loser"]) == pair

    return [
        PairFindings(
            winner,
            loser,
            [entry for entry in manifest["datasets"] if is_of(entry["lead"], winner, loser)],
            [rule for rule in manifest["rules"] if is_of(rule, winner, loser)],
            manifest["usual_shares"][row][column],
        )
        for (row, winner), (column, loser) in permutations(enumerate(manifest["learners"]), 2)
    ]


def score(value: float | None) -> str:
    """Three decimals, or two digits of what those would hide."""
    if value is None:
        return "undefined"
    return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:z.3f}"


def lead_in_words(lead: Record) -> str:
    return f"{score(lead['lead'])} ({score(lead['lead_low'])} to {score(lead['lead_high'])})"


def causes_in_words(entry: Record) -> str:
    """The most needed ones."""
    words = [cause["words"] for cause in entry["causes"]]
    if len(words) > _MOST_NAMED + 1:
        words[_MOST_NAMED:] = [counted(len(words) - _MOST_NAMED, "lesser trait")]
    return listed(words) or "nothing unusual"


def nothing_found(pair: PairFindings) -> str:
    """Why a pair has no confirmed lead."""
    if not pair.entries:
        return "The two never both worked on a dataset."
    lead = pair.entries[0]["lead"]
    if lead["lead_low"] is None or lead["lead_low"] > 0:
        return "On the best candidate, one of the two failed on too many fresh draws."
    return f"The best candidate's lead on fresh draws was {lead_in_words(lead)}."


def rule_in_words(rule: Record) -> str:
    """Its ranges.

    >>> rule_in_words({"where": {"cor.mean": [0.3, None], "nr_attr": [4, 12]}})
    'cor.mean >= 0.3 and 4 <= nr_attr <= 12'
    """

    def condition(name: str, low: float | None, high: float | None) -> str:
        if low is None or high is None:
            return f"{name} >= {low:g}" if high is None else f"{name} <= {high:g}"
        return f"{name} = {low:g}" if low == high else f"{low:g} <= {name} <= {high:g}"

    return " and ".join(condition(name, *ends) for name, ends in rule["where"].items() if ends != [None, None])


def share_in_words(rule: Record) -> str:
    return f"{rule['share']:.0%} ({rule['share_low']:.0%} to {rule['share_high']:.0%})"


def stream_ranges(rule: Record, manifest: Record) -> list[str]:
    """The ranges in which a stream draws datasets like those on which a rule was tested, quoted for a shell."""
    ranges = dict(manifest["sizes"])
    for name, ends in rule["where"].items():
        ranges[name] = [
            own if own is not None else usual for own, usual in zip(ends, ranges.get(name, ends), strict=True)
        ]
    words = []
    for name, (low, high) in ranges.items():
        ends = ["" if end is None or math.isinf(end) else f"{end:g}" for end in (low, high)]
        words.append(shlex.quote(f"{name}={ends[0] if low == high and ends[0] else ':'.join(ends)}"))
    return words
