import numpy as np
import pandas as pd
import pytest

import ndse

ROWS = 300


@pytest.fixture
def made(twin_of):
    """Rows of the twin, and its rules."""

    def made(columns, **options):
        twin = twin_of(columns, **options)
        return twin.sample(2000, seed=0), twin.record["rules"]

    return made


def cents(rng, low, high):
    return rng.integers(100 * low, 100 * high, ROWS) / 100


def test_an_end_follows_its_start_by_a_real_looking_time(made, rng):
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 10**8, ROWS), "s")
    seconds = rng.lognormal(6.5, 0.7, ROWS).round()
    rows, rules = made({"end": start + pd.to_timedelta(seconds, "s"), "start": start})
    took = (rows["end"] - rows["start"]).dt.total_seconds()
    assert rules == ["end > start"] and took.min() >= seconds.min()
    assert np.quantile(took, [0.1, 0.5, 0.9]) == pytest.approx(np.quantile(seconds, [0.1, 0.5, 0.9]), rel=0.12)


def test_a_loose_order_piles_nothing_up_at_its_bound(made, rng):
    low, high = np.sort(rng.random((2, ROWS)).round(3), axis=0)
    rows, _ = made({"low": low, "high": high})
    assert (rows["high"] >= rows["low"]).all() and (rows["high"] - rows["low"] < 0.003).mean() < 0.02


@pytest.mark.parametrize(
    "formula", ["a + b", "a - b", "a * n", "a * n + b", "0.19 * a", "1.8 * a + 32", "a / n", "a * n - a * n * d"]
)
def test_a_formula_is_found_and_kept(made, rng, formula):
    real = pd.DataFrame(
        {
            "a": cents(rng, 20, 90),
            "b": cents(rng, 1, 15),
            "n": rng.integers(1, 9, ROWS),
            "d": rng.choice([0, 0.1, 0.25], ROWS),
        }
    )
    rows, rules = made({"total": real.eval(formula).round(2), **real})
    assert (rows["total"] - rows.eval(formula)).abs().max() <= 0.00501 and any("=" in rule.split() for rule in rules)
    assert rows["total"].round(2).equals(rows["total"])


def test_rounded_shares_add_to_100(made, rng):
    rows, _ = made(dict(zip("abc", (100 * rng.dirichlet([2, 3, 4], ROWS)).round(1).T, strict=True)))
    assert rows[list("abc")].sum(axis=1).round(6).eq(100).all() and rows[list("abc")].min(axis=None) > 0


def test_a_total_covers_its_known_parts(made, rng):
    fare, tip = cents(rng, 5, 50), cents(rng, 0, 15)
    rows, rules = made({"fare": fare, "tip": tip, "total": (fare + tip + rng.choice([0.5, 1.5], ROWS)).round(2)})
    assert "total >= fare + tip" in rules and set((rows["total"] - rows["fare"] - rows["tip"]).round(2)) == {0.5, 1.5}


@pytest.mark.parametrize("label", ["total", "price"])
def test_a_formula_may_hold_a_numeric_label(made, rng, label):
    price, count = cents(rng, 2, 50), rng.integers(1, 9, ROWS)
    real = pd.DataFrame({"price": price, "count": count, "total": (price * count).round(2)})
    rows, _ = made(real, label=label, task="regression")
    assert (rows["total"] - rows["price"] * rows["count"]).abs().max() < 1e-9


@pytest.mark.parametrize("first", [0, 1])
def test_a_one_hot_block_keeps_its_shares(made, rng, first):
    real = pd.get_dummies(rng.choice(list("abcde"), ROWS, p=[0.4, 0.3, 0.1, 0.1, 0.1]), dtype=int).iloc[:, first:]
    rows = made(dict(real))[0][list(real)]
    assert set(rows.sum(axis=1)) == set(real.sum(axis=1)) and (rows.mean() - real.mean()).abs().max() < 0.04


