import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from subjects import TEXTS, fitted, short_texts, topic_of

from sklearn_topics import NMF, PLSA, ARTMTransformer, GibbsLDA, TopicModel
from sklearn_topics.datasets import make_topics
from sklearn_topics.inspection import describe_topics, topic_stability

PLANTED = make_topics(400, 400, 5, document_length=60, random_state=0)


def shuffled(X):
    entries = X.tocoo()
    rows, columns = (np.repeat(index, entries.data.astype(int)) for index in entries.coords)
    columns = np.random.default_rng(0).permutation(columns)
    return sp.csr_array((np.ones(len(rows)), (rows, columns)), X.shape)


@pytest.mark.parametrize("estimator", [ARTMTransformer, GibbsLDA, NMF])
@pytest.mark.parametrize(
    ("X", "n_topics"), [(PLANTED.data, 5), (short_texts(2000, 10), 10)], ids=["long", "short"]
)
def test_planted_topics_are_stable_and_those_of_shuffled_words_are_not(estimator, X, n_topics):
    model, noise = estimator(n_topics, random_state=0), shuffled(X)
    assert topic_stability(model.fit(X), X).min() > 0.9
    assert topic_stability(model.fit(noise), noise).mean() < 0.3


def test_real_topics_stand_out_from_surplus_ones():
    X = sp.block_diag([PLANTED.data, shuffled(PLANTED.data)], format="csr")
    model = ARTMTransformer(9, random_state=0).fit(X)
    is_real = model.components_[:, :400].sum(axis=1) > 0.5
    stability = topic_stability(model, X)
    assert np.median(stability[is_real]) > 0.9 > stability[~is_real].max()


def test_neither_copies_nor_a_given_start_make_noise_stable():
    noise = shuffled(PLANTED.data[:150])
    copied = sp.vstack([noise] * 6)
    model = PLSA(5, random_state=0).fit(copied)
    assert topic_stability(model, copied).max() < 0.3
    model.set_params(init=model.components_)
    assert topic_stability(model, copied).max() < 0.3


def test_every_kind_of_model_finds_its_main_subject_again(model):
    stability = topic_stability(model, iter(["", *TEXTS]))
    assert stability.shape == (3,)
    assert ((stability >= 0) & (stability <= 1)).all()
    assert stability[topic_of(model)["pets"]] > 0.8


def test_the_threads_and_the_order_of_documents_change_nothing():
    model = PLSA(8, random_state=0).fit(PLANTED.data)
    expected = topic_stability(model, PLANTED.data, n_jobs=1)
    assert_array_equal(topic_stability(model, PLANTED.data[::-1], n_jobs=3), expected)


def test_describe_topics_measures_or_shows_it():
    model = fitted("PLSA")
    stability = topic_stability(model, TEXTS)
    assert "stability" not in describe_topics(model, TEXTS)
    assert_array_equal(describe_topics(model, TEXTS, stability=True)["stability"], stability)
    assert_array_equal(describe_topics(model, stability=stability)["stability"], stability)
    with pytest.raises(ValueError, match="needs X"):
        describe_topics(model, stability=True)
    with pytest.raises(ValueError, match="each of the 3 topics"):
        describe_topics(model, stability=[1, 1])


def test_a_model_of_a_data_frame():
    frame = pd.DataFrame({"body": TEXTS, "party": ["left", "right"] * 30})
    model = TopicModel(n_components=3, text="body", prevalence=["party"], random_state=0)
    assert np.median(topic_stability(model.fit(frame), frame)) > 0.9
