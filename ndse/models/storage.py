"""Reading ``model.json``."""

import json
from os import PathLike
from pathlib import Path

from ndse.core.errors import InputError
from ndse.models.encoding import FORMATS, checksum, decoded
from ndse.models.model import Model
from ndse.models.validity import check_model


def load_model(path: str | PathLike[str]) -> Model:
    """The model that `twin`, or a search with ``method="model"``, has saved.

    Parameters
    ----------
    path : path
        A result's folder, or a model's own file.

    Returns
    -------
    Model
        Its ``sample(rows, seed=None)`` draws fresh rows as a DataFrame.

    Examples
    --------
    >>> import tempfile
    >>> import ndse
    >>> with tempfile.TemporaryDirectory() as out:
    ...     _ = ndse.twin("iris", budget=5, out=out)
    ...     ndse.load_model(out).sample(500, seed=2).shape
    (500, 5)
    """
    file = model_file(path)
    try:
        return _parse(file.read_bytes(), file)
    except OSError as error:
        raise InputError(
            f"Cannot read {file}: {error.strerror}. Give the folder of a twin, or of a search with "
            '`method="model"`. In a suite, give one of the files in its folder models.'
        ) from error


def model_file(path: str | PathLike[str]) -> Path:
    """The file that a result's folder, or a file's own path, stands for."""
    path = Path(path).expanduser()
    return path / "model.json" if path.is_dir() else path


def _parse(content: bytes, file: Path) -> Model:
    try:
        document = json.loads(content)
        if not isinstance(document, dict) or not {"format", "model"} <= document.keys():
            raise ValueError("it holds no model")
        if document["format"] in FORMATS:
            if document.get("sha256") != checksum(document["model"]):
                raise ValueError("its content does not match its checksum")
            model: Model = decoded(Model, document["model"])
            check_model(model)
            return model
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{file} is damaged or is not a model's file: {error}. Restore it, or make the model again."
        ) from error
    raise InputError(
        f"{file} has format {document['format']!r}, and this ndse reads up to {FORMATS[-1]}. Upgrade ndse."
    )
