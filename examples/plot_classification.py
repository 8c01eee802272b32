"""
Topics as features for a classifier
===================================

A topic model turns thousands of word counts into a few dozen features, and needs no labels to do
so. That helps most when texts are plentiful and labels are scarce. Here a classifier tells which
subpackage of NumPy, SciPy or scikit-learn a docstring comes from.
"""

# %%
# Learn topics without labels
# ---------------------------
# We keep the larger subpackages, and set a third of their docstrings aside for testing.

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_topics import GibbsLDA, TopicModel
from sklearn_topics.datasets import load_docstrings
from sklearn_topics.inspection import describe_topics

docstrings = load_docstrings()
is_kept = np.bincount(docstrings.target)[docstrings.target] >= 60
texts = np.array(docstrings.data, dtype=object)[is_kept]
labels = np.array(docstrings.target_names)[docstrings.target[is_kept]]
train, test, train_labels, test_labels = train_test_split(
    texts, labels, test_size=1 / 3, stratify=labels, random_state=0
)
topics = TopicModel(GibbsLDA(30), random_state=0).fit(train)

# %%
# Classify with few labels
# ------------------------
# ``FrozenEstimator`` keeps the topics as they are while the classifier is fitted. The square root
# gives a document's lesser topics more say. For comparison, the same classifier gets the TF-IDF of
# every word.

on_topics = make_pipeline(
    FrozenEstimator(topics), FunctionTransformer(np.sqrt), LogisticRegression(C=10, max_iter=1000)
)
words = make_pipeline(FrozenEstimator(topics.vectorizer_), TfidfTransformer()).fit(train)
on_words = make_pipeline(FrozenEstimator(words), LogisticRegression(C=10, max_iter=1000))

sizes = [30, 60, 120, 240, 480]
fig, ax = plt.subplots(layout="constrained")
for name, classifier in {"30 topics": on_topics, "TF-IDF of all words": on_words}.items():
    accuracies = []
    for size in sizes:
        draws = StratifiedShuffleSplit(3, train_size=size, random_state=0)
        scores = [
            classifier.fit(train[rows], train_labels[rows]).score(test, test_labels)
            for rows, _ in draws.split(train, train_labels)
        ]
        accuracies.append(np.mean(scores))
    ax.plot(sizes, accuracies, marker="o", label=name)
ax.set(xscale="log", xlabel="Labelled documents", ylabel="Accuracy on the test set")
ax.set_xticks(sizes, map(str, sizes))
ax.minorticks_off()
ax.legend()
plt.show()

# %%
# Read the classifier
# -------------------
# Each coefficient belongs to a topic, so we can see what speaks most for each subpackage. The
# inspection functions find the topic model inside the pipeline.

regression = on_topics.fit(train, train_labels)[-1]
topic_labels = describe_topics(on_topics)["label"].to_numpy()
print(pd.Series(topic_labels[regression.coef_.argmax(axis=1)], regression.classes_).to_string())
