"""What `twins.py` sets beside a twin. It runs this file in another environment, which need not have this ndse.

    python benchmarks/twin_rivals.py behaviour|sdv FOLDER

For each table in the folder, it writes the CPU seconds and any synthetic table into a folder of the rival's name.
"""

import logging
import sys
import time
import warnings
from pathlib import Path

import pandas as pd


def behaviour(real: pd.DataFrame) -> None:
    """The `guided` search for the table's `behaviour` vector. Its columns are its own, so only its time counts."""
    import ndse

    ndse.generate(real, features="behaviour", budget=1000)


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
    rival, folder = {"behaviour": behaviour, "sdv": sdv}[sys.argv[1]], Path(sys.argv[2])
    (out := folder / sys.argv[1]).mkdir(exist_ok=True)
    files = [file for file in sorted(folder.glob("*.parquet")) if not (out / f"{file.stem}.seconds").exists()]
    if files:
        # The first call pays for imports and compilation.
        rival(pd.read_parquet(min(files, key=lambda file: file.stat().st_size)))
    for file in files:
        real, started = pd.read_parquet(file), time.process_time()
        made, seconds = rival(real), time.process_time() - started
        if made is not None:
            made.to_parquet(out / file.name)
        (out / f"{file.stem}.seconds").write_text(str(seconds))
