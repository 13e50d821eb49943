"""What the manual's sentences name exists, and what exists is named in the manual."""

import functools
import re

import pytest
import typer

import ndse
import ndse.testing
from ndse.cli import _application
from ndse.core.registry import GROUPS
from tests.manual import PAGES, ROOT, prose, spans

APPLICATION = typer.main.get_command(_application())
FLAGS = {name: {flag for one in command.params for flag in one.opts} for name, command in APPLICATION.commands.items()}

MANUAL = [page for page in PAGES if page.name != "api.md"]

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the repository."""
    addresses = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in addresses]


@every_page
def test_links_lead_somewhere(page):
    for file, anchor in links(page):
        assert file.exists(), file
        assert not anchor or anchor in anchors(file), f"{file.name}#{anchor}"


@every_page
def test_named_commands_flags_and_functions_exist(page):
    for span in spans(page):
        if command := re.match(r"ndse ([a-z]+)", span.code):
            assert set(re.findall(r"--[\w-]+", span.code)) <= FLAGS[command[1]] | {"--help"}, span
        elif (name := re.match(r"ndse\.(\w+(\.\w+)*)", span.code)) and name[0] not in GROUPS.values():
            functools.reduce(getattr, name[1].split("."), ndse)


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {file for file, _ in links(ROOT / "README.md")}


def test_every_command_and_flag_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in MANUAL)
    names = {*FLAGS, *(flag for flags in FLAGS.values() for flag in flags if flag.startswith("--"))}
    assert [name for name in sorted(names) if not re.search(rf"[`. ]{name}\b", manual)] == []
