"""What ``partial_fit`` does in EM and in Gibbs sampling, around each one's step on the batch.

A model stands for the counts of words in topics of all the documents that it remembers. A batch
adds its own counts, so a topic moves by the tokens that it takes, beside those that it has seen.
"""

from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from .._core._corpus import Corpus
from .._core._dask import AnyCorpus
from .._core._parallel import Workers
from .._core._validation import check_number, make_generator
from .._core._warnings import warn
from ._new_subjects import Bursts, find_bursts, make_room, propose_topics
from ._probabilistic import ProbabilisticTopicModel
from ._regrouping import Regrouping

# The latest passes or sweeps that a stream keeps, so that the model stays small.
_HISTORY_LENGTH = 1000
# Rarer words are revised at the pace of the whole stream, since their own is mostly chance.
_RARE_OCCURRENCES = 30
# A word of which dropped topics held less than this has a home among the others.
_HOMELESS_SHARE = 0.5


class Batch(NamedTuple):
    """A batch, and how it joins the earlier documents.

    The new counts are ``kept`` times the earlier ones, plus ``added`` times the batch's own.
    """

    corpus: AnyCorpus
    share: float  # of the documents that the model remembers
    n_documents: float  # that the new counts stand for
    word_totals: np.ndarray  # of the new counts
    topic_totals: np.ndarray  # of the earlier counts, so 0 for a topic that the batch has brought
    kept: np.ndarray  # by word
    added: np.ndarray

    @property
    def prior_weight(self) -> float:
        """How far learned priors move. As with tokens, a batch weighs as its place."""
        return 1 - (1 - self.share) ** 2


