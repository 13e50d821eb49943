"""A meta-feature and an operator for it, from outside the package and on public names alone."""

import numpy as np

import ndse
from ndse.testing import check_extractor


def test_a_new_feature_is_steered_by_its_operator_and_leaves_by_the_trees():
    def shift(parent, rng):
        return parent.with_columns(parent.columns + parent.wanted("lowest"))

    def lowest(context):
        return np.take_along_axis(context.columns, context.order[:, :1], axis=1).mean()

    spec = ndse.FeatureSpec("lowest", lowest, needs=("order",), sigmas=10, operators=(shift,))
    ndse.register("extractor", "extremes", lambda: [spec])
    check_extractor("extremes,leaves")

    target = {"lowest": 5000, "leaves": 12}
    full, no_shift, no_edits = (
        ndse.generate(target, features="extremes,leaves", rows=200, budget=200, without=["race", *left_out])
        for left_out in ([], ["shift"], ["edit_tree"])
    )
    assert full.error < 0.01 < 100 < no_shift.error
    # An operator that is never chosen makes no difference to a seeded search.
    assert not np.array_equal(full.X, no_edits.X)
