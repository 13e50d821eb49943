"""What is bundled about the reference datasets: their families, and the presets' scores."""

from functools import cache
from pathlib import Path

import pandas as pd

from ndse.core.dataset import Task


def reference_file(task: Task) -> Path:
    return Path(__file__).with_name("reference_data") / f"{task}.csv"


@cache
def reference_table(task: Task = "classification") -> pd.DataFrame:
    """By key, each one's ``family``, and as ``algo_NAME`` each preset's score as a study would measure it."""
    return pd.read_csv(reference_file(task), dtype={"key": str}, index_col="key")
