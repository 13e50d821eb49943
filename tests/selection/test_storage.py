import json
import sys
from pathlib import Path

import pandas as pd
import pytest

import ndse
from ndse.models.encoding import checksum
from ndse.selection import bundled
from ndse.selection.learners import candidates_of

FIXTURE = Path(__file__).parents[1] / "fixtures" / "selector-format-1"


def edited(folder, edit, *, signed=True):
    document = json.loads((FIXTURE / "selector.json").read_bytes())
    edit(document["selector"])
    if signed:
        document["sha256"] = checksum(document["selector"])
    (folder / "selector.json").write_text(json.dumps(document))
    return folder


def test_a_loaded_selector_answers_as_the_one_that_was_tested(trained):
    made, out = trained
    first, second = (ndse.recommend("wine", selector=one, tries=0) for one in (made, ndse.load_selector(out)))
    pd.testing.assert_frame_equal(first, second, check_exact=True)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_format_1_keeps_its_answers(task):
    """This also holds the features to their definitions."""
    then = json.loads((FIXTURE / "answers.json").read_bytes())[task]
    now = ndse.recommend(then["data"], selector=FIXTURE / then["file"], tries=0)
    pd.testing.assert_frame_equal(now, pd.DataFrame(then["ranking"]), atol=0.003, check_names=False, check_like=True)


def test_nothing_that_it_names_is_imported(tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("model = None")
    monkeypatch.syspath_prepend(tmp_path)
    named = dict.fromkeys(("name", "description", "preset"), "planted:model")
    found = ndse.recommend("iris", selector=edited(tmp_path, lambda content: content["learners"][0].update(named)))
    assert "planted:model" in found.index and not found.attrs["tried"] and "planted" not in sys.modules


@pytest.mark.parametrize(
    ("edit", "signed", "words"),
    [
        (lambda content: content["model"]["means"].reverse(), False, "checksum"),
        (lambda content: content["model"]["weights"].pop(), True, "damaged"),
        (lambda content: content["learners"].pop(), True, "not of its features and learners"),
        (lambda content: content["features"].reverse(), True, "other features"),
        (lambda content: content.pop("task"), True, "damaged"),
    ],
)
def test_damage_is_refused(tmp_path, edit, signed, words):
    with pytest.raises(ndse.InputError, match=words):
        ndse.load_selector(edited(tmp_path, edit, signed=signed))


@pytest.mark.parametrize(
    ("content", "words"), [('{"format": 2, "selector": 0}', "Upgrade"), ("[]", "no selector"), ('{"for', "damaged")]
)
def test_other_files_are_refused(tmp_path, content, words):
    (tmp_path / "selector.json").write_text(content)
    with pytest.raises(ndse.InputError, match=words):
        ndse.load_selector(tmp_path)


def test_the_bundled_selector_is_small_and_of_its_classifiers():
    assert bundled.FILE.stat().st_size < 2_000_000
    assert bundled.bundled_selector().candidates == candidates_of(bundled.classifiers(), "classification")
