"""``selector.json``, which is numbers and text. Nothing that it names is ever imported."""

import gzip
import json
from dataclasses import asdict, fields, is_dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ndse.analysis.meta_model import MetaModel
from ndse.core.dataset import Floats, require_task
from ndse.core.errors import InputError
from ndse.learners.tasks import LEARNING
from ndse.models.encoding import checksum
from ndse.selection.measuring import feature_names
from ndse.selection.selector import SavedLearner, Selector

FILE, FORMAT = "selector.json", 1


def selector_bytes(selector: Selector) -> bytes:
    content = {
        "task": selector.task,
        "scoring": selector.scoring,
        "has_own_scorer": not isinstance(selector.scorer, str),
        "label_power": selector.label_power,
        "learners": [asdict(one) for one in selector.candidates],
        "features": feature_names(selector.task),
        "model": json.loads(json.dumps(asdict(selector.model), default=np.ndarray.tolist)),
    }
    document = {"format": FORMAT, "sha256": checksum(content), "selector": content}
    return (json.dumps(document, separators=(",", ":")) + "\n").encode()


def load_selector(path: str | PathLike[str]) -> Selector:
    """The selector that `selector` has saved. Loading it runs no code, and imports none of its learners.

    Parameters
    ----------
    path : path
        Its folder, or its ``selector.json``, which needs no other file.

    Returns
    -------
    Selector
        For `recommend` and `RecommendedClassifier`. Its ``learners`` are the names that it chooses among.

    Examples
    --------
    >>> import tempfile
    >>> import ndse
    >>> out = tempfile.mkdtemp()
    >>> _ = ndse.selector(classifiers="nb,tree", count=20, real="iris", timeout=None, out=out)
    >>> ndse.load_selector(out)
    Selector(nb, tree, by roc_auc)
    """
    if not isinstance(path, str | PathLike):
        raise InputError(f"`selector=` takes a selector or its folder, not {type(path).__name__}.")
    file = Path(path).expanduser()
    file = file / FILE if file.is_dir() else file
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read {file}: {error.strerror}. Give a folder that `selector` has finished."
        ) from error
    return parse_selector(content, file)


def load_packed(file: Path) -> Selector:
    return parse_selector(gzip.decompress(file.read_bytes()), file)


def parse_selector(content: bytes, file: Path) -> Selector:
    try:
        document = json.loads(content)
        if not isinstance(document, dict) or not {"format", "selector"} <= document.keys():
            raise ValueError("it holds no selector")
        if document["format"] == FORMAT:
            if document.get("sha256") != checksum(document["selector"]):
                raise ValueError("its content does not match its checksum")
            return _decoded(document["selector"])
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{file} is damaged or is not a selector's file: {error}. Restore it, or train the selector again."
        ) from error
    raise InputError(f"{file} has format {document['format']!r}, and this ndse reads format {FORMAT}. Upgrade ndse.")


def _decoded(content: dict[str, Any]) -> Selector:
    task, scoring = require_task(content["task"]), str(content["scoring"])
    candidates = tuple(
        SavedLearner(str(one["name"]), str(one["description"]), one["preset"]) for one in content["learners"]
    )
    if tuple(content["features"]) != feature_names(task):
        raise ValueError("it has other features than its format")
    model = _built(MetaModel, content["model"])
    # Arrays that do not fit together fail here, and not when the selector is asked.
    forecast = model.forecast(model.extremes[1])
    if model.extremes.shape != (2, len(content["features"])) or not forecast.high.shape == forecast.means.shape == (
        len(candidates),
    ):
        raise ValueError("its model is not of its features and learners")
    presets = {one.name: one.preset for one in candidates if one.preset in LEARNING[task].presets}
    scorer = None if content["has_own_scorer"] else scoring
    return Selector(task, scoring, float(content["label_power"]), candidates, model, presets, scorer)


def _built(kind: Any, content: Any) -> Any:
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(**{field.name: _built(field.type, content[field.name]) for field in fields(kind)})
    return np.array(content, np.float64) if kind == Floats else kind(content)
