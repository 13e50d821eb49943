import ast
import subprocess
import sys
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

import ndse
from ndse.core import registry


@pytest.fixture(autouse=True)
def own_registrations(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {kind: {} for kind in registry.GROUPS})


def test_a_registered_fitness_drives_a_run_with_its_options():
    ndse.register("fitness", "rows-near", lambda wanted=10: lambda dataset: abs(len(dataset.y) - wanted))
    assert len(ndse.generate(fitness="rows-near", wanted=180, budget=600).y) == 180


def test_a_duplicate_name_is_refused():
    with pytest.raises(ndse.InputError, match="exists already"):
        ndse.register("fitness", "distance", lambda: None)


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(ndse.InputError, match=r"Did you mean 'guided'.*ndse-seeded"):
        registry.find("method", "gided")


def test_a_prime_means_seeded():
    assert registry.find("method", "ndse'") is registry.find("method", "ndse-seeded")


def test_a_broken_plugin_fails_only_when_chosen(monkeypatch):
    broken = EntryPoint("broken", "no_such_module:factory", "ndse.fitness")
    monkeypatch.setattr(registry, "_entry_points", lambda kind: (broken,))
    assert ndse.plugins("fitness") == ["broken"]
    with pytest.raises(ndse.NdseError, match="cannot be loaded"):
        registry.find("fitness", "broken")


def test_listing_plugins_imports_none_of_them():
    program = "import sys, ndse; ndse.plugins('method'); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_type_checkers_see_every_public_name():
    imports = [
        node for node in ast.walk(ast.parse(Path(ndse.__file__).read_text())) if isinstance(node, ast.ImportFrom)
    ]
    seen = {
        alias.name: node.module
        for node in imports
        if node.module.startswith(("ndse.", "metafeatures."))
        for alias in node.names
        if alias.asname
    }
    assert seen == {name: getattr(ndse, name).__module__ for name in ndse.__all__}
