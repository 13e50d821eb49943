import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logsumexp
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ndse import Column, Dataset, InputError, Schema, Shape, run
from ndse.fitness.auroc import Auroc
from ndse.learners.comparison import class_correlation, column_entropy
from ndse.learners.explanation import explain
from ndse.learners.naive_bayes import VARIANCE_FLOOR
from ndse.learners.roc import auroc
from ndse.learners.svm import RIDGE
from ndse.learners.training import LOG_ODDS_LIMIT, make_learner
from ndse.methods.table import UnrolledTable
from ndse.optimizers.differential import DifferentialEvolution


def mixed(classes=2, levels=(3, 4), rows=200):
    """Three numbers in very different units, one of them 0 or 1, and then nominal columns."""
    rng = np.random.default_rng(0)
    y = np.arange(rows) % classes
    numbers = [rng.normal(y) * 1e-6, rng.normal(y % 2) * 1e4 + 1e9, rng.random(rows) < 0.3]
    codes = [(rng.integers(count, size=rows) * (rng.random(rows) < 0.7) + y) % count for count in levels]
    nominal = [Column(f"n{place}", tuple(map(str, range(count)))) for place, count in enumerate(levels)]
    schema = Schema((*map(Column, "abc"), *nominal), "kind", tuple("pqrs"[:classes]))
    return Dataset(np.column_stack([*numbers, *codes]), y, schema)


def tables(data, count=10, rows_a_class=5):
    method = UnrolledTable(Shape((rows_a_class,) * len(data.class_counts), data.X.shape[1]), data)
    rng = np.random.default_rng(1)
    return [method.decode(method.sample(rng)) for _ in range(count)]


def indicators(X, data):
    sizes = [len(column.levels) for column in data.schema.columns[3:]]
    return [np.eye(size)[codes.astype(int)] for size, codes in zip(sizes, X[:, 3:].T, strict=True)]


def log_odds(likelihoods):
    classes = range(len(likelihoods))
    odds = np.array([likelihoods[k] - logsumexp(np.delete(likelihoods, k, axis=0), axis=0) for k in classes])
    return odds[1:] if len(odds) == 2 else odds


def sklearn_bayes(table, data):
    varying = np.flatnonzero(np.ptp(table.X[:, :3], axis=0))
    scaler = MinMaxScaler().fit(table.X[:, varying])
    gaussian = GaussianNB(var_smoothing=0).fit(scaler.transform(table.X[:, varying]), table.y)
    gaussian.var_ = np.maximum(gaussian.var_, VARIANCE_FLOOR)
    sizes = [len(column.levels) for column in data.schema.columns[3:]]
    counted = CategoricalNB(min_categories=sizes, fit_prior=False).fit(table.X[:, 3:], table.y)
    numbers = gaussian.predict_joint_log_proba(scaler.transform(data.X[:, varying]))
    return log_odds((numbers + counted.predict_joint_log_proba(data.X[:, 3:])).T)


def sklearn_svm(table, data):
    scaler = MinMaxScaler().fit(table.X[:, :3])
    rows, real = (np.hstack([scaler.transform(X[:, :3]), *indicators(X, data)]) for X in (table.X, data.X))
    classes, odds = len(data.class_counts), []
    for label in range(classes == 2, classes):
        svm = SVC(kernel="linear", tol=1e-9).fit(rows, table.y == label)
        curve = LogisticRegression(C=0.5 / RIDGE, solver="newton-cholesky", tol=1e-12)
        curve.fit(svm.decision_function(rows)[:, None], table.y == label)
        odds.append(curve.decision_function(svm.decision_function(real)[:, None]))
    return np.array(odds) if classes == 2 else log_odds(np.array(odds))


@given(st.integers(0, 10**6), st.integers(2, 4), st.integers(1, 30))
def test_auroc_equals_sklearns_with_ties_and_many_classes(seed, classes, distinct):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.r_[np.arange(classes), rng.integers(classes, size=25)])
    shares = rng.dirichlet(np.ones(classes), distinct)[rng.integers(distinct, size=len(y))]
    scores = shares[:, 1:] if classes == 2 else shares
    assert auroc(scores.T, y) == pytest.approx(roc_auc_score(y, scores.squeeze(), multi_class="ovr"))


@pytest.mark.parametrize("levels", [(3, 4), (2, 90)], ids=["dense", "sparse"])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("name", "reference"), [("nb", sklearn_bayes), ("svm", sklearn_svm)])
def test_fast_paths_are_sklearns_models(name, reference, classes, levels):
    data = mixed(classes, levels)
    fitness, candidates = Auroc(data, classifier=name, holdout=0), tables(data, 6)
    for table, score in zip(candidates, fitness.batch(candidates), strict=True):
        expected = reference(table, data).clip(-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)
        scores = fitness.learner.fit(table).scores(data.X)
        np.testing.assert_allclose(scores, expected, atol=2e-3)
        shares = expit(scores).T.squeeze()
        assert 1 - score.cost == pytest.approx(roc_auc_score(data.y, shares, multi_class="ovr"), abs=1e-4)
        assert fitness(table).cost == pytest.approx(score.cost, abs=1e-12)


