"""Writing a stream into a folder, a few datasets at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from ndse.core.protocols import Extractor
from ndse.execution.executor import Call, Failed, Progress, Workers, outcomes
from ndse.report.folders import render_folder
from ndse.store.layout import Record
from ndse.store.made import Made, measured_facts
from ndse.store.sharded import ShardedFolder
from ndse.streams.provenance import priors_after
from ndse.streams.sampler import Sampler

_BATCH = 20


@dataclass(frozen=True)
class Maker:
    """What a worker needs to make any of a folder's datasets."""

    sampler: Sampler
    extract: Extractor
    format: str

    def make(self, positions: Sequence[int]) -> dict[int, Made]:
        return {position: self._made(position) for position in positions}

    def _made(self, position: int) -> Made:
        drawn = self.sampler.draw(position)
        origin = {"like": drawn.component.name, "source": {"kind": "stream", "name": drawn.component.name}}
        return Made.of(drawn.dataset, origin | measured_facts(drawn.dataset, self.extract), self.format)


def write_stream(
    folder: ShardedFolder, maker: Maker, collection: list[Record], count: int, workers: Workers, progress: Progress
) -> None:
    """Make those of the first `count` datasets that are missing or damaged, and describe the folder."""
    missing = folder.plan(count, collection=collection)
    drawn = chain.from_iterable(missing)
    folder.add_facts(priors=priors_after(folder.earlier, maker.sampler.mixture.name, drawn, count))
    progress(done := count - sum(map(len, missing)), count)
    if folder.is_complete():
        return
    batches = (shard[at : at + _BATCH] for shard in missing for at in range(0, len(shard), _BATCH))
    for _, outcome in outcomes(workers, (Call(str(batch[0]), partial(maker.make, batch)) for batch in batches)):
        if isinstance(outcome, Failed):
            raise outcome.error
        folder.store(outcome)
        progress(done := done + len(outcome), count)
    folder.finish(render_folder)
