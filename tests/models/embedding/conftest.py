import os
from itertools import product

import numpy as np
import pytest

from sklearn_topics import BERTopic, Top2Vec
from sklearn_topics.text import embed

# Compiling UMAP takes a minute. On corpora this small, a few epochs in plain Python are quicker.
os.environ.setdefault("NUMBA_DISABLE_JIT", "1")

SUBJECTS = [
    ["cat", "dog", "kitten", "puppy", "hamster", "rabbit"],
    ["inflation", "mortgage", "dividend", "interest rate", "stock market", "pension fund"],
    ["galaxy", "comet", "nebula", "asteroid", "supernova", "black hole"],
]


@pytest.fixture(autouse=True)
def _few_epochs(monkeypatch):
    for preset in BERTopic, Top2Vec:
        monkeypatch.setitem(preset._defaults["reducer"], "n_epochs", 30)


@pytest.fixture(scope="session")
def prose():
    """90 sentences on three subjects, embedded by the real encoder, and their subjects."""
    rows = [
        (f"A story about the {first} and the {second}", subject)
        for subject, words in enumerate(SUBJECTS)
        for first, second in product(words, words)
        if first != second
    ]
    texts, subjects = zip(*rows, strict=True)
    return embed(texts, verbose=0), np.array(subjects)


@pytest.fixture(scope="session")
def planted():
    """Makes texts whose embeddings scatter around a few directions, and gives their labels."""

    def make(n_documents, n_topics, noise=1.0):
        rng = np.random.default_rng(0)
        labels = rng.permutation(n_documents) % n_topics
        centres = rng.normal(size=(n_topics, 64))
        embeddings = centres[labels] + noise * rng.normal(size=(n_documents, 64))
        names = ["".join(letters) for letters in product("klmnpr", "aeiou", "vxz")]
        endings = rng.choice(names[:10], (n_documents, 8))
        texts = [" ".join(names[k] + row) for k, row in zip(labels, endings, strict=True)]
        return embed(texts, embeddings=embeddings), labels

    return make