@pytest.mark.parametrize("order", [1, -1])
def test_a_column_determines_another_in_either_order(made, rng, order):
    town, age = rng.integers(0, 60, ROWS), rng.integers(18, 80, ROWS)
    columns = {"town": [f"t{n}" for n in town], "region": [f"r{n % 7}" for n in town], "age": age, "band": age // 20}
    rows, rules = made(dict(list(columns.items())[::order]))
    assert {"town determines region", "age determines band"} <= set(rules)
    assert rows.groupby("town")["region"].nunique().max() == 1 and rows["band"].equals(rows["age"] // 20)


def test_a_class_never_gets_what_it_never_has(made, rng):
    online = rng.random(ROWS) < 0.4
    y = np.where(online & (rng.random(ROWS) < 0.6), "fraud", "ok")
    rows, _ = made({"online": np.where(online, "yes", "no"), "y": y}, label="y")
    assert set(rows["online"][rows["y"] == "fraud"]) == {"yes"} and (rows["y"] == "fraud").mean() == pytest.approx(
        (y == "fraud").mean(), abs=0.001
    )


def test_gaps_that_come_together_do_so(made, rng):
    gaps = rng.random(ROWS) < 0.15
    rows, _ = made({name: np.where(gaps, np.nan, rng.normal(size=ROWS)) for name in "abc"})
    assert set(rows[list("abc")].isna().sum(axis=1)) == {0, 3} and rows["a"].isna().mean() == pytest.approx(
        gaps.mean(), abs=0.01
    )


@pytest.mark.parametrize("rows", [30, 300])
def test_chance_gives_no_rule(twin_of, rng, rows):
    columns = {f"n{at}": rng.normal(at, 1, rows).round(1) for at in range(0, 12, 2)}
    columns |= {f"w{at}": rng.choice(at, rows).astype(str).astype(object) + "th" for at in (2, 3, 5)}
    columns |= {f"f{at}": 1 * (rng.random(rows) < 0.1) for at in range(4)}
    assert twin_of(columns).record["rules"] == []


def test_finding_can_be_turned_off(made, rng):
    a, b = cents(rng, 1, 50), cents(rng, 1, 50)
    rows, rules = made({"a": a, "b": b, "total": (a + b).round(2)}, find_rules=False)
    assert rules == [] and (rows["total"] - rows["a"] - rows["b"]).abs().max() > 0.1


def test_a_given_rule_outlives_a_few_rows_that_break_it(made, rng, notices):
    price, count, start = cents(rng, 2, 50), rng.integers(1, 9, ROWS), cents(rng, 0, 100)
    total, end = (price * count).round(2), (start + cents(rng, 0, 9)).round(2)
    total[:6], end[6:12] = 1, -50
    real = {"Unit price": price, "count": count, "total": total, "start": start, "end": end}
    rows, rules = made(real, rules=["total = count * unit price", "start <= `end`"], find_rules=False)
    assert rules == ["total = count * Unit price", "end >= start"] and "6 rows of the real table break" in notices.text
    assert (rows["total"] - rows["Unit price"] * rows["count"]).abs().max() < 1e-9 and (
        rows["end"] >= rows["start"]
    ).all()


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("a >= b", "broken by"),
        ("a >= bb", "no column"),
        ("a", "exactly one"),
        ("0 < a < b", "exactly one"),
        ("a >= ", "cannot be read"),
        ("1 < 2", "names no column"),
        ("a >= ward", "holds words"),
        ("a = 1 / (b + 1)", "divides by a sum"),
        ("a * b = 4", "gives no column"),
        ("a >= b ** 2", "may hold only"),
        ("a >= open('ran', 'w').write('x')", "may hold only"),
        ("a >= " + "*".join(["(a + b)"] * 30), "terms"),
    ],
)
def test_a_bad_rule_is_refused_and_never_run(twin_of, rng, tmp_path, monkeypatch, rule, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ndse.InputError, match=message):
        twin_of({"a": cents(rng, 1, 9), "b": cents(rng, 1, 9), "ward": rng.choice(["n", "s"], ROWS)}, rules=[rule])
    assert not list(tmp_path.iterdir())


def test_rules_hold_when_a_change_moves_the_columns(rng):
    a, b = cents(rng, 1, 50), cents(rng, 1, 50)
    real = pd.DataFrame(
        {
            "a": a,
            "b": b,
            "total": (a + b).round(2),
            "c": rng.normal(size=(ROWS,)),
            "d": rng.normal(size=ROWS),
            "y": a > 25,
        }
    )
    rows = ndse.twin(real, change={"skewness.mean": 0.6}, budget=30).to_frame()
    assert (rows["total"] - rows["a"] - rows["b"]).abs().max() < 1e-9
