import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics.pairwise import cosine_similarity
from subjects import SUBJECTS, TEXTS, encode, fitted, with_topics

from sklearn_topics import EmbeddingTopics
from sklearn_topics.inspection import similar_words
from sklearn_topics.text import embed


def test_neighbours_are_of_the_same_subject(model):
    table = similar_words(model, "Moon", 5)
    assert set(table["word"]) == set(SUBJECTS["space"][1:])
    assert table["similarity"].is_monotonic_decreasing


def test_a_rare_word_does_not_win_by_chance():
    model = with_topics([[100, 0.1, 90, 0], [0, 0, 1, 100]])
    table = similar_words(model, "cat", feature_names=["cat", "ctas", "dog", "tea"])
    assert table["word"].tolist() == ["dog", "ctas"]


def test_lsi_compares_coordinates_scaled_by_singular_values():
    model = TruncatedSVD(3, random_state=0).fit(np.random.default_rng(0).random((20, 6)))
    cosines = cosine_similarity(model.components_.T * model.singular_values_)[0, 1:]
    table = similar_words(model, "a", feature_names=list("abcdef"))
    assert_allclose(table["similarity"], np.sort(cosines)[::-1])


def test_an_embedding_model_compares_embeddings():
    table = similar_words(fitted("embeddings"), "cat", 3)
    expected = cosine_similarity(encode(["cat"]), encode(table["word"]))[0]
    assert_allclose(table["similarity"], expected, rtol=1e-5)


def test_embeddings_without_their_encoder_leave_the_topics_to_compare():
    model = EmbeddingTopics(3, random_state=0).fit(embed(TEXTS, embeddings=encode(TEXTS)))
    assert set(similar_words(model, "moon")["word"]) == set(SUBJECTS["space"][1:])


def test_words_of_one_modality_find_those_of_another():
    model = with_topics([[1, 0, 1, 1, 0], [0, 1, 0, 0, 1]])
    words = ["tags__pets", "tags__food", "text__cat", "text__dog", "text__tea"]
    table = similar_words(model, "text__tea", modality="tags", feature_names=words)
    assert table["word"].tolist() == ["food"]


def test_an_unknown_word_is_named():
    with pytest.raises(ValueError, match=r"Unknown word 'rockte'.*Did you mean 'rocket'"):
        similar_words(fitted("sklearn NMF"), "rockte")
    with pytest.raises(ValueError, match="'b' has no weight"):
        similar_words(with_topics([[1, 0]]), "b", feature_names=["a", "b"])
