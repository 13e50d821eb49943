"""The steps of one study: scoring, splitting, and finding what each split may train on."""

import logging
from collections.abc import Sequence

from ndse.core.errors import NdseError
from ndse.execution.executor import Progress, Workers
from ndse.learners.folds import assign_folds
from ndse.learners.portfolio import Learner
from ndse.learners.tasks import LEARNING
from ndse.learners.training import indicator_counts
from ndse.store.digests import digest
from ndse.store.layout import STUDY
from ndse.store.reading import Suite
from ndse.studies.comparison import MOST_TRAINED, is_complete
from ndse.studies.controls import GENERATORS
from ndse.studies.leaks import MetaSplit, Synthetic, assign_families, make_splits
from ndse.studies.progress import ProgressCounter
from ndse.studies.real import Real, RealData
from ndse.studies.scoring import Scorer
from ndse.studies.synthetic import remake, score_suite, scored_controls

_log = logging.getLogger(__name__)

_LEAST_FAMILIES = 10
# A learner that fails on more of the real datasets is left out of the meta-model, rather than they.
_MOST_FAILED = 0.2


class Run:
    """A study of a locked suite.

    Attributes
    ----------
    made : list of Synthetic
        The suite's datasets.
    one_hot : bool
        Whether learners see nominal columns as indicators.
    links : list of dict
        What joins the real datasets into families.
    compared, usable
        After `score`, the meta-model's learners, and the real datasets that have a score for each.
    fills : dict
        After `candidates`, the folder of each split's own fill.
    """

    def __init__(
        self, suite: Suite, data: RealData, portfolio: Sequence[Learner], workers: Workers, progress: Progress | None
    ) -> None:
        data.finish(portfolio)
        self.suite, self.data, self.portfolio, self.features = suite, data, portfolio, data.features
        self.learning, self.lineage = LEARNING[data.task], data.lineage
        self._workers, self.steps, self._planned = workers, ProgressCounter(progress), 0
        # Real and synthetic tables must be seen alike. Bundled scores are of codes, which numeric twins imitate too.
        has_bundled_scores = any(real.scores.values for real in data.members)
        self.one_hot = not has_bundled_scores and any(indicator_counts(one.dataset).any() for one in suite)
        self._scorer = Scorer(portfolio, suite.path / STUDY / "cache", workers, one_hot=self.one_hot)

        entries = suite.manifest["datasets"]
        origins = {digest(origin): origin for entry in entries for origin in data.starts(entry)}
        parents = {key: data.parent(origin) for key, origin in origins.items()}
        if unknown := [origins[key]["name"] for key, parent in parents.items() if parent is None]:
            _log.warning("Searches started from %s, which may be any dataset. Give it with `real=`.", unknown[0])
        self._parents = [parent for parent in parents.values() if parent is not None]
        self._known = list(dict.fromkeys([*data.members, *self._parents]))
        self.links = assign_families(self._known)
        self.made = [
            Synthetic.of(entry, data.sources(entry), [parents[digest(origin)] for origin in data.starts(entry)])
            for entry in entries
        ]
        self._control_count = min(len(self.made), MOST_TRAINED) if self.lineage.independent and data.extract else 0
        self.compared: list[str] = []
        self.usable: list[Real] = []
        self.fills: dict[MetaSplit, str] = {}

    def score(self, training_sets: int = 0) -> None:
        """Score the suite and the real datasets. The progress already allows for the `training_sets` to come."""
        tables = [(real.data, real.scores) for real in self.data.members if real.data is not None]
        self.steps.expect(len(self.made) + len(tables) + (self._control_count if training_sets else 0))
        self._plan_refills(training_sets if self.lineage.recipe else 0)
        score_suite(self.suite, self.made, self._known, self._scorer, self.steps)
        if not any(one.scores.values for one in self.made):
            name, reason = min(self.made[0].scores.failures.items())
            example = f"{name} on {self.made[0].name}"
            raise NdseError(f"Every {self.learning.kind} failed on every dataset, as {example}. {reason}")
        self._scorer.score(((data, assign_folds(data), scores) for data, scores in tables), self.steps.advance)

        datasets: list[Real | Synthetic] = [*self.made, *self.data.members]
        for name in (one.name for one in self.portfolio):
            if failed := [one for one in datasets if name in one.scores.failures]:
                others = f" and {len(failed) - 1} more" if len(failed) > 1 else ""
                _log.warning("%s failed on %s%s. %s", name, failed[0].name, others, failed[0].scores.failures[name])
            if sum(name in scores.failures for _, scores in tables) <= _MOST_FAILED * len(tables):
                self.compared.append(name)
        self.usable = [real for real in self.data.members if is_complete(real, self.features, self.compared)]

    def no_meta_model_reason(self) -> str | None:
        """Why no meta-model can be tested, if there is a reason."""
        if not self.features:
            return "The suite's datasets have no feature in common for a meta-model to learn from."
        if not self.compared:
            return f"Each {self.learning.kind} fails on too many real datasets for a meta-model."
        if (families := len({real.family for real in self.usable})) < _LEAST_FAMILIES:
            corpus = ', such as `real="corpus"`' if self.data.corpus_would_serve(self.portfolio) else ""
            return (
                f"A meta-model needs {_LEAST_FAMILIES} unrelated real datasets with every score, and this study has "
                f"{families}. Name more with `real=`{corpus}."
            )
        return None

    def splits(self, count: int, sizes: Sequence[int], seed: int) -> list[MetaSplit]:
        """Holding out a parent would bar all that started from it, so parents only train if enough others remain."""
        parents = {parent.family for parent in self._parents}
        can_spare = len({real.family for real in self.usable} - parents) >= _LEAST_FAMILIES
        return list(make_splits(self.usable, count, sizes, seed, parents if can_spare else ()))

    def needs_refill(self, split: MetaSplit) -> bool:
        """A folder with a recipe has seen its whole collection, so it serves only a split that trains on all of it."""
        return self.lineage.recipe is not None and split.source_exclusion(list(self.data.own.values())) is not None

    def candidates(self, splits: Sequence[MetaSplit]) -> dict[MetaSplit, list[Synthetic]]:
        """Each split's synthetic datasets, scored. The split still decides which of them it admits."""
        if due := sum(map(self.needs_refill, splits)):
            _log.info(
                "The fill has seen the datasets that are held out, so it is made again from each of %d training sets. "
                "Fewer `splits=` take less time.",
                due,
            )
        self._plan_refills(due)
        return {split: self._refill(split) if self.needs_refill(split) else self.made for split in splits}

    def controls(self) -> dict[str, list[Synthetic]] | None:
        """For independent draws, which are meant to train a model alone, the datasets to set beside it."""
        if not self._control_count or self.data.extract is None:
            return None
        task, count = self.data.task, self._control_count
        return {GENERATORS[task][0]: scored_controls(count, task, self.data.extract, self._scorer, self.steps)}

    def _plan_refills(self, count: int) -> None:
        """Let the progress expect this many more fills, whose datasets are each made and then scored."""
        self.steps.expect(2 * len(self.made) * (count - self._planned))
        self._planned = count

    def _refill(self, split: MetaSplit) -> list[Synthetic]:
        parents = [parent for parent in self._parents if parent.family not in split.held_out]
        with self.steps.part(len(self.made)) as progress:
            suite = remake(self.suite, str(self.lineage.recipe), split, parents, self._workers, progress)
        self.steps.expect(len(suite) - len(self.made))
        self._planned -= 1
        made = [Synthetic.of(entry, split.training, parents) for entry in suite.manifest["datasets"]]
        score_suite(suite, made, self._known, self._scorer, self.steps)
        self.fills[split] = suite.path.relative_to(self.suite.path).as_posix()
        return made
