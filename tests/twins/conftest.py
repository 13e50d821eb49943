import numpy as np
import pandas as pd
import pytest

import ndse


@pytest.fixture(scope="session")
def patients():
    """Every kind of column, gaps that another column explains, and three unequal classes."""
    rng = np.random.default_rng(0)
    age, ward = rng.integers(20, 80, 300), rng.choice(["north", "south", "day care"], 300)
    dose = (np.exp(rng.normal(age / 40, 0.3))).round(2)
    risk = age / 15 + 1.5 * (ward == "north") + rng.normal(0, 0.7, 300)
    return pd.DataFrame(
        {
            "age": age,
            "ward": pd.Categorical(ward),
            "dose": np.where(ward == "day care", np.nan, dose),
            "smoker": pd.Categorical(rng.choice(["yes", "no", None], 300, p=[0.3, 0.6, 0.1])),
            "weight": rng.normal(75, 12, 300).round(1),
            "outcome": pd.qcut(risk, [0, 0.5, 0.85, 1], ["well", "ill", "grave"]).astype(str),
        }
    ).astype({"outcome": "category"})


@pytest.fixture(scope="session")
def twin(patients):
    return ndse.twin(patients, budget=40)


@pytest.fixture(scope="session")
def folder(twin, tmp_path_factory):
    return twin.save(tmp_path_factory.mktemp("twin"))
