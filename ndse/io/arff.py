"""ARFF and KEEL files. liac-arff and SciPy each refuse, or misread, forms that real files have."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ndse.core.errors import InputError
from ndse.io.cells import GAPS, fold, number_of
from ndse.io.dates import from_java
from ndse.io.limits import MAX_COLUMNS, check_shape
from ndse.io.numerals import EXACT_LIMIT, plain_numbers
from ndse.io.raw import RawColumn, RawTable, listing, transpose
from ndse.io.text import TextFile

logger = logging.getLogger(__name__)

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_BEFORE_COMMENT = re.compile(rf"""(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+""")
_FIELD = re.compile(rf"\s*+(?:({_QUOTED})\s*+|([^,]*+))(,|$)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_WHOLE_QUOTE = re.compile(_QUOTED)
_DECLARATION = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_KEYWORD = re.compile(r"@([A-Za-z]+)\s*(.*)")
_NUMERIC = re.compile(r"(numeric|real|integer)\s*([\[(].*[\])])?", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(u[0-9a-cA-Ce-fE-F][0-9a-fA-F]{3}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_NEEDS_CARE = re.compile(r"""[%'"{]""")
_WEIGHT = re.compile(r",\s*\{[^{}]*\}$")
_CLASS_INDEX = re.compile(rb"(?im)^%\s*CLASSINDEX\s*[:=]?\s*(first|last|[0-9]{1,9})\b")
_MISSING = ("?", "", "<null>")

Cells = list[str | None]


class _Malformed(Exception):
    """What is wrong with the line being read."""


@dataclass(frozen=True)
class _Declared:
    name: str
    numeric: bool = False
    levels: tuple[str, ...] | None = None
    date_format: str | None = None

    @property
    def omitted(self) -> str | None:
        """The value that a sparse row means by leaving this column out."""
        return "0" if self.numeric else self.levels[0] if self.levels else None


@dataclass
class _Header:
    attributes: list[_Declared] = field(default_factory=list)
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()


def is_arff(head: Sequence[str]) -> bool:
    """Whether the first line that is no comment is an ARFF declaration."""
    lines = (line.strip() for line in head)
    first = next((line for line in lines if line and not line.startswith("%")), "@relation")
    return re.match(r"(?i)@(relation|attribute)(\s|$)", first) is not None


def read_arff(file: TextFile) -> RawTable:
    """Read dense or sparse rows, and hold each to its header."""
    with file.open() as text:
        lines = ((number, line.strip()) for number, line in enumerate(text, 1))
        lines = ((number, line) for number, line in lines if line and line[0] not in "%\x1a")
        header, last = _read_header(lines, file.source)
        check_shape(file.source, file.lines - last, len(header.attributes))
        rows = _read_rows(lines, header.attributes, file.source)
        texts, numbers = transpose(file.source, rows, len(header.attributes))
    names = [attribute.name for attribute in header.attributes]
    ignored = [name for name in names if header.inputs and name not in header.inputs + header.outputs]
    if header.inputs and not set(header.inputs) <= set(names):
        unknown = listing(sorted(set(header.inputs) - set(names)))
        raise InputError(f"{file.source}: @inputs names {unknown}, which no @attribute declares. Correct it.")
    # Without @outputs, KEEL takes whatever is no input for the class.
    labels, ignored = (header.outputs, ignored) if header.outputs else (tuple(ignored), [])
    table = RawTable(file.source, [], numbers, "line", labels, tuple(ignored), _hinted_label(file, names))
    return replace(table, columns=[_column(table, declared, texts.pop(0)) for declared in header.attributes])


def _hinted_label(file: TextFile, names: Sequence[str]) -> str | None:
    """Weka's collections state the class in a comment, and count from 1."""
    if (match := _CLASS_INDEX.search(file.content, 0, 1_000_000)) is None:
        return None
    position = {b"first": 1, b"last": len(names)}.get(match[1].lower()) or int(match[1])
    return names[position - 1] if 1 <= position <= len(names) else None


def _read_header(lines: Iterator[tuple[int, str]], source: str) -> tuple[_Header, int]:
    header = _Header()
    for number, line in lines:
        match = _KEYWORD.fullmatch(_uncommented(line))
        keyword, rest = (match[1].lower(), match[2]) if match else ("", "")
        try:
            if keyword == "data" and header.attributes and not rest:
                return header, number
            if keyword == "attribute":
                header.attributes.append(_declaration(rest))
            elif keyword in ("input", "inputs"):
                header.inputs = _names(rest)
            elif keyword in ("output", "outputs"):
                header.outputs = _names(rest)
            elif keyword != "relation":
                raise _Malformed(f"expected @attribute lines and then @data, not {listing([line])}. Correct it")
        except _Malformed as fault:
            raise InputError(f"{source}, line {number}: {fault}.") from None
        if len(header.attributes) > MAX_COLUMNS:
            rest_of_header = sum(line[:10].lower() == "@attribute" for _, line in lines)
            check_shape(source, 0, len(header.attributes) + rest_of_header)
    raise InputError(f"{source} has no @data line, so it may be cut short. Copy or save it again.")


def _declaration(text: str) -> _Declared:
    match = _DECLARATION.fullmatch(text)
    name, kind = (_unquote(match[1]), match[2]) if match else ("", "")
    if kind.startswith("{") and kind.endswith("}"):
        return _Declared(name, levels=_names(kind[1:-1]))
    if _NUMERIC.fullmatch(kind):
        return _Declared(name, numeric=True)
    if kind.lower() == "string":
        return _Declared(name)
    if date := re.match(r"(?i)date\b\s*(.*)", kind):
        return _Declared(name, date_format=from_java(_unquote(date[1])) or "ISO8601")
    if kind.lower() == "relational":
        raise _Malformed(
            f"{name!r} is relational, and relational attributes are not supported. "
            "Flatten the data to one row for each instance"
        )
    raise _Malformed(f"the type of attribute {name!r} is {listing([kind])}. Make it numeric, string, date or {{a,b}}")


def _names(text: str) -> tuple[str, ...]:
    fields = _fields(text)
    if len(fields) == 1:
        fields = _WORD.findall(text)
    return tuple(_unquote(word) for word in fields if word)


def _read_rows(
    lines: Iterator[tuple[int, str]], attributes: Sequence[_Declared], source: str
) -> Iterator[tuple[int, Sequence[str | None]]]:
    width = len(attributes)
    omitted = [attribute.omitted for attribute in attributes]
    for number, line in lines:
        cells: Sequence[str | None] = line.split(",")
        if len(cells) != width or _NEEDS_CARE.search(line):
            line = _uncommented(line)
            try:
                if _WEIGHT.search(line):
                    raise _Malformed("instance weights are not supported. Remove the {weight} from each row")
                cells = _sparse_row(line, omitted) if line.startswith("{") else _dense_row(line, width)
            except _Malformed as fault:
                raise InputError(f"{source}, line {number}: {fault}.") from None
        yield number, cells


def _dense_row(line: str, width: int) -> Sequence[str]:
    fields = _fields(line)
    if len(fields) == width:
        return fields
    # Weka takes any run of commas or spaces for one separator.
    filled = [word for word in fields if word]
    if len(filled) == 1:
        filled = _WORD.findall(line)
    if len(filled) == width:
        return filled
    if fields[width:] == [""]:
        return fields[:width]
    raise _Malformed(f"the row has {len(filled)} values, but the header declares {width}. Correct the row")


def _sparse_row(line: str, omitted: Cells) -> Cells:
    words = _WORD.findall(line[1:-1])
    if not line.endswith("}") or len(words) % 2:
        raise _Malformed("the sparse row is incomplete. Write it as {index value, index value, ...}")
    cells = omitted.copy()
    indices = [int(word) if word.isdecimal() and len(word) < 10 else len(cells) for word in words[::2]]
    if max(indices, default=0) >= len(cells) or len(set(indices)) < len(indices):
        raise _Malformed(f"a sparse row takes indices from 0 to {len(cells) - 1}, each once. Correct the row")
    for index, word in zip(indices, words[1::2], strict=True):
        cells[index] = word
    return cells


def _fields(text: str) -> list[str]:
    """The text between commas, trimmed and still quoted."""
    fields = []
    for quoted, bare, comma in _FIELD.findall(text):
        fields.append(quoted or bare.strip())
        if not comma:
            break
    return fields


def _uncommented(line: str) -> str:
    match = _BEFORE_COMMENT.match(line) if "%" in line else None
    return match[0].rstrip() if match else line


def _unquote(word: str) -> str:
    return _ESCAPE.sub(_unescape, word[1:-1]) if _WHOLE_QUOTE.fullmatch(word) else word


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)


def _column(table: RawTable, declared: _Declared, cells: pa.Array) -> RawColumn:
    numbers = plain_numbers(cells) if declared.numeric else None
    if numbers is None:
        cells = _held_to_header(table, declared, cells)
        if not declared.numeric:
            return RawColumn(declared.name, cells, declared.levels, not declared.levels, declared.date_format)
        numbers = plain_numbers(cells)
    assert numbers is not None
    # Digits that a float would lose stay text for now.
    return RawColumn(declared.name, cells if (np.abs(numbers) >= EXACT_LIMIT).any() else pa.array(numbers))


def _held_to_header(table: RawTable, declared: _Declared, cells: pa.Array) -> pa.Array:
    """Cells without their quotes, each a gap or a value that the header allows."""
    encoded = cells.dictionary_encode()
    spelt = [word.strip() for word in encoded.dictionary.to_pylist()]
    words = [None if word in _MISSING else _unquote(word) for word in spelt]
    levels = set(declared.levels or ())
    # KEEL declares {1, 2} and then writes 1.0. Such a spelling passes if it fits just one level.
    counts = Counter(map(_key, levels))
    loose = {_key(level): level for level in levels if counts[_key(level)] == 1}
    respelt = []
    for code, word in enumerate(words if declared.numeric or declared.levels is not None else ()):
        if word is None or word in levels or (declared.numeric and number_of(word) is not None):
            continue
        words[code] = loose.get(_key(word))
        if words[code] is not None:
            respelt.append(f"{listing([word])} as {listing([words[code]])}")
        elif fold(word) not in GAPS:
            expected = "numeric" if declared.numeric else f"one of {listing(declared.levels or ())}"
            raise InputError(
                f"{table.place(pc.index(encoded.indices, code).as_py())}: {listing([word])} contradicts "
                f"the header, where {declared.name!r} is {expected}. Correct the row or the header."
            )
    if respelt:
        logger.info("Read %s, as the header declares for %r.", ", ".join(respelt[:4]), declared.name)
    return pa.array(words, pa.string()).take(encoded.indices)


def _key(word: str) -> str | float:
    number = number_of(word)
    return fold(word) if number is None else number
