"""The model of a whole table, and how rows are drawn from it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ndse.core.checks import require_whole
from ndse.core.dataset import Dataset, Flags, Floats, Ints, Schema, Task
from ndse.core.errors import InputError
from ndse.io.limits import MAX_CELLS
from ndse.models.balance import Balance
from ndse.models.chain import Conditional
from ndse.models.copula import Copula
from ndse.models.encoding import document_bytes
from ndse.models.inputs import Cells
from ndse.models.label import Label, assign_classes
from ndse.models.marginals import Marginals, stratified
from ndse.models.rules import Rules, Stage

if TYPE_CHECKING:
    import pandas as pd

MAX_SAMPLED_ROWS = 100_000_000

# Rows are ranked within a block, so a very small one would weaken every dependence.
_SMALLEST_BLOCK = 256
_BLOCK_ROWS, _BLOCK_CELLS = 20_000, 2_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A distribution over the rows of a table.

    A row gets a hidden group, then its gaps, then a normal score for each column from the chain and the copula.
    The marginals turn scores into values, and the label follows from the row. A model that is fitted to real rows
    starts with only the chain, and one from the prior with only the copula.

    Attributes
    ----------
    schema : Schema
    rows : int
        The size of the table that it stands for.
    group_shares : ndarray, (groups,)
    gap_shares : ndarray, (columns,)
    marginals : Marginals
        Of each column and then, for regression, of the label.
    copula : Copula
    label : Label
    class_shares : ndarray, (classes,)
        Empty for regression.
    gap_chain, chain : tuple of Conditional
        In the order of drawing. Gaps without a conditional fall at random.
    spare : float
        The share of extra rows to draw. Classes get their exact shares by leaving those out, and beyond that
        by moving the boundary, which would break a label that follows strict rules.
    balance : Balance or None
        What a draw of exactly `rows` rows is held to. With None, or at another size, rows are left as they fall.
    rules : Rules or None
        What every row keeps to. They may add hidden columns, which come after the schema's in every array.
    holds_marginals : bool or None
        Whether the chain only ranks the rows in each smooth column. Otherwise its errors move the column's quantiles.
    """

    schema: Schema
    rows: int
    group_shares: Floats
    gap_shares: Floats
    marginals: Marginals
    copula: Copula
    label: Label
    class_shares: Floats
    gap_chain: tuple[Conditional, ...] = ()
    chain: tuple[Conditional, ...] = ()
    spare: float = 0.0
    balance: Balance | None = None
    rules: Rules | None = None
    holds_marginals: bool | None = None

    @property
    def task(self) -> Task:
        return "classification" if len(self.class_shares) else "regression"

    def sample(self, rows: int | None = None, *, seed: int | None = None) -> "pd.DataFrame":
        """Fresh rows, with the table's names, kinds, levels and gaps, and the label last.

        Parameters
        ----------
        rows : int, optional
            By default as many as the table has.
        seed : int, optional
            The same seed and size give the same rows, and another of either gives others. Without a seed, every call
            gives new ones.
        """
        if isinstance(rows, int | np.integer) and int(rows) * len(self.gap_shares) > MAX_CELLS:
            raise InputError(
                f"{rows:,} rows are past the limit of {MAX_CELLS:,} cells in memory. "
                "`ndse sample` writes more to a file."
            )
        return stacked(list(self.blocks(rows, seed=seed))).to_frame()

    def to_bytes(self) -> bytes:
        """The content of ``model.json``, which `load_model` reads."""
        return document_bytes(self)

    def blocks(self, rows: int | None = None, *, seed: int | None = None) -> Iterator[Dataset]:
        """The rows of `sample`, as datasets that each take little memory."""
        rows = self.rows if rows is None else rows
        require_whole("rows", rows, minimum=1)
        if rows > MAX_SAMPLED_ROWS:
            raise InputError(f"{rows:,} rows are past the limit of {MAX_SAMPLED_ROWS:,}. Ask for fewer with `rows=`.")
        if seed is not None:
            require_whole("seed", seed, minimum=0)
        return self._blocks(int(rows), np.random.default_rng(None if seed is None else [int(seed), int(rows)]))

    def draw(self, rows: int, rng: np.random.Generator) -> Dataset:
        """One stratified block: classes, gaps and the copula's columns have their shares as nearly as rows allow."""
        if balance := self._balance_at(rows):
            return balance.choose(lambda: self._draw_plainly(rows, rng), rng)
        return self._draw_plainly(rows, rng)

    def _balance_at(self, rows: int) -> Balance | None:
        return self.balance if rows == self.rows else None

    def _draw_plainly(self, rows: int, rng: np.random.Generator) -> Dataset:
        table, gaps = self._draw_table(rows, rng)
        if self.rules is not None:
            draw = partial(self._draw_table, rng=rng)
            self.rules.mend(table, gaps, draw, self.marginals, has_classes=self.task == "classification")
        shown = slice(len(self.schema.columns))
        X, gaps = np.ascontiguousarray(table[shown].T), np.ascontiguousarray(gaps[shown].T)
        return _with_any_gaps(Dataset(X, table[-1], self.schema, task=self.task), gaps)

    def _draw_table(self, rows: int, rng: np.random.Generator) -> tuple[Floats, Flags]:
        """The values, (columns and then the label, rows), and the columns' gaps. A few rows may break a rule."""
        ranked = max(rows, min(self.rows, _SMALLEST_BLOCK))
        cells = self.draw_cells(ranked + math.ceil(ranked * self.spare), rng)
        outputs = self.label.draw(cells, rng)
        kept: Ints | slice = slice(rows)
        if self.task == "regression":
            y = self.marginals.at(stratified(outputs.T, rng), len(self.gap_shares))[0][0, kept]
        else:
            quotas = _counts(self.class_shares, rows, rng)
            outputs = outputs if self.rules is None else self.rules.barring(outputs, cells)
            classes = assign_classes(outputs, quotas + _counts(self.class_shares, ranked - rows, rng))
            kept = _within_quotas(classes, quotas, rng)
            y = classes[kept].astype(np.float64)
        return np.concatenate([cells.values[:, kept], y[None]]), cells.gaps[:, kept]

    def draw_cells(self, rows: int, rng: np.random.Generator) -> Cells:
        """Rows without their labels."""
        shape = len(self.gap_shares), rows
        groups = rng.permutation(np.repeat(np.arange(len(self.group_shares)), _counts(self.group_shares, rows, rng)))
        cells = Cells(groups, np.zeros(shape), np.zeros(shape), np.zeros(shape, np.bool_))
        self._draw_gaps(cells, rng)
        scores, stages = np.zeros(shape), {stage.column: stage for stage in self.rules.stages} if self.rules else {}
        for link in self.chain:
            stage, known = stages.get(link.column, Stage(link.column)), ~cells.gaps[link.column]
            drawn = link.draw(cells, rng)
            if self.holds_marginals and not len(link.outcomes):
                drawn[known] = stratified(drawn[None, known], rng)[0]
            scores[link.column] = stage.fill(drawn, link, cells, self.marginals, rng)
        if len(moved := self.copula.columns):
            scores[moved] = stratified(scores[moved] + self.copula.draw(groups, rng), rng)
            self.copula.repeat(scores, groups)
            values, shown = self.marginals.at(scores)
            # A computed column has no score of its own to look up.
            changed = slice(None) if self.rules is None else moved
            cells.values[changed], cells.scores[changed] = values[changed], shown[changed]
        return cells

    def _draw_gaps(self, cells: Cells, rng: np.random.Generator) -> None:
        rows, links = len(cells.groups), {link.column: link for link in self.gap_chain}
        together = {at: list(shared) for shared in (self.rules.shared_gaps if self.rules else ()) for at in shared}
        # One rounding for all columns keeps together the gaps that always come together.
        counts = np.minimum(self.gap_shares * rows + rng.random(), rows).astype(np.int64)
        for column in [*links, *(column for column in counts.nonzero()[0].tolist() if column not in links)]:
            if not cells.gaps[column].any():
                odds = rng.logistic(size=rows) + (links[column].log_odds(cells) if column in links else 0)
                cells.gaps[column, np.argsort(-odds)[: counts[column]]] = True
                cells.gaps[together.get(column, [])] = cells.gaps[column]

    def _blocks(self, rows: int, rng: np.random.Generator) -> Iterator[Dataset]:
        longest = max(min(_BLOCK_ROWS, _BLOCK_CELLS // len(self.gap_shares)), _SMALLEST_BLOCK)
        balance = self._balance_at(rows)
        count = 1 if balance else math.ceil(rows / longest)
        owed = _counts(self.class_shares, rows, rng) if self.task == "classification" else np.zeros(0, np.int64)
        seed, start = int(rng.integers(2**63)) if self.schema.form else 0, 0
        for index in range(count):
            block = replace(self, class_shares=owed.astype(np.float64), balance=balance).draw(
                rows // count + (index < rows % count), rng
            )
            block, start = numbered(block, seed, start, rows), start + len(block.y)
            if self.task == "classification":
                owed = owed - np.bincount(block.y, minlength=len(owed))
            yield block

    def __repr__(self) -> str:
        label = f"{len(self.class_shares)} classes" if self.task == "classification" else "regression"
        return f"Model({self.rows} rows, {len(self.gap_shares)} columns, {label})"


def stacked(blocks: list[Dataset]) -> Dataset:
    """The rows of several blocks of one model."""
    if len(blocks) == 1:
        return blocks[0]
    X, y = np.vstack([block.X for block in blocks]), np.concatenate([block.y for block in blocks])
    gaps = np.vstack([np.zeros(block.X.shape, np.bool_) if block.gaps is None else block.gaps for block in blocks])
    return _with_any_gaps(Dataset(X, y, blocks[0].schema, task=blocks[0].task), gaps)


def numbered(block: Dataset, seed: int, start: int, total: int) -> Dataset:
    """As the rows from `start` on of a sample, which decides their ids and made-up texts."""
    if block.schema is None or block.schema.form is None:
        return block
    return replace(block, schema=replace(block.schema, form=block.schema.form.numbered(seed, start, total)))


def _with_any_gaps(dataset: Dataset, gaps: Flags) -> Dataset:
    return dataset.with_gaps(gaps) if gaps.any() else dataset


def _counts(shares: Floats, rows: int, rng: np.random.Generator) -> Ints:
    """Counts that sum to `rows`, each rounded up or down so that its mean is exact."""
    totals = shares.cumsum()
    ends = (totals / totals[-1] * rows + rng.uniform(1e-6, 1 - 1e-6)).astype(np.int64)
    ends[1:] -= ends[:-1].copy()
    return ends


def _within_quotas(y: Ints, quotas: Ints, rng: np.random.Generator) -> Ints | slice:
    """The first rows of each class, up to its quota, in random order."""
    if len(y) == quotas.sum():
        return slice(None)
    return rng.permutation(np.concatenate([np.flatnonzero(y == label)[:quota] for label, quota in enumerate(quotas)]))
