"""What is bundled about the 298 reference datasets for studies: their families, and ndse's classifiers' scores."""

from functools import cache
from pathlib import Path

import pandas as pd

FILE = Path(__file__).with_name("reference.csv")


@cache
def reference_table() -> pd.DataFrame:
    """By key, each one's ``family``, and as ``algo_NAME`` each preset's AUROC as a study would measure it."""
    return pd.read_csv(FILE, dtype={"key": str}, index_col="key")
