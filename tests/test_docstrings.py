"""The example of each public name runs when it is pasted: in an empty folder, with nothing imported."""

import doctest
import inspect

import pytest

from ndse.core import registry
from scripts.api_page import page, public

FUNCTIONS = {name: thing for name, thing in public().items() if inspect.isfunction(thing)}
WITH_EXAMPLES = {name: thing for name, thing in public().items() if ">>>" in (thing.__doc__ or "")}


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_an_example_runs_when_pasted(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for kind in registry.GROUPS:
        monkeypatch.setitem(registry._registered, kind, {})
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(WITH_EXAMPLES[name]), {}, name, None, None)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0


def test_every_public_function_has_an_example():
    assert [name for name in FUNCTIONS if name not in WITH_EXAMPLES and "testing" not in name] == []


def test_the_api_page_has_every_parameter():
    sections = dict(section.split("\n", 1) for section in page().split("\n## ")[1:])
    for name, function in FUNCTIONS.items():
        assert all(parameter in sections[name] for parameter in inspect.signature(function).parameters), name
