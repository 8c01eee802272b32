"""
Topics of short texts, from their embeddings
============================================

One-line summaries share too few words for a model of word counts. A sentence model knows that
"eigenvalues" and "Cholesky" belong together before it has seen the corpus.

This needs the extra ``embeddings``, and downloads the encoder on first use.
"""

# %%
# Encode the texts once. Every later step takes the result in place of the texts.
import matplotlib.pyplot as plt

from sklearn_topics import EmbeddingTopics
from sklearn_topics.datasets import load_docstrings
from sklearn_topics.inspection import DocumentIndex, describe_topics
from sklearn_topics.plot import TopWordsDisplay
from sklearn_topics.text import embed

first_lines = (text.split("\n")[0] for text in load_docstrings().data)
# Functions written in C start with their signatures, not with a sentence.
summaries = sorted({line for line in first_lines if line.endswith(".")})
X = embed(summaries, verbose=0)

# %%
# Ask for twelve topics. Without a number, the model chooses one.
model = EmbeddingTopics(12, random_state=0).fit(X)
print(describe_topics(model, X)[["label", "share"]].to_string())
TopWordsDisplay.from_estimator(model)
plt.show()

# %%
# A query finds documents by their meaning, even with no word in common.
print(DocumentIndex(model, X).query("get rid of the hiss in a recording", top_n=5).to_string())

# %%
# Every document has a topic. A separate score tells which ones fit theirs worst.
for row in model.outlier_score(X).argsort()[::-1][:5]:
    print(summaries[row])
