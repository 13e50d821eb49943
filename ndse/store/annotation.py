"""What a study adds to a finished folder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ndse.generation.output import json_bytes
from ndse.io.folder import Content, Folder, claim
from ndse.store import isa
from ndse.store.layout import METADATA, REPORT, STUDY, STUDY_FILES, STUDY_RECORD, Record, study_files
from ndse.store.metadata import Columns, added_columns, write_metadata

_INSTEAD = "study a copy"


@contextmanager
def claim_for_study(path: Path) -> Iterator[None]:
    """Claim a suite's folder, and refuse at once if a user's file has the name of one of a study's."""
    with claim(path, instead=_INSTEAD):
        _with_own_files(path).require_replaceable(STUDY_FILES)
        yield


def commit_study(
    path: Path, manifest: Record, study: Record, own: Mapping[str, bytes], columns: Columns, report: str
) -> None:
    """Write a study's record and its `own` files, its `columns` of `metadata.csv`, and the report, all or none."""
    files: dict[str, Content] = {f"{STUDY}/{name}": content for name, content in own.items()}
    files[METADATA] = partial(write_metadata, manifest, {**added_columns(path / METADATA, manifest), **columns})
    files[REPORT] = report.encode()
    folder = _with_own_files(path)
    if isa.needs_options(path):
        files[isa.OPTIONS] = isa.options_file()
        folder.owned.add(isa.OPTIONS)
    folder.commit({**files, STUDY_RECORD: json_bytes(study)}, remove=study_files(path))


def _with_own_files(path: Path) -> Folder:
    folder = Folder(path, instead=_INSTEAD)
    folder.owned = {METADATA, REPORT, *study_files(path)}
    return folder
