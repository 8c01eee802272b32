"""Add topics to a fitted model, for what is new in some documents."""

from copy import deepcopy
from typing import Any

import numpy as np

from .._core._validation import check_integer, is_auto
from .._core._warnings import warn
from .._fitted._documents import Documents
from .._fitted._novelty import document_novelty
from .._fitted._unwrap import unwrap
from .._models._base import MAX_TOPICS
from .._models._regrouping import Regrouping
from ._batch import Batch
from ._edit import apply_edit, check_later_steps
from ._splitting import dendrogram, divide_all
from ._subjects import find_subjects
from ._vocabulary import grow_vocabulary

# A topic that is asked for starts from this share of an average topic's documents. More would take
# in documents that the old topics explain well.
_SHARE_OF_AVERAGE = 0.5
_MOST_HALVINGS = 4  # Each costs a transform of the batch.


def add_topics(model: Any, X: Any, n_components: int | str = "auto") -> Any:
    """Return a copy of a fitted model with more topics, for the new subjects in ``X``.

    The old topics keep their numbers, names and words, and the new ones come last. A subject is
    new if its words are far more common in ``X`` than in the documents that the model has learned
    from. Read more in the :doc:`manual </growth>`.

    Parameters
    ----------
    model : estimator
        A fitted topic model other than LSI, or a Pipeline or fitted search that holds one. It is
        not changed.
    X : array-like, sparse matrix or iterable of str
        Documents in the form that the model takes, on old and new subjects alike. Their new words
        join the vocabulary. A matrix may bring new words as further columns.
    n_components : int or "auto", default="auto"
        How many topics to add. ``"auto"`` adds one for each new subject, and none if there is
        none. If a number exceeds the new subjects, those are divided; if there are none, the
        topics go to the documents with the highest novelty.

    Returns
    -------
    estimator
        A fitted model of the same kind.

    See Also
    --------
    edit_topics : Name, drop, merge and split topics.
    inspection.novelty : Find the documents that the topics explain badly.

    Examples
    --------
    >>> from sklearn_topics import PLSA
    >>> from sklearn_topics.datasets import make_topics
    >>> corpus = make_topics(2000, n_topics=5, doc_topic_prior=0.02, random_state=0)
    >>> old, batch = corpus.data[:1500], corpus.data[1500:]
    >>> without_the_fifth = old[corpus.mixtures[:1500, 4] < 0.01]
    >>> model = PLSA(4, random_state=0).fit(without_the_fifth)
    >>> len(add_topics(model, batch).components_)
    5
    >>> len(add_topics(model, without_the_fifth).components_)
    4
    """
    before = unwrap(model)
    before.family.check_divisible()
    check_later_steps(model, before, changes_topics=True)
    n_old, X = before.n_topics, Documents(before, X).X
    if not is_auto(n_components):
        n_components = check_integer(n_components, "n_components", 0, MAX_TOPICS - n_old)

    grown, rng = deepcopy(model), before.new_generator()
    if not grow_vocabulary(unwrap(grown), X):
        warn(
            "New subjects are sought among only the old words, since this model's steps cannot "
            "take new ones. That needs one vectorizer with a vocabulary, followed by nothing but "
            "weighting."
        )
    batch = Batch.read(unwrap(grown), X, rng)
    subjects = _with_similar_documents(batch, find_subjects(batch))
    if not isinstance(n_components, str):
        subjects = _exactly(n_components, subjects, batch, rng)
    if subjects.max() < 0:
        # A wider matrix must go on fitting the model, but a vectorizer needs no idle words.
        return deepcopy(model) if before.counting_steps else grown
    _append(grown, batch, subjects)
    return grown


def _append(model: Any, batch: Batch, subjects: np.ndarray) -> None:
    """Give each subject a topic, in place."""
    topics, n_new = batch.topics, subjects.max() + 1
    groups: list[list[int]] = [[topic] for topic in range(topics.n_topics)] + [[]] * n_new
    names = [""] * topics.n_topics if topics.topic_names is None else topics.topic_names.tolist()
    labels = np.where(subjects < 0, batch.main_topics, topics.n_topics + subjects)
    edit = Regrouping(groups, topics.topic_shares)
    apply_edit(model, edit, names + [""] * n_new, batch, labels)


def _with_similar_documents(batch: Batch, subjects: np.ndarray) -> np.ndarray:
    """Add the documents that topics made from the typical ones would take."""
    if subjects.max() < 0:
        return subjects
    return np.where(subjects < 0, _taken(batch, subjects), subjects)


def _taken(batch: Batch, subjects: np.ndarray) -> np.ndarray:
    """Each document's subject once the subjects have topics, or -1 if an old topic keeps it."""
    trial = deepcopy(batch.topics.estimator)
    _append(trial, batch, subjects)
    return np.maximum(batch.under(trial).main_topics - batch.topics.n_topics, -1)


def _narrowed(subjects: np.ndarray, batch: Batch, rng: np.random.Generator) -> np.ndarray:
    """A topic made from unrelated documents takes none of them, so halve such groups."""
    for _ in range(_MOST_HALVINGS):
        idle = np.setdiff1d(subjects, [-1, *np.unique(_taken(batch, subjects))])
        if not len(idle):
            break
        for subject in idle:
            tree = dendrogram(batch, np.flatnonzero(subjects == subject), 2, rng)
            subjects[tree.rows[tree.cut(min(2, tree.most_parts)) > 0]] = -1
    return subjects


def _exactly(
    n_new: int, subjects: np.ndarray, batch: Batch, rng: np.random.Generator
) -> np.ndarray:
    """Keep the clearest subjects, or divide them, or else the worst explained documents."""
    if (n_found := subjects.max() + 1) >= n_new:
        return np.where(subjects < n_new, subjects, -1)
    divided = np.full(len(subjects), -1)

    def divide(groups: np.ndarray) -> None:
        for tree, n in divide_all(batch, groups, groups.max() + 1, n_new - divided.max() - 1, rng):
            divided[tree.rows] = tree.cut(n) + divided.max() + 1

    if n_found:
        divide(subjects)
    # A document of new words alone is empty to the old topics.
    free = np.flatnonzero((divided < 0) & (~batch.is_empty | (batch.corpus.document_totals > 0)))
    if (n_missing := n_new - divided.max() - 1) and len(free):
        fair = len(free) * n_missing / (batch.topics.n_topics + n_new)
        n_chosen = max(int(_SHARE_OF_AVERAGE * fair), 2 * n_missing)
        worst = free[np.argsort(-document_novelty(batch)[free], kind="stable")[:n_chosen]]
        divide(np.isin(np.arange(len(divided)), worst) - 1)
    if divided.max() + 1 < n_new:
        raise ValueError(f"X has too few distinct documents for {n_new} more topics.")
    return _narrowed(divided, batch, rng)
