import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ndse
from ndse.io.writers import serialise


@pytest.fixture
def typed(rng):
    moments = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 900 * 86_400, 200), "s")
    gaps = rng.random(200) < 0.2
    return pd.DataFrame(
        {
            "small": rng.integers(-100, 100, 200).astype(np.int8),
            "gappy": pd.Series(rng.integers(0, 900, 200), dtype="UInt16").mask(gaps),
            "long": 2**62 + rng.integers(0, 5000, 200),
            "single": rng.normal(size=200).round(2).astype(np.float32),
            "whole": rng.integers(0, 90, 200).astype(float),
            "money": [Decimal(int(cents)).scaleb(-2) for cents in rng.integers(100, 90_000, 200)],
            "flag": rng.random(200) < 0.5,
            "maybe": pd.Series(rng.random(200) < 0.5, dtype="boolean").mask(rng.random(200) < 0.1),
            "size": pd.Categorical(rng.choice(["S", "M", "L"], 200), ["S", "M", "L"], ordered=True),
            "word": rng.choice(["u", "v"], 200),
            "day": rng.permutation(moments.date),
            "clock": rng.permutation(moments.time),
            "moment": moments,
            "zoned": pd.DatetimeIndex(rng.permutation(moments)).tz_localize("UTC").tz_convert("Asia/Tokyo"),
            "midnight": pd.DatetimeIndex(rng.permutation(moments)).normalize().tz_localize("Europe/Berlin"),
            "wait": pd.to_timedelta(rng.integers(0, 9000, 200), "s"),
            "y": rng.integers(2, 4, 200).astype(np.int16),
        }
    )


def test_a_frame_keeps_its_types_and_ranges(twin_of, typed, rng):
    real = typed.assign(
        grade=pd.Categorical(rng.choice([10, 20, 30], 200)),
        month=typed["moment"].sample(frac=1, random_state=0).dt.to_period("M").array,
    )
    made = twin_of(real, label="y").sample(500, seed=0)[list(real)]
    assert made.dtypes.to_dict() == real.dtypes.to_dict()
    assert all(type(made[name][0]) is type(real[name][0]) for name in ("money", "day", "clock"))
    for name in ("small", "gappy", "long", "single", "money", "day", "clock", "moment", "zoned", "wait", "month"):
        assert real[name].min() <= made[name].min() < made[name].max() <= real[name].max(), name
    assert (made["long"] % 2).nunique() == 2 and (made["midnight"].dt.hour == 0).all()
    assert {number.as_tuple().exponent for number in made["money"]} == {-2}


def test_a_parquet_file_keeps_its_types(twin_of, typed, tmp_path):
    table = pa.Table.from_pandas(typed, preserve_index=False).replace_schema_metadata()
    pq.write_table(table, tmp_path / "real.parquet")
    twin = twin_of(tmp_path / "real.parquet")
    made, real = (
        pq.read_schema(io.BytesIO(serialise(twin.dataset, "parquet"))),
        pq.read_schema(tmp_path / "real.parquet"),
    )
    assert {name: made.field(name).type for name in real.names if name != "size"} == {
        name: real.field(name).type for name in real.names if name != "size"
    }
    assert made.field("size").type.ordered


@pytest.mark.parametrize("format", ["csv", "arff", "parquet"])
def test_each_format_reads_back_as_what_was_scored(twin_of, typed, reads_back, format):
    reads_back(twin_of(typed.assign(ticket=[f"T-{n}" for n in range(200)]), label="y"), format)


def test_numbers_keep_their_steps(written, rng):
    made = written(
        {
            "salary": rng.integers(40, 300, 300) * 500,
            "weight": rng.integers(160, 400, 300) / 4,
            "price": (rng.integers(1, 200, 300) + 0.99).round(2),
        }
    ).drop(columns="y")
    numbers = made.astype(float)
    assert (numbers["salary"] % 500 == 0).all() and (numbers["weight"] % 0.25 == 0).all()
    assert made["price"].str.endswith(".99").all() and numbers.nunique().min() > 100


@pytest.mark.parametrize("holders", [2, 5, 60])
def test_no_number_blends_with_a_placeholder(written, rng, holders):
    temperature = np.concatenate([[-9999] * holders, rng.normal(15, 4, 300).round(1)])
    days = np.concatenate([rng.integers(1, 120, 300), [999] * holders])
    made = written({"temperature": temperature, "days": days}, 4000)[["temperature", "days"]].astype(float)
    assert set(made["temperature"][made["temperature"] < 0]) == ({-9999} if holders >= 5 else set())
    assert set(made["days"][made["days"] >= 120]) == ({999} if holders >= 5 else set())