def test_equal_probabilities_tie_whatever_the_order_of_their_terms():
    rng = np.random.default_rng(0)
    schema = Schema(tuple(Column(f"x{place}", ("n", "y")) for place in range(12)), "kind", (0, 1))
    data = Dataset(rng.integers(2, size=(500, 12)), rng.integers(2, size=500), schema)
    fitness = Auroc(data, holdout=0)
    for table in tables(data, 5):
        products = [((table.X[table.y == label][:, None] == data.X).sum(axis=0) + 1).prod(axis=1) for label in (0, 1)]
        assert 1 - fitness(table).cost == pytest.approx(roc_auc_score(data.y, products[1] / products[0]))


@pytest.mark.parametrize("levels", [(3, 4), (2, 90)], ids=["dense", "sparse"])
def test_an_svm_on_many_rows_agrees_with_libsvm(levels):
    data = mixed(rows=400, levels=levels)
    scores = make_learner("svm", data, 0).fit(data).scores(data.X)
    assert np.corrcoef(scores, sklearn_svm(data, data))[0, 1] > 0.99


def test_any_classifier_sees_levels_as_indicators():
    data, tree = mixed(3), DecisionTreeClassifier(random_state=4)
    (table,) = tables(data, 1)
    rows, real = (np.hstack([X[:, :3], *indicators(X, data)]) for X in (table.X, data.X))
    cost = Auroc(data, classifier=tree, holdout=0)(table).cost
    expected = roc_auc_score(data.y, tree.fit(rows, table.y).predict_proba(real), multi_class="ovr")
    assert 1 - cost == pytest.approx(expected)


@pytest.mark.parametrize("name", ["svm", "logistic"])
def test_the_explained_weights_give_the_models_scores(name):
    data = mixed()
    (table,) = tables(data, 1)
    model = make_learner(name, data, 0).fit(table)
    weights = dict(explain(model, table, data)["rows"])
    frame = data.to_frame()
    total = weights.pop("constant")
    for term, weight in weights.items():
        column, _, level = term.partition(" = ")
        total += weight * (frame[column] == level if level else frame[column])
    expected = total.clip(-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT) if name == "svm" else expit(total)
    np.testing.assert_allclose(model.scores(data.X)[0], expected, atol=1e-6)


def test_validation_scores_on_a_sample_with_every_class():
    data = mixed()
    costs = [score.cost for score in Auroc(data, validation=0.001).batch(tables(data, 20))]
    assert {0, 1} <= set(costs) <= {0, 0.5, 1}


def test_a_candidate_that_lacks_a_class_is_invalid():
    data = mixed(3)
    (table,) = tables(data, 1)
    lacking = Dataset(table.X, np.where(table.y == 1, 0, table.y))
    whole, partial = Auroc(data).batch([table, lacking])
    assert whole.cost < 1 and partial.cost == np.inf


def test_a_candidate_with_other_columns_or_levels_is_refused():
    data = mixed()
    (table,) = tables(data, 1)
    for X in (table.X[:, :3], table.X + 7, table.X + 0.25):
        with pytest.raises(InputError, match='method="table"'):
            Auroc(data)(Dataset(X, table.y))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classifier": OutputCodeClassifier(GaussianNB())}, "gives no scores"),
        ({"classifier": KMeans()}, "not a classifier"),
        ({"classifier": "tre"}, "Did you mean 'tree'"),
        ({"classifier": "VotingClassifier"}, "needs arguments"),
        ({"classifier": KNeighborsClassifier(50)}, "fails on every table of 10 rows"),
        ({"holdout": 1}, "holdout must be"),
        ({"validation": "all"}, "validation must be"),
    ],
)
def test_bad_options_are_refused(options, message):
    data = mixed()
    with pytest.raises(InputError, match=message):
        run(UnrolledTable(Shape((5, 5), 5), data), DifferentialEvolution(), Auroc(data, **options), budget=40)


def test_the_papers_statistics():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 3)), rng.integers(2, size=50)
    assert class_correlation(Dataset(X, y)) == pytest.approx(np.abs(np.corrcoef(X.T, y)[-1, :-1]).mean())
    schema = Schema((Column("a", ("p", "q", "r")), Column("flat")), "kind", (0, 1))
    nominal = Dataset([[0, 1], [2, 1], [1, 1], [1, 1]], [0, 0, 1, 1], schema)
    assert class_correlation(nominal) == pytest.approx(1 / 2)
    assert column_entropy(nominal) == pytest.approx(1.5 * np.log(2) / 2)
    assert column_entropy(Dataset(np.arange(100.0)[:, None], np.arange(100) % 2)) == pytest.approx(np.log(10))


def test_a_column_with_a_level_for_each_row_needs_no_square_matrix():
    Auroc(small := mixed(levels=(90,))).batch(tables(small))
    data = mixed(levels=(4000,), rows=4000)
    tracemalloc.start()
    Auroc(data).batch(tables(data))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 4000 * 8 / 20
