"""
Streaming and Dask
==================

One corpus, fitted in memory, in batches, and as a Dask array. Needs the extra ``dask``.
"""

# %%
import dask.array as da
import matplotlib.pyplot as plt

from sklearn_topics import ARTMTransformer
from sklearn_topics.datasets import make_topics

X = make_topics(41_000, 3000, 20, document_length=40, random_state=0).data
train, test = X[:40_000], X[40_000:]
in_memory = ARTMTransformer(20, random_state=0).fit(train)

# %%
# In batches
# ----------
# Only one batch is needed at a time. The readers in ``sklearn_topics.io`` yield them from files.
streamed = ARTMTransformer(20, total_samples=40_000, random_state=0)
seen, perplexities = [], []
for start in range(0, 40_000, 2000):
    streamed.partial_fit(train[start : start + 2000])
    seen.append(streamed.n_samples_seen_)
    perplexities.append(streamed.perplexity(test))

# %%
# As a Dask array
# ---------------
# This runs on Dask's local threads. With a ``distributed.Client`` open, it runs on that cluster.
blocks = da.from_array(train, chunks=(10_000, -1), asarray=False)
on_dask = ARTMTransformer(20, random_state=0).fit(blocks)

# %%
_, ax = plt.subplots(layout="constrained")
ax.plot(seen, perplexities, marker="o", label="streamed, one pass")
ax.axhline(in_memory.perplexity(test), color="C1", label="in memory")
ax.axhline(on_dask.perplexity(test), color="C2", linestyle="--", label="Dask")
ax.set(xlabel="Documents seen", ylabel="Held-out perplexity")
ax.legend()
plt.show()
