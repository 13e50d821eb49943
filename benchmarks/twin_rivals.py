"""SDV's twins, which `twins.py` sets beside ndse's. It runs this file in an environment that has SDV.

    python benchmarks/twin_rivals.py FOLDER

For each table in the folder, it writes the synthetic table and the CPU seconds into the folder `sdv` there.
"""

import logging
import sys
import time
import warnings
from pathlib import Path

import pandas as pd


def sdv(real: pd.DataFrame) -> pd.DataFrame:
    """SDV's Gaussian copula with its defaults. It is told the columns' kinds, or it would guess IDs and addresses."""
    from sdv.metadata import Metadata
    from sdv.single_table import GaussianCopulaSynthesizer

    words = [name for name in real if real[name].dtype.kind not in "iuf"]
    columns = {name: {"sdtype": "categorical" if name in words else "numerical"} for name in real}
    real = real.astype(dict.fromkeys(words, object))
    synthesizer = GaussianCopulaSynthesizer(Metadata.load_from_dict({"tables": {"table": {"columns": columns}}}))
    synthesizer.fit({"table": real})
    return synthesizer.sample(len(real))["table"]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    folder = Path(sys.argv[1])
    (out := folder / "sdv").mkdir(exist_ok=True)
    files = [file for file in sorted(folder.glob("*.parquet")) if not (out / f"{file.stem}.seconds").exists()]
    if files:
        # The first call pays for imports.
        sdv(pd.read_parquet(min(files, key=lambda file: file.stat().st_size)))
    for file in files:
        real, started = pd.read_parquet(file), time.process_time()
        made, seconds = sdv(real), time.process_time() - started
        made.to_parquet(out / file.name)
        (out / f"{file.stem}.seconds").write_text(str(seconds))
