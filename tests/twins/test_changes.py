import pytest

import ndse


def measured(table, name):
    return ndse.describe(table, features=name).iloc[0]


@pytest.mark.parametrize("wanted", [0.2, 0.6])
def test_a_variant_is_the_same_table_easier_or_harder(patients, wanted):
    variant = ndse.twin(patients, change={"n1": wanted}, budget=120)
    table = variant.to_frame()
    assert abs(measured(patients, "n1") - wanted) > 0.1
    assert measured(table, "n1") == pytest.approx(wanted, abs=0.03)
    assert measured(variant.sample(seed=1), "n1") == pytest.approx(wanted, abs=0.1)
    assert table.dtypes.to_dict() == patients.dtypes.to_dict()
    assert table["outcome"].value_counts().to_dict() == patients["outcome"].value_counts().to_dict()
    assert table["weight"].median() == pytest.approx(patients["weight"].median(), rel=0.03)


def test_a_lower_class_entropy_makes_the_small_classes_rarer(patients):
    variant = ndse.twin(patients, change={"class_ent": 0.7}, budget=4)
    for table in (variant.to_frame(), variant.sample(seed=1)):
        assert measured(table, "class_ent") == pytest.approx(0.7, abs=0.02)
        assert list(table["outcome"].value_counts().index) == ["well", "ill", "grave"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"change": {"nr_attr": 3}}, "keeps its table's columns"),
        ({"change": {"n1": 1.5}}, "n1"),
        ({"change": {"reg_c1": 0.5}}, "reg_c1"),
        ({"change": "n1=0.5"}, "must map features to values"),
        ({"change": {"class_ent": 1}, "class_weights": [1, 1, 1]}, "Leave out one of the two"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused(patients, options, message):
    with pytest.raises(ndse.InputError, match=message):
        ndse.twin(patients, budget=2, **options)
