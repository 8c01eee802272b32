"""
Search by meaning with LSI
==========================

Latent semantic indexing puts words that occur together close to each other. A query can then
find documents that use other words for the same thing. Here the documents are the docstrings of
NumPy, SciPy and scikit-learn.
"""

# %%
# Fit
# ---
# Log-entropy weights keep frequent words and long documents from taking over.
import matplotlib.pyplot as plt
import numpy as np
from sklearn.pipeline import make_pipeline

from sklearn_topics import LSI
from sklearn_topics.datasets import load_docstrings
from sklearn_topics.inspection import DocumentIndex, similar_words
from sklearn_topics.text import LogEntropyTransformer, TopicVectorizer

docstrings = load_docstrings()
model = make_pipeline(TopicVectorizer(), LogEntropyTransformer(), LSI(100, random_state=0))
model.fit(docstrings.data)
print(f"100 topics reconstruct {model.score(docstrings.data):.0%} of the weighted matrix.")

# %%
# Search
# ------
index = DocumentIndex(model, docstrings.data)
names = np.array(docstrings.document_ids)
queries = ["remove noise from a signal", "area under a curve", "shortest route through a graph"]
for query in queries:
    print(f"{query}:", *names[index.query(query, top_n=4)["document"]], sep="\n    ")

# %%
# Similar words
# -------------
# These neighbours are what lets a query match a document without sharing a word with it.
words = ["fourier", "eigenvalues", "cluster"]
figure, axes = plt.subplots(1, len(words), figsize=(10, 3), sharex=True, layout="constrained")
for word, ax in zip(words, axes, strict=True):
    neighbours = similar_words(model, word, top_n=8)
    ax.barh(neighbours["word"], neighbours["similarity"])
    ax.invert_yaxis()
    ax.set(title=f"Words like “{word}”", xlabel="Cosine similarity")
plt.show()
