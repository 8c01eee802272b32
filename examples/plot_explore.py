"""
Choose the number of topics, drop the junk and explore
======================================================

From a list of texts to a page that a colleague can open, on the docstrings of NumPy, SciPy and
scikit-learn.
"""

# %%
# How many topics?
# ----------------
# Each count is scored on documents that its model has not seen. The recommendation is the fewest
# topics that are about as coherent as the best.
import matplotlib.pyplot as plt

from sklearn_topics import ARTMTransformer, TopicModel, edit_topics
from sklearn_topics.datasets import load_docstrings
from sklearn_topics.inspection import describe_topics
from sklearn_topics.model_selection import select_n_topics
from sklearn_topics.plot import TopicCountDisplay, TopicExplorer, TopicMapDisplay, TopWordsDisplay

docstrings = load_docstrings()
texts = docstrings.data

model = TopicModel(ARTMTransformer(random_state=0))
selection = select_n_topics(model, texts, [5, 10, 20, 40])
TopicCountDisplay.from_selection(selection)
plt.show()

# %%
# Drop the junk
# -------------
# Most corpora give a few topics of debris or boilerplate. ``describe_topics`` flags debris and
# copied text. Stock phrases show as low exclusivity: their words are common in other topics too.
# Read such topics before you drop them.
model.set_params(estimator__n_components=selection.n_components).fit(texts)
table = describe_topics(model, texts)
junk = table[table["junk"] | (table["exclusivity"] < 0.25)]
print(junk[["words", "exclusivity"]].to_string())

model = edit_topics(model, drop=junk.index)

# %%
# Look at what is left
# --------------------
largest = describe_topics(model, texts).nlargest(10, "share").index
TopWordsDisplay.from_estimator(model, top_n=8, topics=largest)
plt.show()

# %%
TopicMapDisplay.from_estimator(model, texts)
plt.show()

# %%
# Explore
# -------
# Choose a topic to read its words and documents, and then name, merge or drop it.
# ``explorer.save("topics.html")`` writes this page as one file, without the documents' text.
packages = [docstrings.target_names[code] for code in docstrings.target]
explorer = TopicExplorer.from_estimator(model, texts, groups=packages, title="Docstrings")
explorer  # noqa: B018 (a notebook shows a cell's last value)
