import json
from pathlib import Path


def test_a_selector_is_trained_and_asked(cli):
    Path("own_selected.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\nsmooth = GaussianNB(var_smoothing=1)"
    )
    learners = "--classifiers tree own_selected.py:smooth"
    ran = cli(f"selector {learners} --count 10 --where nr_inst=40:60 --real iris --scoring accuracy --out mine")
    assert ran.status == 0 and "Cross-validating all" in ran.out and "1 real table cannot show" in ran.out
    assert "Give smooth again, in --classifiers" in cli("recommend wine --selector mine").err
    found = json.loads(cli(f"recommend wine --selector mine --json {learners}").out)
    assert found["best"] == found["learners"][0]["learner"] and found["scoring"] == "accuracy"
    assert set(found["tried"]) == {"tree", "smooth"}


def test_the_bundled_selector_answers(cli):
    ran = cli("recommend labor --try 1")
    lines = ran.out.splitlines()
    assert ran.status == 0 and len(lines) == 18 and lines[-1].startswith(f"Recommended: {lines[2].split()[0]},")
    refused = cli("recommend labor --try -1")
    assert refused.status == 2 and "--try must be" in refused.err
