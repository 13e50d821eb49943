"""What the tools of Instance Space Analysis need beside `metadata.csv`."""

from pathlib import Path

from ndse.generation.output import json_bytes

OPTIONS = "options.json"

# Without MaxPerf they take scores for costs. A learner is good where it is within 5% of the best.
_PERFORMANCE = {"MaxPerf": True, "AbsPerf": False, "epsilon": 0.05}
# MATLAB's buildIS.m has no defaults. These are the values that its authors suggest.
_STAGES = {
    "auto": {"preproc": True},
    "bound": {"flag": True},
    "norm": {"flag": True},
    "sifted": {"flag": True, "rho": 0.1, "K": 10, "NTREES": 50, "MaxIter": 1000, "Replicates": 100},
    "pilot": {"analytic": False, "ntries": 5},
    "cloister": {"pval": 0.05, "cthres": 0.7},
    "pythia": {"cvfolds": 5, "ispolykrnl": False, "useweights": False, "uselibsvm": False},
    "trace": {"usesim": True, "PI": 0.55},
    "outputs": {"csv": True, "web": False, "png": True},
}


def options_file() -> bytes:
    return json_bytes({"perf": {**_PERFORMANCE, "betaThreshold": 0.55}, **_STAGES})


def needs_options(folder: Path) -> bool:
    """Whether a folder has none, or the incomplete ones of ndse 0.2. Users edit them, so any others stay."""
    file = folder / OPTIONS
    return not file.exists() or (file.is_file() and file.read_bytes() == json_bytes({"perf": _PERFORMANCE}))


def performance(score: float | None) -> float | None:
    """A score as `metadata.csv` has it. The tools divide by the best, so below 0 the worst would count as good."""
    return None if score is None else max(score, 0.0)
