import uuid

import numpy as np
import pandas as pd
import pytest

import ndse


def hexadecimal(rng, digits):
    return "".join(rng.choice(list("0123456789ABCDEF"), digits))


@pytest.mark.parametrize(
    ("make", "form"),
    [
        (lambda n, rng: f"TK-{hexadecimal(rng, 6)}", r"TK-[0-9A-F]{6}"),
        (lambda n, rng: f"C{n:05}", r"C\d{5}"),
        (lambda n, rng: f"user{n}", r"user\d{3,4}"),
        (lambda n, rng: str(1001 + n), r"[1-9]\d{3}"),
        (lambda n, rng: str(rng.integers(10**18, 9 * 10**18)), r"\d{19}"),
        (lambda n, rng: str(uuid.UUID(bytes=rng.bytes(16))), r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
        (lambda n, rng: f"ann.lee{n}@firm.org", r"[a-z]+\.[a-z]+\d+@example\.com"),
    ],
)
def test_ids_are_fresh_unique_and_of_their_form(written, rng, make, form):
    real = [make(n, rng) for n in range(300)]
    made = written({"ref": real}, 3000)["ref"]
    assert made.is_unique and not made.isin(real).any() and made.str.fullmatch(form).all()


def test_ids_stay_unique_when_their_form_runs_out(twin_of):
    twin = twin_of({"id": np.arange(1, 101, dtype=np.int8), "seat": [f"A{n:02}" for n in range(100)]})
    assert twin.sample(20, seed=0)["id"].dtype == np.int8
    made = twin.sample(45_000, seed=0)
    assert made["id"].is_unique and made["id"].min() > 100 and made["seat"].is_unique
    assert made["seat"].str.len().min() > 3


def test_names_and_notes_are_made_up_in_their_form(written, rng):
    words = ["late", "parcel", "refund", "moved", "house", "invoice", "happy"]
    real = {
        "first_name": rng.choice(["Anna", "Bert", "Cleo", "Dirk", "Emma", "Finn", "Gus", "Hana"], 300),
        "address": [f"{rng.integers(10, 99)} {rng.choice(words).title()} Road" for _ in range(300)],
        "note": [f"Said {' '.join(rng.choice(words, 5))}." if n % 4 else "no answer" for n in range(300)],
    }
    made = written(real)
    assert (
        made["first_name"].str.fullmatch("[A-Z][a-z]+").all() and not made["first_name"].isin(real["first_name"]).any()
    )
    assert made["address"].str.fullmatch(r"\d\d [A-Z][a-z]+ [A-Z][a-z]+").all()
    notes = made["note"][made["note"] != "no answer"]
    assert 700 < len(notes) < 800 and notes.str.fullmatch(r"[A-Z][a-z]+( [a-z]+){5}\.").all()
    assert not notes.str.contains("|".join(words)).any()


def test_rare_levels_keep_their_share_under_other_names_and_unused_ones_vanish(twin_of, rng):
    levels = [*["flu"] * 150, *["cold"] * 120, *(f"rare {n // 3}" for n in range(30))]
    twin = twin_of({"illness": pd.Categorical(levels, [*sorted(set(levels)), "filtered out"])})
    made = twin.sample(3000, seed=0)["illness"]
    assert (~made.isin(["flu", "cold"])).mean() == pytest.approx(0.1, abs=0.025) and len(made.cat.categories) == 12
    assert b"rare" not in twin.model.to_bytes() and b"filtered" not in twin.model.to_bytes()


def visits(rng, people, name="patient"):
    names = [
        f"{given} {family}"
        for given in ("Al", "Bo", "Cy", "Di", "Ed")
        for family in ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak", "Pine", "Yew"]
    ]
    person = np.arange(40).repeat(5)
    illness = np.array(["lupus", *rng.choice(["flu", "cold"], 39)])
    height = np.append(231.5, rng.normal(170, 8, 39).round(1))
    ids = {
        "names": names,
        "numbers": np.arange(40) + 700,
        "words": [f"w{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(40)],
    }
    return {name: np.array(ids[people])[person], "illness": illness[person], "height": height[person]}


@pytest.mark.parametrize(
    ("people", "name"),
    [("names", "patient"), ("names", "who"), ("numbers", "patient_no"), ("numbers", "p"), ("words", "c1")],
)
def test_the_rows_of_one_person_count_once(twin_of, rng, notices, people, name):
    real = visits(rng, people, name)
    twin = twin_of(real)
    made = twin.sample(2000, seed=0)
    assert f"Column {name!r} is taken for the id" in notices.text and twin.record["holders"] == 40
    assert made[name].is_unique and not made[name].isin(real[name]).any()
    assert "lupus" not in set(made["illness"]) and made["height"].max() < np.unique(real["height"])[-4]


def test_an_id_can_be_named_where_nothing_shows_it(twin_of, rng):
    real = {"team": np.arange(40).repeat(5) * 7, "illness": ["lupus"] * 5 + list(rng.choice(["flu", "cold"], 195))}
    assert "lupus" in set(twin_of(real).sample(2000, seed=0)["illness"])
    assert "lupus" not in set(twin_of(real, kinds={"team": "id"}).sample(2000, seed=0)["illness"])


def test_one_persons_few_rows_among_single_ones_count_once(twin_of, rng):
    real = {
        "customer_id": [0] * 6 + list(range(1, 295)),
        "illness": ["lupus"] * 6 + list(rng.choice(["flu", "cold"], 294)),
    }
    assert "lupus" not in set(twin_of(real).sample(2000, seed=0)["illness"])


def test_a_value_needs_enough_of_each_sort_of_person(twin_of, rng):
    real = visits(rng, "numbers", "patient_id") | {"doctor_id": np.arange(200) % 23}
    assert "lupus" not in set(twin_of(real).sample(2000, seed=0)["illness"])


def test_towns_are_not_people(twin_of, rng):
    town = np.arange(40).repeat(6)
    twin = twin_of({"town": [f"town{n:02}" for n in town], "region": [f"r{n % 5}" for n in town]})
    assert twin.record["kinds"]["town"] == "level" and twin.record["holders"] == 240


def test_repeated_rows_count_once(twin_of, rng):
    rows = pd.DataFrame(
        {
            "illness": ["lupus", *rng.choice(["flu", "cold"], 59)],
            "dose": rng.normal(size=60).round(4),
            "y": ["p", "q"] * 30,
        }
    )
    made = twin_of(pd.concat([rows] * 6)).sample(2000, seed=0)
    assert "lupus" not in set(made["illness"]) and made["dose"].isin(rows["dose"]).mean() < 0.02
    with pytest.raises(ndse.InputError, match=r"10 different rows.*min_count=1"):
        twin_of(pd.concat([rows[:10]] * 6))


def test_rows_that_agree_by_chance_count_each(twin_of, rng):
    real = pd.DataFrame({name: rng.choice(["one", "two"], 400) for name in ("a", "b", "y")})
    assert twin_of(real).record["holders"] > 340


def test_too_few_people_are_refused(twin_of):
    with pytest.raises(ndse.InputError, match=r"only 8 values of 'patient_id'.*kinds="):
        twin_of({"patient_id": np.arange(8).repeat(30)})


def test_public_data_keeps_its_values(twin_of, rng):
    made = twin_of(visits(rng, "names"), min_count=1).sample(2000, seed=0)
    assert "lupus" in set(made["illness"]) and made["height"].max() == 231.5 and "Al Ash" in set(made["patient"])
