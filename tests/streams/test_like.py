import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

import ndse
from ndse.datasets import reference
from ndse.streams.drawing import TRAITS
from ndse.streams.mixture import bundled_mixture


def vectors(datasets, features):
    extract = ndse.extractor(features)
    return pd.DataFrame([extract(*one) for one in datasets], columns=extract.names)


def test_a_stream_like_the_corpus_is_distributed_as_it_is():
    """This also fails if the prior has changed, and scripts/stream_prior.py has not been run."""
    made, real = vectors(ndse.stream(like="corpus", count=300), "behaviour"), reference.table("behaviour")
    distances = [ks_2samp(made[name], real.column(name)).statistic for name in real.names]
    assert np.mean(distances) < 0.11 and max(distances) < 0.25


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_bundled_priors_have_every_reference_dataset(task):
    components = bundled_mixture(task).components
    assert {one.record["given"] for one in components} >= {entry.key for entry in reference.entries(task)}
    assert all(one.traits.shape[1] == TRAITS for one in components)


def test_a_stream_like_a_table_resembles_it():
    made = vectors(ndse.stream(like="iris", count=30), "behaviour").median()
    assert 120 < made["nr_inst"] < 180 and made["class_ent"] > 1.5
    assert made["cor.mean"] > 0.45 and made["auroc_neighbours"] > 0.9


def test_a_frame_of_partial_vectors_is_enough():
    frame = pd.DataFrame({"nr_inst": [50, 200], "nr_attr": [5, 5], "cor.mean": [0.7, 0.1], "skewness.mean": [0, 1.5]})
    made = vectors(ndse.stream(like=frame.add_prefix("feature_"), count=60), list(frame))
    medians = made.groupby(made["nr_inst"] > 100).median().reset_index(drop=True)
    assert (abs(medians - frame) <= [20, 1, 0.12, 0.5]).all(axis=None)


def test_a_component_owes_nothing_to_the_rest_of_its_collection():
    first, second = ({"nr_inst": 40, "nr_attr": 3, "cor.mean": value} for value in (0.2, 0.6))
    alone, both = (ndse.stream(like=like)._sampler.mixture.components for like in ([second], [first, second]))
    assert np.array_equal(alone[0].traits, both[1].traits)


def test_an_unreadable_file_is_left_out_unless_it_is_alone(tmp_path, notices):
    (empty := tmp_path / "empty.csv").write_text("")
    assert next(ndse.stream(like=[empty, "56"])).X.shape[1] > 8
    assert "empty is left out of `like=`" in notices.text
    with pytest.raises(ndse.InputError, match=r"empty\.csv"):
        ndse.stream(like=empty)
