"""A small model of each kind, fitted to invented documents.

``python tests/saved_models/make.py`` saves them. Saved files name ``encode``, so keep it as it is.
"""

from functools import cache

import numpy as np
import pandas as pd
from sklearn import decomposition
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

import sklearn_topics as topics
from sklearn_topics import regularizers
from sklearn_topics._fitted._unwrap import unwrap
from sklearn_topics.datasets import make_topics
from sklearn_topics.text import LogEntropyTransformer, TopicVectorizer

N_DOCUMENTS = 400
SUBJECTS = [
    ["cat", "cats", "dog", "hamster", "rabbit", "parrot", "guinea pig"],
    ["tea", "milk", "coffee", "juice", "water", "cocoa", "ginger beer"],
    ["moon", "orbit", "orbits", "rocket", "comet", "planet", "black hole"],
]
COLUMNS = [f"text__word{i}" for i in range(18)] + [f"year__{2000 + i}" for i in range(6)]


def _texts():
    rng = np.random.default_rng(0)
    mixtures = rng.dirichlet([0.15, 0.1, 0.05], N_DOCUMENTS)
    return [" ".join(rng.choice(SUBJECTS[t]) for t in rng.choice(3, 12, p=p)) for p in mixtures]


DATA = {
    "counts": make_topics(N_DOCUMENTS, 24, 3, topic_word_prior=0.5, random_state=0).data.toarray(),
    "texts": _texts(),
}
DATA["frame"] = pd.DataFrame({"body": DATA["texts"]}).assign(
    pets=lambda frame: np.where(frame["body"].str.contains("cat"), "yes", "no"),
    date=lambda frame: pd.to_datetime(frame["body"].str.count("tea"), unit="D"),
)
_COVARIATES = {"text": "body", "prevalence": ["pets", "date"], "content": "pets"}


def encode(texts):
    """An encoder that needs no download: how often each letter occurs."""
    return np.array([[text.count(c) for c in "abcdeghiklmnoprstuw"] for text in texts], float)


def _regularized():
    objects = [
        regularizers.BalanceLabels(0.1, relative=True, modalities="year"),
        regularizers.DecorrelatePhi(topics=[0, 1]),
        regularizers.ImproveCoherence(modalities="text"),
        regularizers.KeepTopWords(n_words=15, start=2),
        regularizers.SeedWords({1: ["word3"]}),
        regularizers.SelectTopics(0.01, relative=True),
        regularizers.SmoothOverTime(modalities="year"),
        regularizers.SmoothSparsePhi(0.1, distribution={"word1": 2.0}, modalities="text"),
        regularizers.SmoothSparseTheta(0.5, distribution=[1, 2, 3], schedule=[0.5, 1]),
    ]
    return topics.ARTMTransformer(
        4,
        n_background_topics=1,
        regularizers=[(type(item).__name__, item) for item in objects],
        modality_weights={"year": 2},
        feature_names=COLUMNS,
        random_state=0,
    )


_EMBEDDING = {"n_components": 3, "encoder": encode, "random_state": 0}
# UMAP takes long to compile, and no fitted reducer is saved.
_DENSITY = {**_EMBEDDING, "reducer": "passthrough"}
_GIBBS = {"max_iter": 50, "random_state": 0}

# Each model's name, its input, and how to make it.
UNFITTED = {
    "PLSA": ("counts", lambda: topics.PLSA(3, random_state=0)),
    "ARTMTransformer": ("counts", lambda: topics.ARTMTransformer(3, random_state=0)),
    "regularized": ("counts", _regularized),
    "GibbsLDA": (
        "counts",
        lambda: topics.GibbsLDA(3, seed_words=[["word3"]], feature_names=COLUMNS, **_GIBBS),
    ),
    "DMM": ("counts", lambda: topics.DMM(3, random_state=0)),
    "LSI": ("counts", lambda: topics.LSI(3, random_state=0)),
    "NMF": ("counts", lambda: topics.NMF(3, alpha_W=0.001, l1_ratio=0.5, random_state=0)),
    "TopicModel": ("texts", lambda: topics.TopicModel(n_components=3, random_state=0)),
    "covariates": (
        "frame",
        lambda: topics.TopicModel(n_components=3, **_COVARIATES, random_state=0),
    ),
    "stems_and_phrases": (
        "texts",
        lambda: topics.TopicModel(
            topics.NMF(3, random_state=0), TopicVectorizer(word_forms="stem", phrases=True)
        ),
    ),
    "Pipeline": (
        "texts",
        lambda: make_pipeline(
            CountVectorizer(), LogEntropyTransformer(), topics.LSI(3, random_state=0)
        ),
    ),
    "TopicTree": ("texts", lambda: topics.TopicTree(topics.TopicModel(), (2, 3), random_state=0)),
    "EmbeddingTopics": ("texts", lambda: topics.EmbeddingTopics(**_EMBEDDING)),
    "BERTopic": ("texts", lambda: topics.BERTopic(**_DENSITY)),
    "Top2Vec": ("texts", lambda: topics.Top2Vec(**_DENSITY)),
    "edited": ("texts", lambda: topics.TopicModel(topics.GibbsLDA(5, **_GIBBS))),
    "edited_scikit_learn": ("counts", lambda: decomposition.TruncatedSVD(5, random_state=0)),
}


def data(name):
    return DATA[UNFITTED[name][0]]


def from_json(X):
    """The documents as make.py recorded them: a dict stands for a data frame."""
    return pd.DataFrame(X) if isinstance(X, dict) else X


@cache
def fitted(name):
    model = UNFITTED[name][1]().fit(data(name))
    if name.startswith("edited"):
        return topics.edit_topics(model, names={0: "first"}, merge=[[1, 2]], drop=[4])
    return model


def outputs(model, X):
    """What a saved model must go on giving, as plain lists."""
    results = {"transform": model.transform(X), "names": model.get_feature_names_out()}
    for method in ("score", "predict", "outlier_score"):
        if hasattr(model, method):
            results[method] = getattr(model, method)(X)
    if "score" in results and isinstance(model, topics.TopicModel):
        # The files hold the score of the estimator inside, which was once the model's own.
        inner = unwrap(model)
        results["score"] = inner.family.score(inner.vectorize(X))
    if getattr(model, "modality_weights", None):
        results["predict_modality"] = model.predict_modality(X, "year")
    return {name: np.asarray(result).tolist() for name, result in results.items()}
