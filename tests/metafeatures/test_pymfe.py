import hashlib
import json
import warnings

import numpy as np
import pandas as pd
import pytest
from pymfe.mfe import MFE

import ndse
from metafeatures.feature_set import specs_of
from metafeatures.pymfe_extractor import PymfeExtractor
from metafeatures.pymfe_names import default_names, pymfe_names
from metafeatures.summaries import SUMMARIES, summarise
from ndse.core.dataset import Column, Schema
from ndse.core.target import encoding_of
from ndse.datasets import reference
from ndse.targets.features import measure, named_sets
from ndse.targets.scale import declared_sigma

extract = ndse.extractor("pymfe")


def filled(name, columns=None):
    frame = ndse.load(name).to_frame()
    frame = frame.fillna(frame.mode().iloc[0])
    return frame if columns is None else frame.iloc[:, [*range(columns), -1]]


def plain(frame, **options):
    with warnings.catch_warnings(action="ignore"):
        extractor = MFE(**{"random_state": 0, **options})
        names, values = extractor.fit(frame.iloc[:, :-1].to_numpy(), frame.iloc[:, -1].to_numpy()).extract()
    return pd.Series(values, names, dtype=float)


def assert_equal(ours, theirs):
    pd.testing.assert_series_equal(ours[theirs.index], theirs, rtol=1e-6, atol=1e-6, check_names=False)


@pytest.mark.parametrize(("name", "columns"), [("iris", None), ("labor", None), ("breast-cancer", 6), ("glass", 5)])
def test_the_values_are_those_of_a_default_mfe(name, columns):
    theirs = plain(frame := filled(name, columns))
    assert extract.names == tuple(theirs.index)
    assert_equal(ndse.describe(frame, features="pymfe"), theirs)


def test_the_seed_is_pymfes_random_state():
    theirs = plain(frame := filled("labor"), random_state=3, features=["random_node", "attr_conc", "nodes_repeated"])
    assert_equal(ndse.describe(frame, features=ndse.extractor("pymfe", tree_seed=3)), theirs)
    assert not np.allclose(ndse.describe(frame, features="pymfe")[theirs.index], theirs)


def test_other_summaries_and_relative_landmarkers_are_pymfes():
    summaries = ["min", "median", "skewness", "histogram", "nanmean"]
    frame = filled("wine", 5)
    theirs = plain(frame, summary=summaries, features=["cov", "eigenvalues", "g_mean", "tree_depth", "mut_inf"])
    theirs = pd.concat([theirs, plain(frame, groups=["relative"])])
    assert_equal(ndse.describe(frame, features=list(theirs.index)), theirs)


def test_bare_names_read_codes_as_numbers_and_the_set_dummy_codes_them():
    data, names = ndse.load(frame := filled("labor")), ["mean.mean", "cov.sd", "attr_ent.sd", "one_nn.mean"]
    bare, in_set = ndse.describe(frame, features=names), ndse.describe(frame, features="pymfe")
    np.testing.assert_allclose(bare[names], PymfeExtractor(names)(*data))
    assert bare["mean.mean"] != pytest.approx(in_set["mean.mean"])
    assert ndse.describe(frame, features="nr_cat,nr_num").tolist()[:2] == [8, 8]


def test_pymfes_other_groups_follow_the_convention_of_the_set():
    theirs = plain(frame := filled("labor"), groups="all", features=["f1", "n3", "sil", "t2"], summary="mean")
    assert_equal(ndse.describe(frame, features=["pymfe", *theirs.index]), theirs)


def test_columns_of_one_name_keep_their_own_order_of_levels():
    def ordered(*levels):
        column = Column("grade", numbered_levels=tuple((word, float(word)) for word in levels))
        return encoding_of(ndse.Dataset([[9], [10]], [0, 1], Schema((column,), "class", (0, 1))))["level_order"]

    assert (ordered("9", "10"), ordered("09", "10")) == (((10, 9),), ((9, 10),))


def test_naive_bayes_is_exact_where_a_class_has_no_variance():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((60, 120)) < 0.03, dtype=float).loc[:, lambda table: table.any()]
    frame = frame.T.drop_duplicates().T.add_prefix("x").assign(label=np.arange(60) % 2)
    assert_equal(ndse.describe(frame, features="pymfe"), plain(frame, features=["naive_bayes"]))


def test_f1v_is_the_fisher_ratio_along_the_best_direction():
    X, y = np.array([[0.0], [2], [4], [6]]), np.array([0, 0, 1, 1])
    assert ndse.extractor("f1v.mean")(X, y)[0] == pytest.approx(1 / (1 + 4**2 / 2))


@pytest.mark.parametrize("name", ["labor", "glass"])
def test_measuring_only_the_changes_gives_the_same_values(name):
    data, rng, track = ndse.load(name), np.random.default_rng(0), extract.tracker()
    (X, y), encoding = data, encoding_of(data)
    for step in range(15):
        X, y, column, rows = X.copy(), y.copy(), rng.integers(X.shape[1]), rng.permutation(len(y))[:4]
        if step % 3 == 0:
            y[rows] = y[rows[::-1]]
        elif step % 3 == 1 or column in encoding["nominal"]:
            X[rows, column] = X[rows[::-1], column]
        else:
            X[:, column] = 3 * X[:, column] + 1
        np.testing.assert_allclose(track(X, y, **encoding).values, extract(X, y, **encoding), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[1.0], [2]], [0, 1]),
        (np.ones((30, 3)), np.arange(30) % 2),
        (np.arange(60.0).reshape(30, 2), np.zeros(30, int)),
        (np.arange(60.0).reshape(30, 2), np.arange(30)),
        (np.arange(60.0).reshape(30, 2) * 1e200, np.arange(30) % 2),
        (np.full((30, 2), np.nan), np.arange(30) % 2),
    ],
)
def test_a_degenerate_table_has_undefined_values_and_raises_nothing(X, y):
    values = dict(zip(extract.names, extract(X, y), strict=True))
    assert values["nr_inst"] == len(y)
    assert np.isnan(values["can_cor.sd"]) or len(set(y)) > 2


def test_too_many_dummy_columns_are_refused():
    frame = pd.DataFrame({"word": [f"w{row // 2}" for row in range(4400)], "x": np.sin(range(4400))})
    with pytest.raises(ndse.InputError, match="2,200 dummy columns"):
        measure(extract, ndse.load(frame, np.arange(4400) % 2))


def test_every_listed_name_comes_with_its_sigmas():
    sets = [ndse.extractor(list(pymfe_names())), ndse.extractor(["pymfe", *pymfe_names()])]
    specs = [spec for one in [*sets, *dict(named_sets()).values()] for spec in specs_of(one)]
    assert [spec.name for spec in specs for scale in reference.SCALES if not declared_sigma(spec, scale)] == []


def test_every_compiled_measure_is_defined_on_some_table():
    names = [*default_names(), "f1v.mean", "f1v.sd", *(name for name in pymfe_names() if ".mean.relative" in name)]
    vectors = [ndse.describe(name, features=names) for name in ("iris", "labor")]
    assert np.isfinite(pd.concat(vectors, axis=1)).any(axis=1).all()


def test_every_summary_has_a_value():
    assert np.isfinite([summarise(np.array([1.0, 2, 4, 8]), summary) for summary in SUMMARIES]).all()


def test_the_sets_features_and_sigmas_never_change():
    table = reference.table("pymfe")
    assert table.names == extract.names
    assert hashlib.sha256(json.dumps(table.sigmas).encode()).hexdigest()[:16] == "cdb54f9934732a80"
