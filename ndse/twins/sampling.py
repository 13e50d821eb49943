"""Writing fresh rows of a saved model to a file, a block at a time."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ndse.core.dataset import Dataset
from ndse.core.errors import InputError
from ndse.execution.callbacks import deferred_interrupt
from ndse.io.atomic import write_atomically
from ndse.io.locks import locked
from ndse.io.writers import FORMATS, write_chunks
from ndse.models.storage import load_model, model_file


def write_sample(
    source: Path,
    out: Path,
    *,
    rows: int | None = None,
    seed: int = 0,
    force: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> int:
    """Write the rows that ``load_model(source).sample`` gives, in the format of `out`'s suffix, and count them."""
    format = out.suffix.lower().removeprefix(".")
    if format not in FORMATS:
        raise InputError(f"The name {out} does not give a format. End it with .{', .'.join(FORMATS)}.")
    model = load_model(source)
    blocks, rows = model.blocks(rows, seed=seed), rows or model.rows
    blocks = blocks if progress is None else _reported(blocks, rows, progress)
    # SIGTERM unwinds as Ctrl-C does, so that neither the unfinished file nor the lock stays behind.
    with deferred_interrupt(_interrupt), locked(out.with_name(f".{out.name}.lock"), out, "choose another `out=`"):
        if out.exists() and (_is_of_result(out) or out.samefile(model_file(source))):
            raise InputError(f"{out} is part of a result, so it is not replaced. Choose another `out=`.")
        if out.is_dir() or (out.exists() and not force):
            raise InputError(f"{out} exists already. Choose another `out=`, or replace a file with `force=True`.")
        write_atomically(out, lambda file: write_chunks(blocks, file, format))
    return rows


def _interrupt() -> None:
    raise KeyboardInterrupt


def _is_of_result(file: Path) -> bool:
    return file.name.startswith("dataset") and file.with_name("result.json").exists()


def _reported(blocks: Iterable[Dataset], rows: int, progress: Callable[[int, int], object]) -> Iterator[Dataset]:
    written = 0
    for block in blocks:
        yield block
        written += len(block.y)
        progress(written, rows)
