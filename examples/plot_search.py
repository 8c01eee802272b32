"""
Search over topic counts and regularization
===========================================

A topic model is an ordinary scikit-learn estimator, so ``GridSearchCV`` can tune it. Here it
chooses the number of topics and how far they must differ, from raw text, by two held-out scores.
"""

# %%
# The documents are the docstrings of the installed NumPy, SciPy and scikit-learn.

import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from sklearn_topics import ARTMTransformer, coherence_scorer, perplexity_scorer
from sklearn_topics.datasets import load_docstrings
from sklearn_topics.inspection import top_words
from sklearn_topics.model_selection import DocumentKFold, best_tradeoff
from sklearn_topics.text import TopicVectorizer

texts = load_docstrings().data
print(f"{len(texts):,} documents")

# %%
# Coherence asks whether a topic's top words occur together, and perplexity how well the model
# predicts unseen words. ``best_tradeoff`` takes the fewest topics that do well on both. The folds
# are shuffled, since corpora often come sorted, and keep the copies of a document together. The
# multiples of ``"auto"`` suit a corpus of any size, which no fixed numbers do.

search = GridSearchCV(
    Pipeline([("counts", TopicVectorizer()), ("topics", ARTMTransformer(random_state=0))]),
    {
        "topics__n_components": [10, 20, 40],
        "topics__tau_decorrelation": ["0.5*auto", "auto", "2*auto"],
    },
    scoring={"coherence": coherence_scorer, "perplexity": perplexity_scorer},
    refit=best_tradeoff,
    cv=DocumentKFold(),
).fit(texts)

results = search.cv_results_
scores = pd.DataFrame(results["params"]).assign(
    coherence=results["mean_test_coherence"].round(3),
    perplexity=-results["mean_test_perplexity"].round(),
)
print(scores.to_string(index=False))

# %%
# The winner has been refitted on all the documents.

print(f"Best: {search.best_params_}")
for topic, words in enumerate(top_words(search)):
    print(f"{topic:2}  {' '.join(words)}")
