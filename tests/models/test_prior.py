import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ndse
from ndse.models.prior import draw_model
from ndse.models.traits import Traits
from ndse.models.validity import check_model

USUAL = Traits(*[0.0] * len(Traits._fields))


@given(
    counts=st.lists(st.integers(2, 30), min_size=1, max_size=12),
    columns=st.integers(1, 12),
    traits=st.lists(st.floats(-6, 6), min_size=len(USUAL), max_size=len(USUAL)),
    seed=st.integers(0, 2**32),
)
def test_any_traits_give_a_sound_model_of_the_shape(counts, columns, traits, seed):
    shape = ndse.Shape(tuple(counts), columns, task="regression" if len(counts) == 1 else "classification")
    rng = np.random.default_rng(seed)
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        model = draw_model(shape, rng, Traits(*traits))
    check_model(model)
    dataset = model.draw(shape.rows, rng)
    assert dataset.X.shape == (shape.rows, columns) and dataset.class_counts.tolist() == counts
    assert np.isfinite(dataset.X).all() and np.isfinite(dataset.y).all()
    assert [column for column, _ in dataset.attributes()] == list(model.schema.columns) or dataset.gaps is not None


@pytest.mark.parametrize(
    ("trait", "feature"),
    [
        ("binary", "nr_bin"),
        ("resolution", "attr_ent.mean"),
        ("skew", "skewness.mean"),
        ("correlation", "cor.mean"),
        ("noise", "leaves"),
        ("flips", "leaves"),
    ],
)
def test_a_higher_trait_raises_its_feature(trait, feature):
    def measured(value, seed):
        rng = np.random.default_rng(seed)
        model = draw_model(ndse.Shape((150, 150), 10), rng, USUAL._replace(**{trait: value}))
        return ndse.extractor(feature)(*model.draw(300, rng))[0]

    assert sum(measured(-2, seed) < measured(2, seed) for seed in range(10)) >= 8
