import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

import ndse
from ndse.models.prior import draw_model
from ndse.models.trait_words import trait_words
from ndse.models.traits import KINDS, Traits
from ndse.models.validity import check_model

USUAL = Traits()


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
    for stated, (found, values) in zip(model.schema.columns, dataset.attributes(), strict=True):
        assert found == stated
        assert stated.levels is None or set(values[~np.isnan(values)]) <= set(range(len(stated.levels)))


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


def models(traits, columns=5, rows=600):
    shape = ndse.Shape((rows // 2, rows // 2), columns)
    return [draw_model(shape, np.random.default_rng(seed), traits) for seed in range(7)]


def table(model, seed=0):
    return model.draw(model.rows, np.random.default_rng(seed))


def fresh_accuracy(learner, traits, columns=5):
    def accuracy(first, second):
        return learner.fit(scale(first.X), first.y).score(scale(second.X), second.y)

    return np.median([accuracy(table(model), table(model, 1)) for model in models(traits, columns)])


@pytest.mark.parametrize("kind", ["exact rules", "parity"])
def test_nominal_columns_decide_the_class_exactly(kind):
    traits = Traits(**KINDS[kind])._replace(flips=-6)
    for model in models(traits, columns=4):
        X, y = table(model)
        assert all(column.levels for column in model.schema.columns)
        assert DecisionTreeClassifier().fit(X, y).score(X, y) > 0.99


def test_no_single_column_shows_a_parity():
    traits = Traits(**KINDS["parity"])._replace(binary=5, dominance=-6, correlation=-6, separation=-6, curvature=-6)
    assert fresh_accuracy(LinearDiscriminantAnalysis(), traits) < 0.6
    assert fresh_accuracy(KNeighborsClassifier(), traits) > 0.95


@pytest.mark.parametrize("kind", ["unequal spreads", "nested classes"])
def test_classes_around_one_centre_need_a_curved_boundary(kind):
    traits = Traits(**KINDS[kind], skew=-1, resolution=2)._replace(separation=-3, correlation=-1)
    curved, straight = QuadraticDiscriminantAnalysis(reg_param=0.01), LinearDiscriminantAnalysis()
    assert fresh_accuracy(curved, traits) > fresh_accuracy(straight, traits) + 0.15


def test_curved_clusters_are_not_gaussian():
    def lead(curvature):
        traits = Traits(**KINDS["curved clusters"], resolution=2)._replace(curvature=curvature)
        return fresh_accuracy(KNeighborsClassifier(), traits) - fresh_accuracy(LinearDiscriminantAnalysis(), traits)

    assert lead(3) > lead(0) + 0.03


def test_a_grid_has_every_combination_equally_often():
    for model in models(Traits(grid=4, binary=5), columns=4, rows=160):
        assert np.unique(table(model).X, axis=0, return_counts=True)[1].tolist() == [10] * 16


def test_collinear_columns_nearly_repeat_each_other():
    for model in models(Traits(collinearity=3, resolution=2, binary=-3, nominal=-3), columns=9):
        assert (abs(spearmanr(table(model).X).statistic) - np.eye(9)).max(axis=1).min() > 0.95


def test_one_outlier_dwarfs_its_column():
    for model in models(Traits(outliers=3, resolution=2, binary=-3, nominal=-3)):
        ordered = np.sort(table(model).X, axis=0)
        assert ((ordered[-1] - ordered[-2]) / (ordered[-2] - ordered[0])).max() > 5


def test_as_many_columns_are_irrelevant_as_the_words_say():
    traits = Traits(irrelevance=2.1, separation=2, correlation=2, sparsity=-3, resolution=2)
    assert trait_words(traits, 17)["irrelevance"] == "12 irrelevant columns"
    X, y = table(models(traits, columns=17, rows=4000)[0])
    assert np.count_nonzero((abs(spearmanr(X, y).statistic) - np.eye(18)).max(axis=1)[:-1] < 0.07) == 12


@pytest.mark.parametrize("name", Traits._fields)
@pytest.mark.parametrize("value", [-2.5, 2.5])
def test_a_trait_has_words_if_it_changes_the_model(name, value):
    traits = Traits(**{name: value})
    words = trait_words(traits, 10)
    if words:
        assert list(words) == [name] and words[name] and traits.with_ordinary(name) == USUAL
    else:
        assert value < 0 and models(traits)[0].to_bytes() == models(USUAL)[0].to_bytes()


def test_a_mutation_moves_some_traits_and_keeps_them_in_bounds():
    rng, far = np.random.default_rng(0), Traits.of(np.full(len(USUAL), 9.0))
    moved = [np.count_nonzero(USUAL.mutated(rng)) for _ in range(50)]
    assert np.mean(moved) == pytest.approx(len(USUAL) / 3, abs=1.5)
    assert np.count_nonzero(USUAL.mutated(rng, share=0)) == 1 and max(far.mutated(rng)) == 6


def test_a_bent_model_with_a_grid_survives_its_file(tmp_path):
    model = models(Traits(grid=1.5, repeats=1, curvature=2, rules=2, shells=2))[0]
    (tmp_path / "model.json").write_bytes(model.to_bytes())
    assert ndse.load_model(tmp_path).sample(seed=3).equals(model.sample(seed=3))


def test_groups_of_rows_repeat_all_columns_but_one():
    for model in models(Traits(repeats=3, resolution=3, binary=-3, nominal=-3)):
        X = table(model).X
        varying = np.argmax([len(set(column)) for column in X.T])
        assert (
            len(np.unique(np.delete(X, varying, axis=1), axis=0)) <= len(model.group_shares) < len(set(X[:, varying]))
        )


def test_one_sided_noise_leaves_one_class_a_region_of_its_own():
    def purities(model):
        (X, y), (fresh, labels) = table(model), table(model, 1)
        predicted = KNeighborsClassifier(25).fit(scale(X), y).predict(scale(fresh))
        return sorted(np.mean(labels[predicted == label] == label) for label in (0, 1))

    traits = Traits(one_sided=3, flips=-6, grouping=6, separation=4, clusters=-6, resolution=2)
    impure, pure = np.median([purities(model) for model in models(traits)], axis=0)
    assert impure < 0.8 and pure > 0.9
