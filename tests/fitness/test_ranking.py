import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.metrics import f1_score, get_scorer, roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.tree import DecisionTreeClassifier

import ndse
from ndse import Dataset, InputError, Shape
from ndse.fitness.ranking import Ranking
from ndse.learners.classifiers import make_classifier
from ndse.learners.cross_validation import CrossValidation
from ndse.learners.folds import assign_folds, steady_folds
from ndse.learners.tasks import LEARNING
from ndse.report import text


def example(classes=2):
    X, y = make_classification(120, 6, n_informative=4, n_classes=classes, flip_y=0.2, random_state=0)
    return Dataset(X * [1, 100, 1, 0.01, 1, 0], y)


def fold_rows(rounds):
    return [folds == fold for folds in rounds for fold in range(5)]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["nb", "knn", "tree"])
def test_fast_predictors_score_each_fold_as_sklearn_does(name, classes):
    X, y = data = example(classes)
    expected = []
    for seed, tested in enumerate(fold_rows([assign_folds(data)])):
        shares = make_classifier(name, seed).fit(X[~tested], y[~tested]).predict_proba(X[tested])
        expected.append(roc_auc_score(y[tested], shares[:, 1] if classes == 2 else shares, multi_class="ovr"))
    found = np.hstack(
        [CrossValidation([name], data.task, fast=fast)(data, [assign_folds(data)]) for fast in (True, False)]
    )
    np.testing.assert_allclose(found.T, [expected, expected])


def numbers():
    X = example().X
    return Dataset(X, 50 * np.sin(2 * X[:, 0]) + 3000 * X[:, 3], task="regression")


@pytest.mark.parametrize(
    ("data", "scoring"),
    [
        *((example(classes), scoring) for classes in (2, 3) for scoring in ("accuracy", "balanced_accuracy")),
        (example(3), "f1_macro"),
        (numbers(), "r2"),
        (numbers(), "neg_mean_absolute_error"),
    ],
)
def test_a_scoring_has_scikit_learns_values(data, scoring):
    (X, y), learning = data, LEARNING[data.task]
    names = [*learning.fast_predictors, "rbf"]
    expected = [
        [get_scorer(scoring)(learning.make(name, seed).fit(X[~test], y[~test]), X[test], y[test]) for name in names]
        for seed, test in enumerate(fold_rows([assign_folds(data)]))
    ]
    np.testing.assert_allclose(
        CrossValidation(names, data.task, scoring, fast=True)(data, [assign_folds(data)]), expected
    )


@pytest.mark.parametrize("form", [dict, list])
def test_named_estimators_are_ordered_by_any_scoring(form):
    order = form({"deep": DecisionTreeClassifier(), "stump": DecisionTreeClassifier(max_depth=1)}.items())
    settings = {"rows": 80, "columns": 3, "budget": 120, "repeats": 1}
    result = ndse.generate(fitness="ranking", order=order, scoring="accuracy", **settings)
    summary = result.record["summary"]
    stump = cross_val_score(dict(order)["stump"], result.X, result.y, cv=RepeatedStratifiedKFold(random_state=0)).mean()
    assert summary["scoring"] == "accuracy" and summary["fresh_gap"]["deep over stump"] > 0
    assert result.record["duplicate_share"] == 0
    assert summary["fresh_score"]["stump"] == pytest.approx(stump, abs=0.04)


def test_regressors_are_ordered_by_r2():
    data = numbers()
    shape = Shape((120,), 6, task="regression")
    found = Ranking(shape, order="linear,tree").summary(data)["fresh_r2"]
    best_first = sorted(found, key=found.get, reverse=True)
    assert Ranking(shape, order=best_first)(data).cost < Ranking(shape, order=best_first[::-1])(data).cost
    assert Ranking(shape, order=best_first)(Dataset(data.X, np.ones(120), task="regression")).cost == np.inf
    with pytest.raises(InputError, match="no regressor named 'nb'"):
        Ranking(shape, order="nb,tree")


def test_repeated_rows_earn_no_lead():
    rng = np.random.default_rng(0)
    noise = Dataset(np.tile(rng.normal(size=(100, 3)), (3, 1)), np.tile(np.arange(100) % 2, 3))
    summary = Ranking(order="tree,nb").summary(noise)
    assert summary["fresh_auroc"]["tree"] < 0.65 and summary["search_auroc"]["tree"] < 0.65


def test_each_round_of_a_search_has_its_own_stratified_folds():
    data, orders = example(3), np.array([np.random.default_rng(seed).permutation(120) for seed in (0, 1)])
    tests = np.array(fold_rows(steady_folds(data, orders))).reshape(2, 5, -1)
    assert (tests.sum(axis=1) == 1).all() and not np.array_equal(*tests)
    assert np.ptp(tests.astype(int) @ np.eye(3)[data.y], axis=1).max() <= 1


