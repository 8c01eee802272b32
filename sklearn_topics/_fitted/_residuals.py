"""What a model's topics leave unexplained in some documents, word by word."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp

from .._core._corpus import Corpus
from .._models._responsibilities import entry_probabilities
from ._documents import Documents
from ._measures import as_distributions

# Documents added to a word's observed and expected numbers, so that a rare word proves little.
_PSEUDO_DOCUMENTS = 3


class Residuals:
    """Documents beside what the topics predict of them, in the largest modality."""

    def __init__(self, documents: Documents) -> None:
        self.documents, topics = documents, documents.topics
        self.columns = topics.modality_columns()
        self.phi = as_distributions(topics.components[:, self.columns], "K")
        self.unigram = topics.topic_shares @ self.phi

    @cached_property
    def corpus(self) -> Corpus:
        if self.phi.shape[1] == self.documents.corpus.n_words:
            return self.documents.corpus
        return Corpus.from_matrix(self.documents.counts[:, self.columns])

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Each entry's probability under its document's mixture."""
        return entry_probabilities(self.corpus, self.phi, self.documents.mixtures)

    @cached_property
    def expected_totals(self) -> np.ndarray:
        """Each word's total in documents of these lengths and mixtures."""
        return (self.corpus.document_totals @ self.documents.mixtures) @ self.phi

    @cached_property
    def log_excess(self) -> np.ndarray:
        """How much more often than expected the other documents use each word, as a log ratio."""
        n_others = np.maximum(self.corpus.document_frequencies - 1, 0)
        expected = n_others * self.expected_totals / (self.corpus.word_totals + 1e-30)
        return np.log((n_others + _PSEUDO_DOCUMENTS) / (expected + _PSEUDO_DOCUMENTS))

    def sum_by_document(self, values: np.ndarray) -> np.ndarray:
        """Add up one value for each entry."""
        entries = values, self.corpus.words, self.corpus.indptr
        return sp.csr_array(entries, (self.corpus.n_documents, self.corpus.n_words)).sum(axis=1)
