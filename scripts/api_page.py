"""Write docs/api.md from the docstrings of the public names.

python scripts/api_page.py           writes the page
python scripts/api_page.py --check   fails if it is out of date
"""

import argparse
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ndse
import ndse.testing

PAGE = Path(__file__).resolve().parent.parent / "docs" / "api.md"
_SECTION = re.compile(r"(?m)^(\w[\w ]*)\n-{3,}\n")
_FIELD = re.compile(r"(?m)^(\S.*)\n?((?:(?: .*)?\n?)*?)(?=^\S|\Z)")


def public() -> dict[str, Any]:
    """Functions first, then classes, then the checks for plugins."""
    names = sorted(ndse.__all__, key=lambda name: (name[0].isupper(), name))
    checks = {f"ndse.testing.{name}": one for name, one in vars(ndse.testing).items() if name.startswith("check_")}
    return {f"ndse.{name}": getattr(ndse, name) for name in names} | dict(sorted(checks.items()))


def page() -> str:
    """The whole page."""
    things = public()
    contents = ", ".join(f"[{name.rpartition('.')[2]}](#{name.replace('.', '').lower()})" for name in things)
    blocks = ["# API reference", "`python scripts/api_page.py` writes this page from the docstrings.", contents]
    for name, thing in things.items():
        blocks += [f"## {name}", *_call(name, thing), *_docstring(inspect.getdoc(thing) or "")]
        if members := list(_members(thing)):
            blocks.append("\n".join(members))
    return "\n\n".join(blocks) + "\n"


def _signature(thing: Any) -> str:
    """Without annotations, whose spelling differs between Python versions. The docstring gives the types."""
    parameters = [one for one in inspect.signature(thing).parameters.values() if one.name != "self"]
    return str(inspect.Signature([one.replace(annotation=one.empty) for one in parameters]))


def _call(name: str, thing: Any) -> list[str]:
    if inspect.isclass(thing) and (issubclass(thing, Exception) or getattr(thing, "_is_protocol", False)):
        return []
    return [f"```text\n{textwrap.fill(name + _signature(thing), 116, subsequent_indent='    ')}\n```"]


def _docstring(text: str) -> Iterator[str]:
    opening, *sections = _SECTION.split(text.replace("``", "`"))
    yield opening.strip()
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        if heading == "Examples":
            yield f"```pycon\n{body.strip()}\n```"
        elif heading in ("Parameters", "Attributes"):
            yield f"| {heading[:-1]} | Type | Meaning |\n|---|---|---|\n" + "\n".join(map(_row, _FIELD.findall(body)))
        else:
            yield f"**{heading}:** " + re.sub(r"\n +", ". ", body.strip(), count=1).replace("\n    ", "\n")


def _row(field: tuple[str, str]) -> str:
    names, _, kind = field[0].partition(" : ")
    cells = (f"`{names}`", kind, " ".join(field[1].split()))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _members(thing: Any) -> Iterator[str]:
    own = [base for base in reversed(getattr(thing, "__mro__", ())) if base.__module__.startswith(("ndse", "meta"))]
    for name, member in {name: one for base in own for name, one in vars(base).items()}.items():
        function = getattr(member, "fget", None) or getattr(member, "func", member)
        if name[0] != "_" and inspect.isfunction(function) and function.__doc__:
            summary = " ".join(inspect.cleandoc(function.__doc__).split("\n\n")[0].replace("``", "`").split())
            yield f"- `{name}{_signature(function) if function is member else ''}`: {summary}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true")
    if not parser.parse_args().check:
        PAGE.write_text(page(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page():
        sys.exit("docs/api.md is out of date. Run: python scripts/api_page.py")
