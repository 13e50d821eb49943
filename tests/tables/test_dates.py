import re

import numpy as np
import pandas as pd
import pytest

import ndse


@pytest.fixture
def moments(rng):
    return pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 900 * 86_400, 200), "s")


@pytest.mark.parametrize(
    "format",
    [
        *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%a, %d %b %Y", "%Y%m%d"),
        *("%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%Y-%m-%d %H:%M:%S +0200", "%H:%M:%S"),
    ],
)
def test_dates_are_fresh_and_valid_in_their_own_spelling(written, moments, format):
    real = pd.Series(moments.strftime(format))
    made = written({"when": real})["when"]
    times, real_times = (pd.to_datetime(one, format=format) for one in (made, real))
    assert times.dt.strftime(format).equals(made) and made.isin(real).mean() < 0.4
    assert real_times.min() < times.min() < times.max() < real_times.max()
    assert abs(times.mean() - real_times.mean()) < real_times.std() / 5


@pytest.mark.parametrize("format", ["%Y%m", "%Y-%m", "%b %Y", "%d/%m/%Y"])
def test_months_stay_months(written, rng, format):
    months = pd.Series(rng.choice(pd.date_range("2005-01", "2020-12", freq="MS"), 200))
    made = written({"month": months.dt.strftime(format)})["month"]
    times = pd.to_datetime(made, format=format)
    assert times.dt.strftime(format).equals(made) and (times.dt.day == 1).all() and times.dt.month.nunique() == 12


def test_padding_capitals_and_fractions_are_kept(written, moments, rng):
    made = written(
        {
            "short": [f"{one.month}/{one.day}/{one.year}" for one in moments],
            "loud": moments.strftime("%d-%b-%y").str.upper()[::-1],
            "fine": [
                f"{one:%Y-%m-%d %H:%M:%S}.{rng.integers(1000):03}" for one in rng.permutation(moments.to_pydatetime())
            ],
        }
    )
    assert made["short"].str.fullmatch(r"[1-9]\d?/[1-9]\d?/\d{4}").all()
    assert made["loud"].str.fullmatch(r"\d\d-[A-Z]{3}-\d\d").all()
    assert made["fine"].str.fullmatch(r".{19}\.\d{3}").all() and made["fine"].str[-3:].nunique() > 300


def test_offsets_follow_the_season(written, moments):
    real = moments.tz_localize("UTC").tz_convert("Europe/Berlin").map(pd.Timestamp.isoformat)
    made = written({"when": real})["when"]
    offsets = made.str[-6:].groupby(made.str[5:7]).unique().map(list)
    assert offsets["01"] == ["+01:00"] and offsets["07"] == ["+02:00"]


def test_a_date_for_never_blends_with_no_other(written, moments, rng):
    made = written({"end": np.where(rng.random(200) < 0.3, "9999-12-31", moments.strftime("%Y-%m-%d"))})["end"]
    assert set(made[made > "2024"]) == {"9999-12-31"} and 0.2 < (made > "2024").mean() < 0.45


def test_weekdays_and_office_hours_are_kept(written, rng):
    days = pd.Series(rng.choice(pd.bdate_range("2020-01-01", "2022-12-31"), 400))
    real = days + pd.to_timedelta(rng.integers(9 * 3600, 17 * 3600, 400), "s")
    made = pd.to_datetime(written({"when": real})["when"])
    assert made.dt.day_of_week.max() == 4 and made.dt.hour.between(9, 16).all()


@pytest.mark.parametrize(
    ("spell", "form"),
    [
        (lambda seconds: f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}", r"\d+:[0-5]\d:[0-5]\d"),
        (lambda seconds: str(pd.Timedelta(seconds=seconds)), r"[01] days \d\d:\d\d:\d\d"),
        (lambda seconds: f"{seconds // 3600}h {seconds // 60 % 60}m", r"\d+h [1-5]?\dm"),
        (lambda seconds: f"PT{seconds // 3600}H{seconds // 60 % 60}M", r"PT(\d+H)?(\d+M)?"),
    ],
)
def test_durations_are_quantities(written, rng, spell, form):
    real = [spell(int(seconds)) for seconds in rng.integers(60, 40 * 3600, 200)]
    made = written({"took": real})["took"]
    assert made.str.fullmatch(form).all() and made.isin(real).mean() < 0.3


def test_an_unclear_order_and_stray_words_are_named(written, rng, notices):
    dates = [f"{day:02}/{month:02}/2020" for day, month in rng.integers(1, 13, (100, 2))]
    written({"when": [*dates, "unknown"]})
    assert re.search("'when'.*day or its month first", notices.text) and "'unknown' is taken for a gap" in notices.text


def test_ranges_and_large_counts_are_no_dates(twin_of, rng):
    twin = twin_of({"band": rng.choice(["10-19", "20-29", "5-9"], 200), "income": rng.integers(195_000, 205_000, 200)})
    assert (twin.record["kinds"]["band"], twin.record["kinds"]["income"]) == ("level", "number")


def test_words_cannot_be_made_dates(twin_of, rng):
    with pytest.raises(ndse.InputError, match="YYYY-MM-DD"):
        twin_of({"ward": rng.choice(["north", "south"], 50)}, kinds={"ward": "date"})