def test_the_order_is_confirmed_on_folds_that_the_search_never_used(monkeypatch):
    used, cross_validate = [], CrossValidation.__call__

    def noting(self, dataset, rounds, *more):
        rounds = list(rounds)
        used.append({tested.tobytes() for tested in fold_rows(rounds)})
        return cross_validate(self, dataset, rounds, *more)

    monkeypatch.setattr(CrossValidation, "__call__", noting)
    fitness = Ranking(order="nb,tree")
    fitness(example())
    assert fitness.summary(example())["fresh_folds"] == len(used[1]) == 50
    assert len(used[0]) == 20 and not used[0] & used[1]


def test_a_wrong_order_costs_more_and_is_not_confirmed():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (120, 2))
    xor = Dataset(X, X.prod(axis=1) > 0)
    right, wrong = Ranking(order=["tree", GaussianNB()]), Ranking(order="nb,tree")
    assert right(xor).cost < wrong(xor).cost / 10
    assert not wrong.summary(xor)["order_confirmed"]


def test_an_order_that_fails_is_reported_with_its_dataset(tmp_path, caplog):
    # Twice the same learner ties on any table.
    search = {"fitness": "ranking", "order": {"one": "nb", "other": GaussianNB()}, "budget": 3, "repeats": 1}
    ndse.suite("iris,labor", out=tmp_path, **search)
    ndse.generate(count=2, **search)
    warned = [line.partition(" does not keep its order")[0] for line in caplog.messages if "one over other by" in line]
    assert warned == ["iris", "labor", "Dataset 1", "Dataset 2"]
    listed = (
        (tmp_path / "report.html").read_text(encoding="utf-8").partition('id="order"')[2].partition("</section>")[0]
    )
    assert "<td>iris</td><td>one over other by +0.000</td>" in listed and "<td>labor</td>" in listed


def test_a_class_too_small_for_the_folds_is_invalid():
    assert Ranking(order="nb,knn")(Dataset(example().X, np.arange(120) < 4)).cost == np.inf


def test_an_evolved_order_holds_under_sklearns_cross_validation():
    result = ndse.generate(fitness="ranking", order="tree,nb", rows=120, columns=4, budget=300, repeats=2)
    folds = RepeatedStratifiedKFold(n_repeats=3, random_state=0)
    tree, bayes = (
        cross_val_score(make_classifier(name), result.X, result.y, cv=folds, scoring="roc_auc").mean()
        for name in ("tree", "nb")
    )
    assert tree - bayes > 0.03
    assert result.record["summary"]["fresh_gap"]["tree over nb"] == pytest.approx(tree - bayes, abs=0.04)


def test_a_target_adds_its_distance():
    target = {"nr_inst": 100, "nr_attr": 4, "cor.mean": 0.6}
    result = ndse.generate(target, fitness="ranking", order="nb,tree", budget=200, repeats=1)
    assert result.error >= result.record["distance"] and result.X.shape == (100, 4)
    assert result.achieved["cor.mean"] == pytest.approx(0.6, abs=0.05)
    assert result.record["summary"]["order_confirmed"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": "nb"}, "two or more"),
        ({"order": "nb,forrest"}, "Did you mean 'forest'"),
        ({"order": "nb,knn,tree", "gap": 0.3}, "at most 0.2"),
        ({"order": "nb,knn", "repeats": 0}, "repeats must be"),
        ({"order": "nb,knn", "scoring": "acuracy"}, "Did you mean 'accuracy'"),
        ({"order": "nb,knn", "scoring": ["accuracy"]}, "one name"),
        ({"order": "nb,knn", "scoring": f1_score}, "make_scorer"),
        ({"order": ["nb", MultinomialNB()]}, "fails on every table"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        fitness = Ranking(**options)
        for _ in range(20):
            fitness(example())


def test_a_models_order_is_sought_and_confirmed_on_fresh_draws():
    result = ndse.generate(
        fitness="ranking", method="model", order="nb,tree", rows=100, columns=4, budget=30, repeats=1
    )
    summary, gaps = result.record["summary"], []
    for seed in range(8):
        train, test = (result.sample(rows, seed=rows + seed).to_numpy(float) for rows in (100, 1000))
        fitted = (make_classifier(name).fit(train[:, :-1], train[:, -1]) for name in ("nb", "tree"))
        gaps.append(-np.diff([get_scorer("roc_auc")(one, test[:, :-1], test[:, -1]) for one in fitted])[0])
    assert summary["order_confirmed"] and summary["tested_on"] == "fresh draws of the model"
    assert summary["fresh_gap"]["nb over tree"] == pytest.approx(np.mean(gaps), abs=0.03)
    # The written table has no say in it.
    reverse = Ranking(order="tree,nb").summary_of_model(example(), result.model)
    assert not reverse["order_confirmed"] and "tree over nb by -" in text.lost_leads({"summary": reverse})


def test_one_tables_order_is_shown_as_holding_on_its_own_rows():
    shown = text.summary({"summary": Ranking(order="nb,tree").summary(example())})
    assert shown["tested_on"] == "new folds of the same rows"
    assert "order_holds_on_these_rows" in shown and not any("fresh" in name or "confirmed" in name for name in shown)
