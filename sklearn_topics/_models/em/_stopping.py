"""When offline EM has made enough passes."""

import numpy as np

from ..._core._corpus import Corpus, keep_words, sample_size
from ..._core._dask import AnyCorpus
from ..._core._parallel import Workers
from ..._core._sample_weights import scaled
from ...regularizers._base import Regularizer
from .._completion import held_out_log_likelihood

# Passes go on making topics more distinct after they predict best, which is worth this loss of
# log-likelihood per token.
_MOST_OVERFITTING = 0.04
# The documents that are checked for it: few beside a pass, but enough to see such a change.
_PROBED_SHARE = 0.04
_FEWEST_PROBED = 100


class Stopping:
    """Stop when the training perplexity settles, or when the topics overfit.

    With many topics for the documents' length, EM splits the vocabulary ever more finely, so that
    each word can choose its own topic. Training perplexity rewards that. Document completion does
    not, even on training documents, so none need be held out.
    """

    def __init__(
        self, corpus: AnyCorpus, regularizers: list[Regularizer], tol: float, workers: Workers
    ) -> None:
        self._tol, self._workers = tol, workers
        self._settled = max((regularizer._last_change for regularizer in regularizers), default=0)
        self._perplexities: list[float] = []
        self._best_completion = -np.inf
        self._probe = None
        # Pruning is meant to cost perplexity.
        if tol and corpus.n_entries and not any(item._prunes for item in regularizers):
            self._is_used = corpus.word_totals > 0
            self._probe = keep_words(scaled(_choose_probe(corpus), -1), self._is_used)

    def is_done(self, n_pass: int, perplexity: float, components: np.ndarray) -> bool:
        self._perplexities.append(perplexity)
        if len(self._perplexities) >= 3 and n_pass >= self._settled + 3:
            changes = np.diff(np.log(self._perplexities[-3:]))
            if abs(changes).max() < self._tol:
                return True
        if self._probe is None or n_pass <= self._settled:
            return False
        if not self._is_used.all():
            components = components.T[self._is_used].T
        completion = held_out_log_likelihood(self._probe, components, self._workers)
        self._best_completion = max(self._best_completion, completion)
        return completion < self._best_completion - _MOST_OVERFITTING


def _choose_probe(corpus: AnyCorpus) -> Corpus:
    """Evenly spaced documents."""
    most = sample_size(corpus.n_filled, corpus.n_entries, 0)
    n_probed = min(max(_PROBED_SHARE * corpus.n_filled, _FEWEST_PROBED), most)
    local = corpus if isinstance(corpus, Corpus) else corpus.sample(0, np.random.default_rng(0))
    filled = np.flatnonzero(np.diff(local.indptr))
    return local.take(filled[:: max(int(len(filled) / n_probed), 1)])
