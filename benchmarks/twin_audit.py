"""What a twin gives away, and which of its table's rules it breaks, by pandas and none of ndse."""

import itertools
import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import linalg, stats

HALF, FEW_ROWS, SHORTEST_TEXT = 1000, 5, 6
BREAKS_BY_CHANCE, MOST_FACTORS = 10, 15


def halves(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two sets of equally many rows, with none in common."""
    rows = table.sample(2 * min(len(table) // 2, HALF), random_state=0)
    return rows.iloc[: len(rows) // 2].reset_index(drop=True), rows.iloc[len(rows) // 2 :].reset_index(drop=True)


def exposure(members: pd.DataFrame, others: pd.DataFrame, twin: pd.DataFrame) -> dict[str, float]:
    """The share of twin rows whose nearest real row is a member, and the AUROC of telling members by that distance."""
    real = pd.concat([members, others], ignore_index=True)
    to_members, to_others = np.hsplit(sum(_differences(twin[name], real[name]) for name in real), [len(members)])
    wins = stats.mannwhitneyu(to_others.min(axis=0), to_members.min(axis=0)).statistic
    return {
        "nearer": (1 + np.sign(to_others.min(axis=1) - to_members.min(axis=1)).mean()) / 2,
        "membership": wins / len(members) / len(others),
    }


def rare_text(table: pd.DataFrame, folder: Path) -> list[str]:
    """Texts of fewer than five rows that stand whole in a file of the folder. Dates can be equal by chance."""
    counts = table.select_dtypes(exclude="number").astype("string").melt()["value"].value_counts()
    files = [path for path in folder.rglob("*") if path.is_file()]
    written = "\n".join(pd.read_parquet(one).to_csv() if one.suffix == ".parquet" else one.read_text() for one in files)
    common = "\n".join(counts.index[counts >= FEW_ROWS])
    return [
        text
        for text in counts.index[counts < FEW_ROWS]
        if len(text) >= SHORTEST_TEXT and not re.match(r"\d{1,4}\W", text) and text in written and text not in common
    ]


def broken(real: pd.DataFrame, twin: pd.DataFrame) -> pd.DataFrame:
    """Which twin rows break each rule that the real rows keep, and that shuffling their columns apart would break."""
    real, twin, rng = _as_numbers(real), _as_numbers(twin), np.random.default_rng(0)
    shuffled = pd.DataFrame({name: real[name].array.take(rng.permutation(len(real))) for name in real})
    kept, by_chance, made = (_breaks(real, table) for table in (real, shuffled, twin))
    is_of_one_column = made.columns.str.startswith(("range", "step"))
    return made.loc[:, ~kept.any() & ((by_chance.sum() >= BREAKS_BY_CHANCE) | is_of_one_column)]


def _differences(twin: pd.Series, real: pd.Series) -> np.ndarray:
    """Between ranks, or 0 and 1 for words and gaps, (twin rows, real rows)."""
    if real.dtype.kind not in "iuf":
        codes = pd.factorize(pd.concat([twin, real]).astype("string"))[0]
        return 1.0 * np.not_equal.outer(codes[: len(twin)], codes[len(twin) :])
    ordered = np.sort(real.dropna().astype(float))
    first, second = (one.astype(float).to_numpy() for one in (twin, real))
    apart = np.abs(np.subtract.outer(ordered.searchsorted(first), ordered.searchsorted(second))) / len(ordered)
    gaps = np.add.outer(1 * np.isnan(first), np.isnan(second))
    return np.where(gaps, gaps == 1, apart)


def _as_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Numbers and ISO dates as floats, and the rest as text."""

    def converted(column: pd.Series) -> pd.Series:
        if column.dtype.kind in "biuf":
            return column.astype(float)
        words = column.astype("string")
        if words.count() and words.dropna().str.match(r"\d{4}-\d\d-\d\d").all():
            return (pd.to_datetime(words, format="ISO8601", utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
        return words.astype(object)

    return pd.DataFrame({name: converted(column) for name, column in table.reset_index(drop=True).items()})


def _breaks(real: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """For each rule that the real rows might have, the rows of the table that break it."""
    numbers, found = list(real.select_dtypes(float)), {}
    for name in numbers:
        values = real[name].dropna()
        if values.duplicated().any():
            found[f"range of {name}"] = (table[name] - table[name].clip(values.min(), values.max())).abs() > 1e-9
        if values.nunique() > BREAKS_BY_CHANCE and (step := np.gcd.reduce((values * 1000).round().astype(np.int64))):
            steps = table[name] * 1000 / step
            found[f"step of {name}"] = (steps - steps.round()).abs() > 1e-3
    for first, second in itertools.permutations(real, 2):
        if real[first].hasnans and real[second].hasnans:
            found[f"gaps of {first} and {second}"] = table[first].isna() != table[second].isna()
        if first in numbers and second in numbers:
            found[f"order of {first} and {second}"] = table[first] > table[second]
        if 4 * max(real[first].nunique(), real[second].nunique()) <= len(real):
            partners = table[first].map(real.groupby(first)[second].first())
            found[f"lookup of {second} by {first}"] = (
                partners.notna() & table[second].notna() & (partners != table[second])
            )
    for first, second, product in itertools.permutations(numbers[:MOST_FACTORS], 3):
        if first < second and real[product].nunique() > BREAKS_BY_CHANCE:
            found[f"product {product} of {first} and {second}"] = (
                table[first] * table[second] - table[product]
            ).abs() > 0.00501
    whole = [name for name in numbers if not real[name].hasnans and real[name].std() > 0]
    if whole and 3 * len(whole) <= len(real):
        units = [((one[whole] - real[whole].mean()) / real[whole].std()).to_numpy() for one in (real, table)]
        found["identities"] = (np.abs(units[1] @ linalg.null_space(units[0], rcond=1e-9)) > 1e-6).any(axis=1)
    return pd.DataFrame(found or {"none": False}, table.index, dtype=bool)