def test_a_csv_twin_spells_codes_units_and_gaps_as_its_source(written, rng):
    gaps = rng.random(300) < 0.2
    made = written(
        {
            "zip": [f"{code:05}" for code in rng.choice(rng.integers(500, 9000, 50), 300)],
            "code": rng.choice([str(10**18 + 7 * n + 1) for n in range(6)], 300),
            "price": [f"${cents / 100:.2f}" for cents in rng.integers(100, 9000, 300)],
            "share": np.where(gaps, "NA", [f"{n} %" for n in rng.integers(0, 100, 300)]),
            "ward": np.where(gaps[::-1], "?", rng.choice(["north", "south"], 300)),
        }
    )
    assert made["zip"].str.fullmatch(r"0\d{4}").all() and set(made["code"]) == {
        str(10**18 + 7 * n + 1) for n in range(6)
    }
    assert made["price"].str.fullmatch(r"\$\d+\.\d\d").all() and made["share"].str.fullmatch(r"\d+ %|NA").all()
    assert set(made["ward"]) == {"north", "south", "?"} and 0.1 < (made["share"] == "NA").mean() < 0.3


def test_kinds_are_told_and_can_be_overruled(twin_of, rng, notices):
    columns = {"Area": rng.choice([10, 20, 35, 70], 200), "padded": [f"{n:03}" for n in rng.integers(0, 9, 200)]}
    assert twin_of(columns).record["kinds"] == {
        "Area": "number",
        "padded": "code",
        "x": "number",
        "y": "level",
    }
    assert "number 'Area', 'x'; code 'padded'" in notices.text
    twin = twin_of(columns, kinds={"area": "level", "padded": "number"})
    assert (twin.record["kinds"]["Area"], twin.record["kinds"]["padded"]) == ("level", "number")


@pytest.mark.parametrize(
    ("kinds", "message"),
    [
        ({"wrad": "level"}, "nearest are 'ward'"),
        ({"ward": "colour"}, "choices"),
        ({"ward": "number"}, "'north'"),
        (["ward"], "map"),
        ({"y": "id"}, "label"),
    ],
)
def test_a_kind_that_cannot_be_is_refused(twin_of, rng, kinds, message):
    with pytest.raises(ndse.InputError, match=message):
        twin_of({"ward": rng.choice(["north", "south"], 50)}, kinds=kinds)


def test_a_rare_class_and_an_empty_column_keep_their_types(twin_of, rng):
    real = pd.DataFrame({"x": rng.normal(size=60), "empty": [None] * 60, "y": [9.0, 9.0, *rng.choice([0.0, 1.0], 58)]})
    made = twin_of(real).to_frame()
    assert made.dtypes.equals(real.dtypes) and made["y"].nunique() == 3 and 9 not in set(made["y"])


def test_a_table_of_nothing_but_ids_is_refused(twin_of):
    with pytest.raises(ndse.InputError, match="once ids"):
        twin_of(pd.DataFrame({"id": range(60), "y": ["p", "q"] * 30}))


@pytest.mark.parametrize(
    "classes",
    [
        pd.array([0.0, 1.0], "float64"),
        pd.array([-0.5, 2.0], "float32"),
        pd.array([-1, 1], "Int8"),
        np.array([False, True]),
        pd.Categorical([3, 1], [3, 1], ordered=True),
        pd.Categorical([True, False]),
        pd.Categorical([1.0, 2.5]),
        np.array(["01", "2"], object),
        np.array([Decimal("1.0"), Decimal("2.5")]),
    ],
    ids=lambda classes: str(classes.dtype),
)
def test_a_label_keeps_its_type_and_its_classes(twin_of, reads_back, rng, tmp_path, classes):
    real = pd.DataFrame({"x": rng.normal(size=60), "y": classes.take(np.arange(60) % 2)})
    twin = twin_of(real)
    assert twin.to_frame().dtypes.equals(real.dtypes) and set(twin.to_frame()["y"]) == set(real["y"])
    real.to_csv(tmp_path / "real.csv", index=False)
    for made in (twin, twin_of(tmp_path / "real.csv")):
        for format in ("csv", "arff", "parquet"):
            reads_back(made, format)
