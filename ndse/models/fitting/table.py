"""The model of a real table, from its parts."""

from dataclasses import replace

import numpy as np

from ndse.core.dataset import Column, Dataset, Flags, Floats, Ints
from ndse.core.sampling import stratified_sample
from ndse.models.copula import Copula
from ndse.models.fitting.chain import ChainFitter, readings_of
from ndse.models.fitting.groups import bands, find_groups
from ndse.models.fitting.label import fit_label
from ndse.models.fitting.marginals import Marginal, fit_marginal, ranked_scores
from ndse.models.fitting.plan import Plan
from ndse.models.inputs import SCORE, Cells, Inputs
from ndse.models.label import Label
from ndse.models.marginals import Marginals
from ndse.models.model import Model
from ndse.tables.holders import Holders, occurrences
from ndse.tables.real import RealTable
from ndse.tables.rules.evidence import Evidence
from ndse.tables.rules.finding import find_rules
from ndse.tables.rules.parsing import breaking_rows

_MOST_ROWS, _MOST_CELLS = 10_000, 6_000_000
_SPARE = 0.15
_USUAL_HOLDER = 0.75


def fit_model(data: Dataset, rng: np.random.Generator) -> Model:
    """A model of a table, fitted to a sample of a large one. It hides values and keeps rules only of a `RealTable`."""
    real, schema = RealTable.of(data), data.full_schema
    sample, least = _learnt_rows(real, rng)
    evidence = Evidence.of(sample, sample.holders)
    plan = Plan(evidence, real.rules, find_rules(evidence) if real.finds_rules else (), real.dates)
    columns, is_regression = plan.columns, data.task == "regression"
    gaps = np.array(
        [_hidden_cells(one, values, sample.holders) for one, values in zip(columns, plan.values, strict=True)]
    )
    fits = [_marginal(*column, sample.holders) for column in zip(columns, plan.values, gaps, strict=True)]
    fits += [fit_marginal(Column(schema.label), sample.y, sample.holders)] if is_regression else []
    marginals, y = _joined(fits), fits[-1].known if is_regression else sample.y
    cells = _cells(fits, gaps, marginals, bands(y) if is_regression else y.astype(np.int64))
    pairs = [pair for index, column in enumerate(columns) for pair in readings_of(index, column, cells, SCORE)]
    cells = replace(cells, groups=find_groups(Inputs.of(pairs).read(cells).T, cells.groups, least, rng))
    group_shares = np.bincount(cells.groups) / len(y)
    class_shares = np.zeros(0) if is_regression else data.class_counts / len(data.y)
    order, computed = plan.order, plan.computed
    fitter = ChainFitter(cells, columns, order, least, rng)
    drawn = [column for column in order if column not in computed and not gaps[column].all()]
    return Model(
        schema,
        len(data.y),
        group_shares,
        _gap_shares(data, gaps),
        marginals,
        Copula.none(len(columns), len(group_shares)),
        fit_label(cells, columns, y, len(class_shares), least, rng)
        if schema.has_label
        else Label.none(len(group_shares)),
        class_shares,
        fitter.gap_chain(),
        tuple(fitter.link(column, is_discrete=fits[column].is_discrete) for column in drawn),
        _SPARE if len(class_shares) > 1 else 0.0,
        rules=plan.rules(),
        holds_marginals=True,
    )


def _learnt_rows(real: RealTable, rng: np.random.Generator) -> tuple[RealTable, int]:
    """The rows to learn from, and how many of them are sure to have `min_count` holders.

    No holder keeps more rows than most have. Rows that break one of the user's rules stay out, but no class does.
    """
    sample = stratified_sample(real, min(_MOST_ROWS, _MOST_CELLS // real.X.shape[1]))
    holders = sample.holders.of_row
    most = int(np.quantile(np.unique(holders, return_counts=True)[1], _USUAL_HOLDER, method="lower"))
    is_kept, order = np.ones(len(holders), np.bool_), rng.permutation(len(holders))
    is_kept[order] = occurrences(holders[order]) < most
    if real.rules:
        evidence = Evidence.of(sample, sample.holders)
        is_kept &= ~np.any([breaking_rows(rule, evidence) for rule in real.rules], axis=0)
    is_kept |= ~np.isin(sample.strata, sample.strata[is_kept]) & (occurrences(sample.strata) == 0)
    return sample.take(is_kept), most * real.holders.min_count


def _hidden_cells(column: Column, values: Floats, holders: Holders) -> Flags:
    """The gaps, and all of a column of numbers that too few holders have."""
    gaps = np.isnan(values)
    return gaps | (column.levels is None and len(holders.take(~gaps)) < holders.min_count)


def _marginal(column: Column, values: Floats, gaps: Flags, holders: Holders) -> Marginal:
    if gaps.all():
        return fit_marginal(column, np.zeros(len(values)), holders)
    return fit_marginal(column, values[~gaps], holders.take(~gaps))


def _joined(fits: list[Marginal]) -> Marginals:
    marginals = Marginals.of([one.knots for one in fits], [one.grid.decimals for one in fits])
    return replace(marginals, strides=np.array([(one.grid.stride, one.grid.origin) for one in fits], np.int64))


def _cells(fits: list[Marginal], gaps: Flags, marginals: Marginals, strata: Ints) -> Cells:
    values, scores = np.zeros(gaps.shape), np.zeros(gaps.shape)
    for column in np.flatnonzero(~gaps.all(axis=1)):
        known = fits[column].known
        values[column, ~gaps[column]], scores[column, ~gaps[column]] = known, ranked_scores(known, 0.5)
    return Cells(strata, marginals.at(scores)[1], values, gaps)


def _gap_shares(data: Dataset, gaps: Flags) -> Floats:
    """Those of the whole table, where the sample has any value of a column."""
    shares = gaps.mean(axis=1)
    if data.gaps is not None:
        shown = shares[: data.X.shape[1]]
        shown[shown < 1] = data.gaps.mean(axis=0)[shown < 1]
    return np.asarray(shares)
