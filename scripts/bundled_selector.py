"""Build the bundled selector again, as a change to the stream or to its prior calls for.

    python scripts/bundled_selector.py [--jobs N] [--out FOLDER]      about 20 minutes of CPU

It is trained on streamed datasets alone. The parts of the prior that are fitted to the tables of
``benchmarks/selection.py``, or to their relatives, are left out. `--out` keeps the scores, and resumes.
"""

import argparse
import gzip
import re
from dataclasses import replace
from pathlib import Path

from ndse.cli.progress import overall_progress
from ndse.execution.executor import start_workers
from ndse.learners.holdout import Holdout
from ndse.selection import bundled, storage
from ndse.selection.prior import varied
from ndse.selection.training import TrainingPlan, train
from ndse.store.lineage import Lineage
from ndse.store.listed import ListedFolder
from ndse.streams.mixture import bundled_mixture
from ndse.streams.region import Region
from ndse.streams.sampler import Sampler
from ndse.targets.features import extractor

COUNT, SEED = 2000, 0
BENCHMARKED = re.compile(
    r"abalone|anneal|bank-marketing|breast-?w|^car$|cmc|colic|credit-?g|dermatology|diabetes$|electricity|hypothyroid"
    r"|ilpd|kc1|kr-vs-kp|^dna$|mushroom|digits|phoneme|qsar|segment|soybean|spambase|vehicle|vote|wdbc|wine-quality|yeast"
)


def sampler() -> Sampler:
    prior = bundled_mixture("classification")
    others = tuple(one for one in prior.components if not BENCHMARKED.search(one.name))
    everywhere = Region.of({}, extractor("behaviour"), "classification")
    return Sampler.of(varied(replace(prior, components=others)), everywhere, SEED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("benchmark-out", "bundled_selector"))
    options = parser.parse_args()
    classifiers, stream = bundled.classifiers(), sampler()
    plan = TrainingPlan(classifiers, Holdout(classifiers, "classification", timeout=None), None, COUNT, SEED)
    with (
        start_workers(options.jobs) as workers,
        ListedFolder.open(options.out, "selector", plan.settings(stream.mixture, {}), Lineage(), force=False) as folder,
        overall_progress(quiet=False) as progress,
    ):
        made = train(plan, stream, [], folder, workers, progress, trains_on_real=False)
    bundled.FILE.write_bytes(gzip.compress(storage.selector_bytes(made), mtime=0))


if __name__ == "__main__":
    main()
