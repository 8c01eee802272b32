"""
PLSA against regularized ARTM
=============================

Both models have the same solver. ARTM's default regularizers make the topics sparser and more
distinct, at a small cost in perplexity.

The documents here are docstrings. To use any corpus in the UCI bag-of-words format, give its two
files::

    python examples/plot_plsa_and_artm.py docword.kos.txt.gz vocab.kos.txt
"""

# %%
# Read the corpus
# ---------------
import sys

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.model_selection import train_test_split

from sklearn_topics import PLSA, ARTMTransformer, metrics
from sklearn_topics.datasets import load_docstrings
from sklearn_topics.inspection import match_topics, top_words
from sklearn_topics.io import read_uci
from sklearn_topics.text import TopicVectorizer

match sys.argv[1:]:
    case [] | ["-f", _]:  # a notebook's kernel is started with -f
        vectorizer = TopicVectorizer()
        X = vectorizer.fit_transform(load_docstrings().data)
        words = vectorizer.get_feature_names_out()
    case [docword, vocab]:
        corpus = read_uci(docword, vocab)
        X, words = corpus.data, corpus.feature_names
    case _:
        sys.exit(f"Usage: python {sys.argv[0]} [DOCWORD VOCAB]")

train, test = train_test_split(X, test_size=0.2, random_state=0)
print(f"{X.shape[0]:,} documents, {X.shape[1]:,} words")

# %%
# Fit both
# --------
# ARTM with all three taus at 0 is PLSA. We write it so because only ``ARTMTransformer`` records
# diagnostics. Both make 20 passes, to show what happens after the point where they would stop.
shared = {"diagnostics": True, "max_iter": 20, "tol": 0, "random_state": 0}
watched = {
    "PLSA": ARTMTransformer(20, tau_phi=0, tau_theta=0, tau_decorrelation=0, **shared),
    "ARTM": ARTMTransformer(20, **shared),
}
titles = {
    "perplexity": "Training perplexity",
    "phi_sparsity": "Share of zeros in topics",
    "theta_sparsity": "Share of zeros in mixtures",
    "diversity": "Diversity of top words",
}
figure, axes = plt.subplots(2, 2, figsize=(8, 5.5), sharex=True, layout="constrained")
for name, model in watched.items():
    history = model.fit(train).history_
    for ax, (key, title) in zip(axes.flat, titles.items(), strict=True):
        ax.plot(range(1, model.n_iter_ + 1), history[key], label=name)
        ax.set(title=title, xticks=[1, 5, 10, 15, 20])
axes[0, 0].legend()
figure.supxlabel("Pass")
plt.show()

# %%
# Score them on unseen documents
# ------------------------------
# Now with the defaults. Lower perplexity is better, and higher coherence and diversity.
plsa = PLSA(20, random_state=0).fit(train)
artm = ARTMTransformer(20, random_state=0).fit(train)
scores = {
    name: {
        "passes": model.n_iter_,
        "perplexity": round(metrics.perplexity(model, test)),
        "coherence": metrics.coherence(model, test).mean(),
        "diversity": metrics.diversity(model),
        "topics per document": (model.transform(test) > 0.01).sum(axis=1).mean(),
    }
    for name, model in {"PLSA": plsa, "ARTM": artm}.items()
}
print(pd.DataFrame.from_dict(scores, orient="index").round(2).to_string())

# %%
# Read the difference
# -------------------
# These are the five topics that the regularizers changed most.
plsa_words, artm_words = (top_words(model, 8, feature_names=words) for model in (plsa, artm))
for pair in match_topics(plsa, artm).nsmallest(5, "similarity").itertuples():
    print("PLSA:", *plsa_words[pair.topic])
    print("ARTM:", *artm_words[pair.match], end="\n\n")