class StreamingTopicModel(ProbabilisticTopicModel):
    """A subclass supplies ``_learn_batch``, and sets the totals in ``_fit``."""

    half_life: float | None

    history_: dict[str, list]
    n_samples_seen_: int
    word_totals_: np.ndarray
    doc_topic_prior_: np.ndarray  # if the model has one
    _n_documents: float  # that the totals stand for
    _burst_evidence: np.ndarray
    _dropped_shares: np.ndarray  # of each word's tokens; empty until topics are dropped

    def _update(self, corpus: AnyCorpus, workers: Workers) -> None:
        self._check_common_parameters(resume=True)
        if len(self._dropped_shares):
            # A dropped subject goes on arriving, and would take over some topic and its name.
            dropped = self._padded(self._dropped_shares)
            factors = np.where(dropped > _HOMELESS_SHARE, 1 - dropped, 1)
            corpus = corpus.map(partial(_with_word_factors, factors))
        n_seen = self.n_samples_seen_ + corpus.n_documents
        n_remembered = remembered(n_seen, self.half_life)
        share = remembered(corpus.n_documents, self.half_life) / n_remembered
        n_documents = self._corpus_size(n_remembered)
        # These turn the batch's totals, and the model's, into parts of the average document.
        weight, scale = share / corpus.n_documents, max(1 - share, 1e-9) / self._n_documents
        corpus, totals, novel_share = self._admit_new_subjects(corpus, scale / weight, workers)
        if corpus.n_entries:
            earlier, own = scale * self._padded(self.word_totals_), weight * corpus.word_totals
            rare = _RARE_OCCURRENCES * corpus.word_totals.sum() / corpus.n_entries / n_remembered
            # A half-life sheds early mistakes by itself, and new documents are no revision.
            revision = (1 - novel_share) * 0.5 ** (n_seen / (self.half_life or np.inf))
            kept, added = _word_weights(earlier + rare * (1 - share), own + rare * share, revision)
            weights = n_documents * scale * kept, n_documents * weight * added
            batch = Batch(
                corpus, share, n_documents, n_documents * (earlier + own), totals, *weights
            )
            self._learn_batch(batch, workers)
            self.n_samples_seen_ = n_seen
            self.history_ = {name: row[-_HISTORY_LENGTH:] for name, row in self.history_.items()}

    def _remember_dropped_words(self, edit: Regrouping, before: np.ndarray) -> None:
        """Called after an edit of the topics ``before``. An added topic takes its words back."""
        remains = np.isin(np.arange(len(before)), list(chain(*edit.groups)))
        if not (edit.sizes[~remains].any() or len(self._dropped_shares)):
            return
        dropped = self._padded(self._dropped_shares)
        dropped = 1 - (1 - dropped) * (1 - _word_shares(~remains, edit.sizes, before))
        is_added = np.isin(np.arange(len(edit.groups)), edit.added)
        added = _word_shares(is_added, self.topic_totals_, self.components_)
        self._dropped_shares = (dropped * (1 - added)).astype(np.float32)

    def _learn_batch(self, batch: Batch, workers: Workers) -> None:
        raise NotImplementedError

    def _corpus_size(self, n_remembered: float) -> float:
        """The documents that the totals should stand for."""
        return self.total_samples or n_remembered

    def _admit_new_subjects(
        self, corpus: AnyCorpus, scale: float, workers: Workers
    ) -> tuple[AnyCorpus, np.ndarray, float]:
        """Give topics to what the model does not know. Its totals times ``scale`` suit the batch.

        Returns the batch, each topic's earlier tokens, and the share of the batch that is new.
        """
        rng = make_generator(self.random_state)
        sample, totals = self._as_learned(corpus.sample(0, rng)), self.topic_totals_
        if not sample.n_entries:
            return corpus, totals, 0
        phi, modalities = self.components_.T, self._modalities()
        word_totals = scale * self._padded(self.word_totals_)
        evidence = self._padded(getattr(self, "_burst_evidence", np.zeros(0, np.float32)))
        bursts = find_bursts(sample, phi, word_totals, evidence, modalities, self._living())
        self._burst_evidence = np.where(bursts.words, 0, bursts.evidence)
        if not bursts.share:
            return corpus, totals, 0
        is_named = getattr(self, "topic_names_", np.full(len(totals), "")) != ""
        is_kept = is_named.copy()
        is_kept[self._reserved_topics()] = True
        tokens = corpus.word_totals.sum() / word_totals.sum() * (totals.sum() or 1)
        new = propose_topics(sample, bursts, phi, totals, tokens, is_kept, modalities, rng, workers)
        if len(new.totals) and not is_kept.all():
            return corpus, self._replace_topics(*make_room(phi, totals, new, is_kept)), bursts.share
        if len(new.totals) and is_named.any():
            return self._leave_out(corpus, bursts), totals, bursts.share
        return corpus, totals, bursts.share

    def _replace_topics(
        self, phi: np.ndarray, totals: np.ndarray, members: np.ndarray
    ) -> np.ndarray:
        """``members`` says which earlier topics each holds. Returns its tokens from them."""
        earlier = members @ self.topic_totals_
        self.components_, self.topic_totals_ = phi.T, totals
        self.dead_topics_ = np.flatnonzero(totals == 0)
        if hasattr(self, "doc_topic_prior_"):
            alpha = self.doc_topic_prior_
            merged = np.where(members.any(axis=1), members @ alpha, alpha.mean())
            self.doc_topic_prior_ = merged * (alpha.sum() / merged.sum())
        return earlier

    def _leave_out(self, corpus: AnyCorpus, bursts: Bursts) -> AnyCorpus:
        warn(
            f"About {bursts.share:.0%} of this batch is on a subject that no topic covers. Every "
            "topic has a name to keep, so those documents were not learned. Give them topics of "
            "their own with add_topics(model, X)."
        )
        self._burst_evidence = bursts.evidence  # The subject is still unknown in the next batch.
        return corpus.map(bursts.without_documents)

    def _as_learned(self, corpus: Corpus) -> Corpus:
        """The documents with the weights that the solver gives their words."""
        return corpus

    def _reserved_topics(self) -> list[int]:
        """Those that have a role, and so are never merged."""
        return []

    def _padded(self, by_word: np.ndarray) -> np.ndarray:
        """With zeros for the words that the vocabulary has just gained."""
        n_new = self.n_features_in_ - len(by_word)
        return np.pad(by_word, (0, n_new)) if n_new else by_word

    def _check_common_parameters(self, resume: bool) -> int:
        remembered(1, self.half_life)  # to refuse a bad one before the second batch
        if not resume:
            self.__dict__.pop("_burst_evidence", None)
            self._dropped_shares = np.zeros(0, np.float32)
        return super()._check_common_parameters(resume)

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        self.half_life = None
        if hasattr(self, "components_"):
            self._dropped_shares = np.zeros(0, np.float32)


def remembered(n_documents: int, half_life: float | None) -> float:
    """The total weight of the latest documents. It does not depend on how a stream is cut."""
    if half_life is None:
        return n_documents
    rate = np.log(2) / check_number(half_life, "half_life", 1, 1e15)
    return float(-np.expm1(-rate * n_documents) / rate)


def _word_shares(is_chosen: np.ndarray, sizes: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """The share of each word's tokens that is in the chosen topics."""
    chosen, others = np.array([sizes * is_chosen, sizes * ~is_chosen], float) @ topics
    return chosen / np.maximum(chosen + others, 1e-300)


def _with_word_factors(factors: np.ndarray, block: Corpus) -> Corpus:
    return block.weighted(factors[block.words])


def _word_weights(
    earlier: np.ndarray, own: np.ndarray, revision: float
) -> tuple[np.ndarray, np.ndarray]:
    """Factors for each word's earlier counts and for the batch's, which preserve its total.

    Later tokens of a word were assigned under better topics, so with a ``revision`` of 1 each
    weighs as its place among them. A subject that the batch lacks keeps its words.
    """
    share = own / np.maximum(earlier + own, 1e-300)
    return 1 - revision * share, 1 + revision * (1 - share)
