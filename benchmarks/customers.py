"""A made-up customer table with what such tables have: ids, names, notes, dates, codes, rules and an outlier."""

import numpy as np
import pandas as pd

MADE_UP_COLUMNS = ("customer_id", "name", "email", "note")
DATE_COLUMNS = ("born", "signup", "last_order")

_GIVEN = "Anna Ben Carla David Elif Farid Greta Hugo Ines Jonas Kira Liam Mona Nils Olga Pavel Rosa Sven Tara Umar"
_STEMS, _ENDINGS = "Ander Berg Dahl Fors Gren Holm Isak Lind Nord Sand", "son strom quist man gaard lund by dal"
_WORDS = "called about late parcel wants refund moved house asked for invoice copy happy with service"


def customers(rows: int, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    given, stem, ending = (pd.Series(rng.choice(words.split(), rows)) for words in (_GIVEN, _STEMS, _ENDINGS))
    numbers, age = pd.Series(np.arange(1, rows + 1)).astype(str), rng.integers(18, 85, rows)
    signup = pd.Timestamp("2019-01-01") + pd.to_timedelta(rng.integers(0, 1500, rows), "D")
    wait = rng.exponential(120, rows).round() * 86_400 + rng.integers(8 * 3600, 19 * 3600, rows)
    quantity, price = rng.integers(1, 9, rows), rng.choice([4.99, 9.99, 14.5, 29, 59.9], rows)
    diagnosis = rng.choice(["no illness", "asthma", "diabetes"], rows, p=[0.7, 0.2, 0.1]).astype(object)
    salary = (rng.lognormal(10.7, 0.4, rows) / 500).round() * 500
    diagnosis[0], salary[1] = "Huntington's disease", 9_876_500
    notes = (" ".join(rng.choice(_WORDS.split(), rng.integers(4, 9))).capitalize() + "." for _ in range(rows))
    risk = age / 30 + (diagnosis == "asthma") - quantity / 4 + rng.normal(0, 0.7, rows)
    return pd.DataFrame(
        {
            "customer_id": "C" + numbers.str.zfill(5),
            "name": given + " " + stem + ending,
            "email": (given + "." + stem + numbers + "@mail.example").str.lower(),
            "postcode": pd.Series(rng.choice(rng.integers(501, 20_000, 60), rows)).astype(str).str.zfill(5),
            "born": (
                pd.Timestamp("2024-01-01") - pd.to_timedelta(age * 365 + rng.integers(0, 365, rows), "D")
            ).strftime("%d/%m/%Y"),
            "signup": signup.strftime("%Y-%m-%d"),
            "last_order": (signup + pd.to_timedelta(wait, "s")).strftime("%Y-%m-%d %H:%M:%S"),
            "quantity": quantity,
            "price": price,
            "total": (quantity * price).round(2),
            "salary": salary.astype(int),
            "diagnosis": diagnosis,
            "note": pd.Series(notes).where(rng.random(rows) < 0.6),
            "churn": np.where(risk > 1, "yes", "no"),
        }
    )
