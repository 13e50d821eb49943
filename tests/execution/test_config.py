"""`SearchConfig` declares the search options. Signatures, flags and stored settings are held to it."""

import inspect
import re
import typing
from dataclasses import MISSING, fields
from pathlib import Path

import pytest
import typer

import ndse
from ndse.cli import _application
from ndse.execution.config import OPTIONS, SearchConfig

# The plugins and the task choose these, so a signature leaves them open.
CHOSEN = {"method": None, "optimizer": None, "fitness": "distance", "budget": None, "features": None}
DEFAULTS = {one.name: one.default for one in fields(SearchConfig) if one.default is not MISSING} | CHOSEN


@pytest.mark.parametrize("name", ["generate", "suite", "fill"])
def test_functions_and_commands_take_every_option(name):
    parameters = inspect.signature(getattr(ndse, name)).parameters
    assert {option: parameters[option].default for option in OPTIONS} == {
        option: DEFAULTS[option] for option in OPTIONS
    }
    command = typer.main.get_command(_application()).commands[name]
    flags = {one.opts[0]: one.default for one in command.params}
    for option in OPTIONS:
        flag = "--weight" if option == "weights" else f"--{option.replace('_', '-')}"
        assert (flags[flag] or None) == (DEFAULTS[option] or None), flag


@pytest.mark.parametrize("name", ["generate", "distill"])
def test_overloads_differ_from_their_function_only_in_count(name):
    def others(function):
        return [one for one in inspect.signature(function).parameters.values() if one.name != "count"]

    function = getattr(ndse, name)
    assert [others(one) for one in typing.get_overloads(function)] == [others(function)] * 2


def test_a_suite_stores_every_option(tmp_path):
    assert ndse.suite("labor", budget=1, out=tmp_path).manifest["settings"].keys() >= OPTIONS


def test_the_library_names_no_flags():
    package = Path(ndse.__file__).parent
    files = [file for file in package.rglob("*.py") if file.parent.name != "cli"]
    lines = [(file.name, line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    # A whole command, such as `ndse features --all`, is the same advice in both.
    assert [
        found for found in lines if re.search(r"(?<![\w-])--[a-z]", re.sub(r"`(ndse|describe) [^`]*`", "", found[1]))
    ] == []
