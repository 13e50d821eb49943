"""The model of a real table, from its parts."""

from dataclasses import replace

import numpy as np

from ndse.core.dataset import Column, Dataset
from ndse.core.sampling import stratified_sample
from ndse.models.copula import Copula
from ndse.models.fitting.chain import ChainFitter, readings_of
from ndse.models.fitting.groups import bands, find_groups
from ndse.models.fitting.label import fit_label
from ndse.models.fitting.marginals import fit_marginal, ranked_scores
from ndse.models.inputs import SCORE, Cells, Inputs
from ndse.models.marginals import Marginals
from ndse.models.model import Model

_MOST_ROWS, _MOST_CELLS = 10_000, 6_000_000
_SPARE = 0.15


def fit_model(data: Dataset, rng: np.random.Generator) -> Model:
    """A model of a real table, fitted to a sample of a large one."""
    schema, is_regression = data.full_schema, data.task == "regression"
    sample = stratified_sample(data, min(_MOST_ROWS, _MOST_CELLS // data.X.shape[1]))
    values = np.ascontiguousarray(sample.X.T)
    gaps = np.zeros(values.shape, np.bool_) if sample.gaps is None else np.ascontiguousarray(sample.gaps.T)
    known = [column if missing.all() else column[~missing] for column, missing in zip(values, gaps, strict=True)]
    described = list(zip(schema.columns, known, strict=True)) + [(Column(schema.label), sample.y)] * is_regression
    marginals = Marginals.of(*zip(*(fit_marginal(*pair) for pair in described), strict=True))
    scores = np.zeros(values.shape)
    for column in np.flatnonzero(~gaps.all(axis=1)):
        scores[column, ~gaps[column]] = ranked_scores(known[column], 0.5)
    cells = Cells(bands(sample.y) if is_regression else sample.y.copy(), marginals.at(scores)[1], values, gaps)
    pairs = [pair for index, column in enumerate(schema.columns) for pair in readings_of(index, column, cells, SCORE)]
    cells = replace(cells, groups=find_groups(Inputs.of(pairs).read(cells).T, cells.groups, rng))
    class_shares = np.zeros(0) if is_regression else data.class_counts / len(data.y)
    group_shares = np.bincount(cells.groups) / len(sample.y)
    fitter = ChainFitter(cells, schema.columns, rng)
    return Model(
        schema,
        len(data.y),
        group_shares,
        np.zeros(len(values)) if data.gaps is None else data.gaps.mean(axis=0),
        marginals,
        Copula.none(len(values), len(group_shares)),
        fit_label(cells, schema.columns, sample.y, len(class_shares), rng),
        class_shares,
        fitter.gap_chain(),
        fitter.chain(),
        0.0 if is_regression else _SPARE,
    )
