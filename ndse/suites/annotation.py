"""What a study adds to a finished folder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ndse.generation.output import json_bytes
from ndse.io.folder import Folder, claim
from ndse.suites import manifest as layout
from ndse.suites.manifest import METADATA, REPORT, STUDY, STUDY_FILES, STUDY_RECORD, Columns, Record

_INSTEAD = "study a copy"
_ISA_OPTIONS = "options.json"
# Instance Space Analysis tools take `algo_*` for costs unless they are told otherwise.
_MAXIMISE = {"perf": {"MaxPerf": True, "AbsPerf": False, "epsilon": 0.05}}


@contextmanager
def claim_for_study(path: Path) -> Iterator[None]:
    """Claim a suite's folder, and refuse at once if a user's file has the name of one of a study's."""
    with claim(path, instead=_INSTEAD):
        _with_own_files(path).require_replaceable(STUDY_FILES)
        yield


def commit_study(path: Path, manifest: Record, study: Record, tables: Mapping[str, bytes], columns: Columns) -> None:
    """Write a study's record and its tables by name, its `columns` of `metadata.csv`, and the report, all or none."""
    from ndse.report.stream import render_stream
    from ndse.report.suite import render_suite

    render = render_stream if manifest["command"] == "stream" else render_suite
    files = {f"{STUDY}/{name}.csv": content for name, content in tables.items()}
    files[METADATA] = layout.metadata_file(manifest, {**layout.added_columns(path / METADATA, manifest), **columns})
    files[REPORT] = render(manifest, study).encode()
    # Users edit the options, so a file that is there stays.
    if not (path / _ISA_OPTIONS).exists():
        files[_ISA_OPTIONS] = json_bytes(_MAXIMISE)
    _with_own_files(path).commit({**files, STUDY_RECORD: json_bytes(study)})


def _with_own_files(path: Path) -> Folder:
    folder = Folder(path, instead=_INSTEAD)
    folder.owned = {METADATA, REPORT, *layout.study_files(path)}
    return folder
