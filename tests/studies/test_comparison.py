from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from ndse.studies import comparison


def summary(families, errors, gains):
    split = SimpleNamespace(size=None, training=[], tested=[SimpleNamespace(family=str(one)) for one in families])
    predicted = {"single best": errors, "real": errors, "real + synthetic": errors * (1 - gains)}
    predicted = {model: values[:, None] for model, values in predicted.items()}
    return comparison.summarise([comparison.SplitResult(split, [], Counter(), np.zeros((len(errors), 1)), predicted)])[
        2
    ]


def test_intervals_are_paired_and_resample_families():
    rng = np.random.default_rng(0)
    errors, gains = rng.uniform(0, 0.2, 30), rng.normal(0.05, 0.01, 30)
    row = summary(range(30), errors, gains)
    assert row["error_high"] - row["error_low"] == pytest.approx(3.92 * 0.95 * errors.std() / 30**0.5, rel=0.1)
    assert -0.06 < row["error_change_low"] < row["error_change"] < row["error_change_high"] < -0.04

    copies = np.r_[np.zeros(100, int), np.arange(30)]
    assert summary(copies, errors[copies], gains[copies]) == pytest.approx(row | {"tested": 130})
