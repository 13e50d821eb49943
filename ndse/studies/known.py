"""What is bundled about the 298 reference datasets for studies: their families, and ndse's classifiers' scores."""

import csv
from functools import cache
from pathlib import Path

FILE = Path(__file__).with_name("reference.csv")


def known_families() -> dict[str, str]:
    """Each reference dataset's family, by its key."""
    return _column("family")


def known_score(key: str, recipe: str | None) -> float | None:
    """The AUROC of one of ndse's own classifiers on a reference dataset, as a study would measure it."""
    text = _column(f"algo_{recipe}").get(key)
    return float(text) if text else None


@cache
def _column(heading: str) -> dict[str, str]:
    with FILE.open(encoding="utf-8", newline="") as file:
        return {row["key"]: row[heading] for row in csv.DictReader(file) if heading in row}
