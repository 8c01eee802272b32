"""
Steer topics with seed words and tags
=====================================

Two ways to tell a model what you know: a few words of the subjects that you expect, and the tags
that your documents already have.
"""

# %%
# Seed words
# ----------
# The first three topics get two words each. The model finds the rest of their words, and the other
# nine topics, by itself.
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import train_test_split

from sklearn_topics import ARTMTransformer, TopicModel, edit_topics
from sklearn_topics.datasets import load_docstrings
from sklearn_topics.inspection import top_words
from sklearn_topics.plot import TopWordsDisplay
from sklearn_topics.text import TopicVectorizer

docstrings = load_docstrings()
seeds = {
    "Signals": ["filter", "frequency"],
    "Clustering": ["cluster", "clustering"],
    "Linear algebra": ["eigenvalues", "decomposition"],
}
seeded = TopicModel(ARTMTransformer(12, seed_words=list(seeds.values())), random_state=0)
seeded = edit_topics(seeded.fit(docstrings.data), names=dict(enumerate(seeds)))
TopWordsDisplay.from_estimator(seeded, topics=[0, 1, 2])
plt.show()

# %%
# Tags as a modality
# ------------------
# Each docstring is tagged with its subpackage. A ``ColumnTransformer`` makes the text and the tags
# two modalities, so that every topic has both words and tags.
frame = pd.DataFrame({"text": docstrings.data})
frame["tags"] = [[docstrings.target_names[label]] for label in docstrings.target]
train, test = train_test_split(frame, random_state=0)

columns = ColumnTransformer(
    [
        ("text", TopicVectorizer(), "text"),
        ("tags", TopicVectorizer(stop_words=None, max_df=1.0), "tags"),
    ]
)
tagger = TopicModel(ARTMTransformer(40, modality_weights={"tags": 30}), columns, random_state=0)
tagger.fit(train)
tags, words = top_words(tagger, 1, modality="tags"), top_words(tagger, 6, modality="text")
for topic in range(8):
    print(f"{tags[topic][0]:25}", *words[topic])

# %%
# Predict tags from text
# ----------------------
# One tag has little say among a hundred words, unless its modality gets more weight. The test
# documents come without their tags.
weights, accuracies = [1, 3, 10, 30, 100], []
for weight in weights:
    tagger.set_params(estimator__modality_weights={"tags": weight}).fit(train)
    predicted = tagger.predict_modality(test[["text"]], "tags").idxmax(axis=1)
    accuracies.append((predicted == test["tags"].str[0]).mean())

figure, ax = plt.subplots(figsize=(6, 3.5), layout="constrained")
ax.plot(weights, accuracies, marker="o")
ax.set(xscale="log", xlabel="Weight of the tags", ylabel="Share of tags predicted correctly")
ax.set_xticks(weights, map(str, weights))
ax.minorticks_off()
plt.show()
