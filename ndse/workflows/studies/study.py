"""`study`: classifiers on a suite and on real datasets, and whether the suite helps to predict their scores."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ndse.core.errors import InputError, NdseError
from ndse.workflows.output import versions
from ndse.workflows.shaping import require_whole
from ndse.workflows.studies.comparison import Tested, is_complete, run_split, summarise
from ndse.workflows.studies.leaks import Split, Synthetic, assign_families, make_splits
from ndse.workflows.studies.portfolio import portfolio_of
from ndse.workflows.studies.real import Real, RealData, target_name
from ndse.workflows.studies.results import Study, write_study
from ndse.workflows.studies.scoring import Scorer, real_folds
from ndse.workflows.studies.synthetic import refill, request_of, score_suite
from ndse.workflows.suites.folder import locked
from ndse.workflows.suites.manifest import FORMAT, MANIFEST, STUDY, Record
from ndse.workflows.suites.members import digest
from ndse.workflows.suites.reading import Suite, load_suite
from ndse.workflows.suites.request import Progress
from ndse.workflows.suites.workers import Workers, start_workers

_log = logging.getLogger(__name__)

LEAST_FAMILIES = 10
_LEAST_TRAINING = 5
# A classifier that fails on more of the real datasets is left out of the meta-model, rather than they.
_MOST_FAILED = 0.2


def study(
    folder: str | PathLike[str],
    *,
    classifiers: Any = None,
    real: Any = None,
    label: str | None = None,
    drop: Sequence[str] = (),
    train: int | Sequence[int] = (),
    splits: int = 5,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Study:
    """Score classifiers on a suite and on real datasets, and test whether the suite helps to predict the scores.

    It adds to the suite's ``metadata.csv`` and report. Scores are cached, so the same call again resumes.

    Parameters
    ----------
    folder : path
        Written by `suite` or `fill`.
    classifiers : str, list or dict, optional
        Names such as ``"forest"``, import paths such as ``"mine:model"``, or estimators. A dict names them.
    real : str, path or list, optional
        More real datasets than the suite was made from, in any form that `suite` takes.
    label, drop
        As for `load`, for the datasets of `real`.
    train : int or sequence of int, optional
        How many real datasets the meta-model trains on. By default all that are not held out.
    splits : int
        Into how many parts the real datasets are split, each to be held out once. 0 trains no meta-model.
    seed : int
        Decides the splits.
    jobs, scheduler, progress
        As for `suite`.

    Returns
    -------
    Study
        It has the tables ``scores``, ``twins``, ``summary`` and ``predictions``, and the ``record``.

    Examples
    --------
    >>> import ndse
    >>> from sklearn.svm import SVC
    >>> twins = ndse.suite("iris", budget=20, out=getfixture("tmp_path"))
    >>> found = ndse.study(twins.path, classifiers={"bayes": "nb", "mine": SVC(C=10)})
    >>> found.twins[["target", "classifier", "real"]].round(1)
      target classifier  real
    0   iris      bayes   1.0
    1   iris       mine   1.0
    """
    sizes = [train] if not isinstance(train, Sequence) else list(train)
    for size in sizes:
        require_whole("train", size, minimum=_LEAST_TRAINING)
    require_whole("splits", splits, minimum=0)
    require_whole("seed", seed, minimum=0)
    if splits == 1:
        raise InputError("One split leaves nothing to train on. Give --splits 2 or more, or 0 for no meta-model.")
    if real is None and (label is not None or drop):
        raise InputError("--label and --drop are for the datasets of --real. Give those, or leave them out.")
    path = Path(folder.path if isinstance(folder, Suite) else folder)
    if not (path / MANIFEST).exists():
        raise InputError(f"{path} has no {MANIFEST}. Give a folder that `ndse suite` or `ndse fill` wrote.")
    portfolio = portfolio_of(classifiers)
    with locked(path, instead="study a copy"), start_workers(jobs, scheduler) as workers:
        suite = load_suite(path)
        if not len(suite):
            raise InputError(f"The suite in {path} has no datasets. Make it again.")
        features = _common_features(suite)
        data = RealData(suite, features)
        if real is not None:
            data.add(real, label=label, drop=[drop] if isinstance(drop, str) else drop)
        data.score_from_bundle(portfolio)
        data.note_missing_rows()
        scorer = Scorer(portfolio, path / STUDY / "cache", workers)
        return _Run(suite, features, data, scorer, workers, progress).finish(sizes, splits, seed)


def _common_features(suite: Suite) -> list[str]:
    vectors = [entry["achieved"] for entry in suite.manifest["datasets"]]
    return [name for name in vectors[0] if all(vector.get(name) is not None for vector in vectors)]


class _Run:
    def __init__(
        self,
        suite: Suite,
        features: list[str],
        data: RealData,
        scorer: Scorer,
        workers: Workers,
        progress: Progress | None,
    ) -> None:
        self._suite, self._features, self._data, self._scorer, self._workers = suite, features, data, scorer, workers
        self._settings, self._is_fill = suite.manifest["settings"], suite.manifest["command"] == "fill"
        self._classifiers = [one.name for one in scorer.portfolio]
        self._progress, self._done, self._total = progress or (lambda done, total: None), 0, 0
        entries = suite.manifest["datasets"]
        origins = {digest(origin): origin for entry in entries for origin in entry["parents"]}
        self._parents = {key: data.parent(origin) for key, origin in origins.items()}
        if unknown := [origins[key]["name"] for key, parent in self._parents.items() if parent is None]:
            _log.warning("Searches started from %s, which may be any dataset. Give it with --real.", unknown[0])
        self._known = list(dict.fromkeys([*data.members, *filter(None, self._parents.values())]))
        self._fills: dict[Split, str] = {}
        self._links = assign_families(self._known)
        self._made = [
            Synthetic(
                entry["name"],
                entry["achieved"],
                list(data.own.values()) if self._is_fill else [data.own[target_name(entry, suite.manifest)]],
                [self._parents[digest(origin)] for origin in entry["parents"]],
            )
            for entry in entries
        ]

    def finish(self, sizes: list[int], count: int, seed: int) -> Study:
        settings = {"train": sizes, "splits": count, "seed": seed}
        tables = [(real.data, real.scores) for real in self._data.members if real.data is not None]
        self._expect(len(self._made) + len(tables))
        score_suite(self._suite, self._made, self._known, self._scorer, self._advance)
        self._scorer.score(((data, real_folds(data), scores) for data, scores in tables), self._advance)
        self._warn_of_failures()

        compared = self._reliable_classifiers()
        usable = [real for real in self._data.members if compared and is_complete(real, self._features, compared)]
        if reason := self._obstacle(usable, count):
            return self._write(settings, [], [], reason)
        splits = list(make_splits(usable, count, sizes, seed, self._reserved(usable)))
        if sizes and splits[-1].size is None:
            _log.warning("There are not %d real datasets to train on in every split, so all are used.", max(sizes))
        try:
            offers = self._offers(splits, settings)
        except InputError as error:
            return self._write(settings, [], [], f"The fill cannot be made again without held-out datasets. {error}")
        outcomes = [run_split(one, offers.get(one, self._made), self._features, compared) for one in splits]
        return self._write(settings, compared, outcomes, None)

    def _expect(self, more: int) -> None:
        self._total += more
        self._progress(self._done, self._total)

    def _advance(self, cached: bool) -> None:
        """What an earlier run did is taken off the total, so that it does not distort the time left."""
        self._done += not cached
        self._expect(-cached)

    def _warn_of_failures(self) -> None:
        datasets: list[Real | Synthetic] = [*self._made, *self._data.members]
        for name in self._classifiers:
            if failed := [one for one in datasets if name in one.scores.failures]:
                others = f" and {len(failed) - 1} more" if len(failed) > 1 else ""
                _log.warning("%s failed on %s%s. %s", name, failed[0].name, others, failed[0].scores.failures[name])

    def _reliable_classifiers(self) -> list[str]:
        scored = [real.scores.failures for real in self._data.members if real.data is not None or real.scores.auroc]
        return [name for name in self._classifiers if sum(name in one for one in scored) <= _MOST_FAILED * len(scored)]

    def _obstacle(self, usable: Sequence[Real], count: int) -> str | None:
        families = len({real.family for real in usable})
        if not count:
            return "No meta-model was asked for."
        if not self._features:
            return "The suite's datasets have no feature in common for a meta-model to learn from."
        if families < LEAST_FAMILIES:
            corpus = ", such as --real corpus" if all(one.recipe for one in self._scorer.portfolio) else ""
            return (
                f"A meta-model needs {LEAST_FAMILIES} unrelated real datasets with every score, and this study has "
                f"{families}. Name more with --real{corpus}."
            )
        return None

    def _reserved(self, usable: Sequence[Real]) -> set[str]:
        """Holding out a dataset from which the searches started would bar all that they made."""
        parents = {parent.family for parent in self._parents.values() if parent is not None}
        return parents if len({real.family for real in usable} - parents) >= LEAST_FAMILIES else set()

    def _offers(self, splits: Sequence[Split], settings: Record) -> dict[Split, list[Synthetic]]:
        """A fill looked for gaps among its whole collection. Splits that do not train on all of it get their own."""
        due = [split for split in splits if self._is_fill and split.objection(Synthetic("", {}, self._made[0].sources))]
        if not due:
            return {}
        request = request_of(self._settings)
        if not (self._suite.path / STUDY / "scores.csv").exists():
            self._write(settings, [], [], "The study is unfinished. Run it again to finish it.")
        _log.info(
            "The fill has seen the datasets that are held out, so it is made again from each of %d training sets. "
            "Fewer --splits take less time.",
            len(due),
        )
        expected, offers = len(self._made), {}
        self._expect(2 * expected * len(due))
        for split in due:
            parents = [one for one in self._parents.values() if one is not None and one.family not in split.held_out]
            before, calls = self._done, []

            def searched(done: int, total: int, before: int = before, calls: list[int] = calls) -> None:
                calls.append(done)
                self._done = before + min(done - calls[0], expected)
                self._expect(0)

            folder = self._suite.path / STUDY / "fills"
            suite = refill(request, self._settings, split, parents, folder, self._workers, searched)
            self._expect(self._done - before + len(suite) - 2 * expected)
            entries = suite.manifest["datasets"]
            offers[split] = [Synthetic(one["name"], one["achieved"], split.training, parents) for one in entries]
            score_suite(suite, offers[split], self._known, self._scorer, self._advance)
            self._fills[split] = suite.path.relative_to(self._suite.path).as_posix()
        return offers

    def _write(self, settings: Record, compared: list[str], outcomes: Sequence[Tested], reason: str | None) -> Study:
        real = [one for one in self._data.members if one.scores.auroc or one.scores.failures]
        datasets: list[Real | Synthetic] = [*real, *self._made]
        if not any(one.scores.auroc for one in self._made):
            name, why = next(iter(self._made[0].scores.failures.items()))
            raise NdseError(f"Every classifier failed on every dataset, as {name} on {self._made[0].name}. {why}")
        record = {
            "format": FORMAT,
            "settings": settings,
            "versions": versions(),
            "suite": {entry["name"]: entry["sha256"] for entry in self._suite.manifest["datasets"]},
            "classifiers": {one.name: " ".join(repr(one.estimator).split()) for one in self._scorer.portfolio},
            "features": self._features,
            "datasets": [self._entry(one) for one in datasets],
            "unscored": len(self._data.members) - len(real),
            "skipped": self._data.skipped,
            "links": self._links,
            "compared": compared,
            "no_meta_model": reason,
            "splits": [
                {
                    "split": one.split.number,
                    "training": [real.name for real in one.split.training],
                    "tested": [real.name for real in one.split.tested],
                    "fill": self._fills.get(one.split),
                    "synthetic": [made.name for made in one.synthetic],
                    "kept_out": one.kept_out,
                }
                for one in outcomes
            ],
            "summary": summarise(outcomes),
        }
        vectors = [[one.values[name] for name in self._features] for one in datasets]
        return write_study(self._suite, record, vectors, outcomes)

    def _entry(self, one: Real | Synthetic) -> Record:
        auroc = {name: one.scores.auroc[name] for name in self._classifiers if name in one.scores.auroc}
        failures = {name: one.scores.failures[name] for name in self._classifiers if name in one.scores.failures}
        target = one.sources[0] if isinstance(one, Synthetic) and not self._is_fill else None
        best = [name for name, score in auroc.items() if score >= max(auroc.values()) - 1e-9]
        is_contest = len(auroc) + len(failures) == len(self._classifiers) and best
        return {
            "name": one.name,
            "kind": "real" if isinstance(one, Real) else "synthetic",
            "family": one.family if isinstance(one, Real) else target and target.family,
            "target": target and target.name,
            "best": (best[0] if len(best) == 1 else "a tie") if is_contest else None,
            "auroc": auroc,
            "failures": failures,
        }
