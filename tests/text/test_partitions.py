"""Texts on Dask, with no cluster."""

import subprocess
import sys

import numpy as np
import pytest

from sklearn_topics.text import (
    EqualVarianceTransformer,
    LogEntropyTransformer,
    TopicVectorizer,
    _partitions,
)

dask = pytest.importorskip("dask")
bag = pytest.importorskip("dask.bag")


@pytest.fixture(autouse=True)
def _no_processes():
    with dask.config.set(scheduler="synchronous"):
        yield


def as_bag(*partitions):
    return bag.from_delayed([dask.delayed(list)(partition) for partition in partitions])


def test_the_sample_does_not_depend_on_order_or_partitions(monkeypatch):
    monkeypatch.setattr(_partitions, "SAMPLE_SIZE", 200)
    texts = [f"word{i % 97} other{i}" for i in range(1000)]
    shuffled = np.random.default_rng(0).permutation(texts).tolist()
    sample = _partitions.sample_texts(as_bag(texts))
    assert 150 < len(sample) < 250
    assert _partitions.sample_texts(as_bag(shuffled[:300], [], shuffled[300:])) == sample


def test_repeated_texts_are_sampled_in_proportion(monkeypatch):
    monkeypatch.setattr(_partitions, "SAMPLE_SIZE", 100)
    cycle = ["cat mouse", "bond stock", ["comet", "orbit"], "flour yeast"]
    sample = _partitions.sample_texts(as_bag(cycle * 100))
    assert [sample.count(document) for document in cycle] == [25] * 4


@pytest.mark.parametrize("weighting", [None, "equal_variance", "log_entropy"])
def test_empty_partitions(weighting):
    texts = ["cat mouse cat", "bond stock", "cat stock"]
    vectorizer = TopicVectorizer(weighting=weighting)
    expected = vectorizer.fit_transform(texts).toarray()
    found = vectorizer.fit_transform(as_bag([], texts[:2], [], texts[2:], [])).compute()
    np.testing.assert_allclose(found.toarray(), expected)


@pytest.mark.parametrize("kind", [EqualVarianceTransformer, LogEntropyTransformer])
def test_a_weighting_of_a_dask_array_equals_that_in_memory(kind):
    counts = TopicVectorizer().fit_transform(as_bag(["cat mouse cat"], [], ["cat stock", "bond"]))
    expected = kind().fit_transform(counts.compute()).toarray()
    np.testing.assert_allclose(kind().fit_transform(counts).compute().toarray(), expected)
    with pytest.raises(ValueError, match="no documents"):
        kind().fit(counts.blocks[1])


def test_dasks_configuration_stays_intact():
    code = """
import dask, dask.bag
from sklearn_topics.text import TopicVectorizer
dask.config.set(scheduler="threads")
TopicVectorizer().fit(dask.bag.from_sequence(["cat mouse", "bond stock"]))
import distributed
assert dask.config.get("distributed.comm.timeouts.connect")
assert dask.config.get("distributed.admin.large-graph-warning-threshold") != "1 TB"
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)
