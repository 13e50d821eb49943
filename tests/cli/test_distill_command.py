import json

import pytest

from ndse.cli import main


def test_distill_is_generate_with_the_auroc_fitness(tmp_path, capsys):
    assert main(["distill", "iris", "--out", str(tmp_path / "a")]) == 0
    assert "10 k-means centres" in capsys.readouterr().out
    assert main(["generate", "--target", "iris", "--fitness", "auroc", "--out", str(tmp_path / "b")]) == 0
    assert (tmp_path / "a/dataset.csv").read_bytes() == (tmp_path / "b/dataset.csv").read_bytes()
    record = json.loads((tmp_path / "a/result.json").read_bytes())
    assert (record["rows"], record["evaluations"], record["class_counts"]) == (10, 4000, [4, 3, 3])
    assert record["summary"]["held_out_auroc"]["evolved_rows"] > 0.95
    page = (tmp_path / "b/report.html").read_text()
    assert "Naive Bayes" in page and "Decision boundary" not in page


@pytest.mark.parametrize(("classifier", "words"), [("svm", "A linear SVM"), ("tree", "|--- ")])
def test_the_report_of_two_columns_has_a_boundary_and_keeps_text_as_text(tmp_path, classifier, words):
    lines = [f"{row / 7},<u>{row % 3},<i>{int(row > 20)}" for row in range(40)]
    (tmp_path / "data.csv").write_text("\n".join(["<script>$x$,hue,class", *lines]))
    options = ["--classifier", classifier, "--budget", "40", "--out", str(tmp_path / "out")]
    assert main(["distill", str(tmp_path / "data.csv"), *options]) == 0
    page = (tmp_path / "out/report.html").read_text()
    assert "Decision boundary" in page and words in page and "&lt;script&gt;$x$" in page
    assert not any(tag in page for tag in ("<script", "<u>", "<i>0"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("distill iris --rows 2", "2 cannot hold 3 classes"),
        ("distill iris --classifier nbb", "Did you mean 'nb'"),
        ("distill iris --option holdout=0", "cannot set 'holdout'"),
        ("distill iris --option data=wine", "cannot set 'data'"),
        ("generate --fitness auroc --target fertility", "only a vector"),
        ("generate --fitness auroc", "needs a target"),
        ("generate --fitness ranking", "--order "),
        ("generate --fitness ranking --order nb,nb", "twice"),
        ("generate --fitness ranking --order nb,knn --rows 8", "Too few rows"),
    ],
)
def test_bad_input_gets_one_message(arguments, message, tmp_path, capsys):
    assert main([*arguments.split(), "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
