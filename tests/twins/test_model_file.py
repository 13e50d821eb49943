import json
from dataclasses import replace
from pathlib import Path

import pytest

import ndse
from ndse.models.encoding import checksum

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "model-format-1"
FORMAT_2 = FORMAT_1.with_name("model-format-2")


def test_a_saved_model_draws_what_the_result_draws(twin, folder):
    assert ndse.load_model(folder).sample(200, seed=2).equals(twin.sample(200, seed=2))


def test_format_1_opens_whole():
    model = ndse.load_model(FORMAT_1)
    assert json.loads(model.to_bytes()) == json.loads((FORMAT_1 / "model.json").read_text())
    rows = model.sample(600, seed=1)
    assert list(rows) == ["ward", "age", "dose", "outcome"] and set(rows["ward"]) == {"north", "day care"}
    assert rows["outcome"].value_counts().to_dict() == {"ill": 300, "well": 300}
    assert rows["dose"].isna().groupby(rows["ward"], observed=True).mean().round(1).tolist() == [1, 0]
    assert rows["age"].groupby(rows["outcome"], observed=True).mean().diff().iloc[-1] < -15


def test_format_1_opens_whole_with_a_balance():
    model = ndse.load_model(FORMAT_1 / "balanced.json")
    assert json.loads(model.to_bytes()) == json.loads((FORMAT_1 / "balanced.json").read_text())
    target = model.balance.target
    assert target.values == pytest.approx({"cor.mean": 0.3, "leaves": 6}) and model.balance.tries == 20

    def total_error(model):
        return sum(target.error(ndse.extractor(target.names)(*next(model.blocks(seed=seed)))) for seed in range(10))

    assert total_error(model) < total_error(replace(model, balance=None)) / 2


def test_format_2_opens_whole_with_its_result():
    model = ndse.load_model(FORMAT_2)
    assert json.loads(model.to_bytes()) == json.loads((FORMAT_2 / "model.json").read_text())
    rows = model.sample(600, seed=1)
    assert rows["customer_id"].is_unique and rows["postcode"].str.fullmatch(r"\d{5}").all()
    assert (rows["last_order"] > rows["signup"]).all() and rows["wait"].dtype.kind == "m"
    assert (rows["total"] - rows["quantity"] * rows["price"]).abs().max() < 1e-9
    assert rows["band"].equals(rows["quantity"] // 3) and set(rows["online"][rows["churn"] == "yes"]) == {"yes"}
    assert ndse.verify(FORMAT_2).ok


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model["rules"]["stages"][0]["derivations"][0].update({"is": "os.system"}),
        lambda model: model["rules"]["stages"][0]["derivations"][0].update(column=999),
        lambda model: model["schema"]["form"]["fields"].pop(),
    ],
)
def test_a_stored_rule_or_form_that_makes_no_sense_is_refused(change, tmp_path):
    (tmp_path / "model.json").write_text(resealed(change)((FORMAT_2 / "model.json").read_text()))
    with pytest.raises(ndse.InputError, match="damaged"):
        ndse.load_model(tmp_path)


def test_a_model_does_not_grow_with_the_rows(patients):
    small, large = (ndse.twin(patients, budget=1).sample(rows) for rows in (4000, 16_000))
    sizes = [len(ndse.twin(table, budget=1, features="cv_auroc_tree").model.to_bytes()) for table in (small, large)]
    assert sizes[1] < 2 * sizes[0]


def resealed(change):
    def damage(text):
        document = json.loads(text)
        change(document["model"])
        return json.dumps(document | {"sha256": checksum(document["model"])})

    return damage


def point_past_the_last_node(model):
    model["label"]["trees"]["roots"] = {"shape": [1], "values": [10**6]}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1, 2]", "holds no model"),
        (lambda text: text.replace('"rows":80', '"rows":81'), "checksum"),
        (lambda text: text.replace('"format":1', '"format":3'), "Upgrade ndse"),
        (resealed(lambda model: model.pop("copula")), "copula"),
        (resealed(lambda model: model.pop("chain")), "chain"),
        (resealed(point_past_the_last_node), "trees"),
    ],
)
def test_a_damaged_model_gets_a_clear_error(damage, message, tmp_path):
    (tmp_path / "model.json").write_text(damage((FORMAT_1 / "model.json").read_text()))
    with pytest.raises(ndse.InputError, match=message):
        ndse.load_model(tmp_path)


def test_a_folder_without_a_model_says_which_have_one(tmp_path):
    with pytest.raises(ndse.InputError, match="folder of a twin"):
        ndse.load_model(tmp_path)
