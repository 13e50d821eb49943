import pandas as pd
import pytest

import ndse
from ndse.cli import main


@pytest.fixture(scope="module")
def unlabelled(patients):
    return patients[["outcome", "age", "ward", "dose", "weight"]]


def test_a_table_without_a_label_keeps_its_columns_in_order(unlabelled):
    twin = ndse.twin(unlabelled, label=False, budget=5)
    made = twin.sample(3000, seed=0)
    assert twin.to_frame().dtypes.equals(unlabelled.dtypes) and made.dtypes.equals(unlabelled.dtypes)
    assert made["age"].corr(made["dose"]) == pytest.approx(unlabelled["age"].corr(unlabelled["dose"]), abs=0.1)
    ages = [table.groupby("outcome", observed=True)["age"].mean() for table in (made, unlabelled)]
    assert (ages[0] - ages[1]).abs().max() < 4


@pytest.mark.parametrize("format", ["csv", "arff", "parquet"])
def test_the_command_offers_no_label_first_and_then_takes_it(unlabelled, tmp_path, capsys, format):
    unlabelled.to_csv(tmp_path / "real.csv", index=False)
    command = ["twin", str(tmp_path / "real.csv"), "--budget", "2", "--format", format, "--out", str(tmp_path / "out")]
    assert main(command) == 2
    message = capsys.readouterr().err.partition("Error")[2]
    assert message.index("--no-label") < message.index("--label")
    assert main([*command, "--no-label"]) == 0 and "no label" in capsys.readouterr().out
    assert ndse.verify(tmp_path / "out").ok
    assert main(["sample", str(tmp_path / "out"), "--out", str(tmp_path / "new.csv")]) == 0
    assert list(pd.read_csv(tmp_path / "new.csv")) == list(unlabelled)


def test_people_are_no_classes(unlabelled):
    with pytest.raises(ndse.InputError, match=r"names rows or people.*label=False"):
        ndse.twin(unlabelled.assign(patient=[f"P{n // 6:03}" for n in range(300)]))


def test_other_commands_need_their_label(unlabelled):
    for workflow in (ndse.generate, ndse.distill):
        with pytest.raises(ndse.InputError, match="Only a twin"):
            workflow(unlabelled, label=False)
