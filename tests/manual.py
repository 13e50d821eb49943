"""The pages of the manual, and the examples in them.

A fence's language says what its block is:

    sh, or none   commands, one a line
    console       commands after `$ `, each followed by lines that it prints
    python        code
    json, toml    a target, and a part of a plugin's pyproject.toml
    text          no example
    pycon         a docstring's example, which test_docstrings.py runs
"""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Example:
    """A block of code, or one command with the lines that the page shows it printing."""

    page: Path
    line: int
    language: str
    code: str
    shown: tuple[str, ...] = ()

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def words(self):
        return shlex.split(self.code, comments=True)


def examples(page):
    """A page's examples, in its order."""
    text, found = page.read_text(encoding="utf-8"), []
    for fence in _FENCE.finditer(text):
        language, first = fence[2] or "sh", text.count("\n", 0, fence.start(3)) + 1
        lines = [line.removeprefix(fence[1]) for line in fence[3].splitlines()]
        if language not in ("sh", "console", "text", "pycon"):
            found.append(Example(page, first, language, "\n".join(lines)))
        elif language in ("sh", "console"):
            found += _commands(page, first, lines, "$ " if language == "console" else "")
    return found


def _commands(page, first, lines, prompt):
    commands, begun = [], ""
    for number, line in enumerate(lines, first):
        line, begun = begun + line, ""
        if not line.startswith(prompt):
            commands[-1] = replace(commands[-1], shown=(*commands[-1].shown, line))
        elif line.endswith("\\"):
            begun = line[:-1]
        else:
            commands += [Example(page, number, "sh", part) for part in line.removeprefix(prompt).split(" && ")]
    return [command for command in commands if command.words]


def prose(page):
    """A page with its blocks blanked, so that the other lines keep their numbers."""
    return _FENCE.sub(lambda fence: "\n" * fence[0].count("\n"), page.read_text(encoding="utf-8"))


def spans(page):
    """What a page's sentences and tables set as code."""
    text = prose(page)
    return [
        Example(page, text.count("\n", 0, span.start()) + 1, "span", " ".join(span[1].split()))
        for span in re.finditer(r"`([^`]+)`", text)
    ]
