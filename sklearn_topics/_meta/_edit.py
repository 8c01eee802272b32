"""Name, drop, merge and split the topics of a fitted model."""

from collections import Counter
from collections.abc import Collection, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from .._core._validation import check_integer
from .._fitted._pipelines import flatten, wrappers
from .._fitted._unwrap import FittedTopics, unwrap
from .._models._base import MAX_TOPICS
from .._models._regrouping import Regrouping
from ..named_decompositions import allow_names
from ._batch import Batch
from ._splitting import dendrogram


def edit_topics(
    model: Any,
    *,
    names: Any = None,
    drop: Any = None,
    merge: Any = None,
    split: Any = None,
    X: Any = None,
) -> Any:
    """Return a copy of a fitted model with topics named, dropped, merged or split.

    Every argument refers to topics as ``model`` has them, by number or by name. The topics that
    remain keep their order and are numbered again from 0; a merged topic takes the place of its
    first member. The largest part of a split topic takes its place, and the others come last.
    Fitting the copy again starts afresh and forgets the names.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one. It is not changed.
    names : dict or list of str, optional
        Names for some topics, or a list with one for each. Naming any member names a merged
        topic. An empty string removes a name.
    drop : int, str or list of them, optional
        Topics to remove, or a mask of them such as the ``junk`` column of ``describe_topics``.
        Documents are then explained by the others.
    merge : list of lists, optional
        Groups of topics that each become one, their words weighted by their sizes.
    split : int, str, list of them, or dict, optional
        Topics to split in two, or a dict from topic to the number of parts. The parts add up to
        the topic, and those of a topic named "sport" are "sport (1)", "sport (2)" and so on.
    X : array-like, sparse matrix or iterable of str, optional
        For ``split``: documents in the form that the model takes, usually those of the fit. A
        topic is split by clustering the documents that have it as their main topic.

    Returns
    -------
    estimator
        A fitted model of the same kind.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_topics import NMF
    >>> texts = ["cat cat cat cat dog", "tea tea tea milk", "ax qq"]
    >>> model = make_pipeline(CountVectorizer(), NMF(3)).fit(texts)
    >>> edited = edit_topics(model, names={0: "pets", 1: "drinks"}, drop=[2])
    >>> edited.get_feature_names_out()
    array(['pets', 'drinks'], dtype=object)
    >>> edited.transform(["milk"]).shape
    (1, 2)
    """
    topics = unwrap(model)
    n_parts = _numbers_of_parts(topics, split)
    groups = _groups(topics, drop, merge, n_parts)
    groups += [[topic] for topic, n in n_parts.items() for _ in range(n - 1)]
    edit = Regrouping(groups, topics.topic_shares)
    new_names = _names(topics, edit, names)
    changes_topics = groups != [[topic] for topic in range(topics.n_topics)]
    check_later_steps(model, topics, changes_topics)

    edited = deepcopy(model)
    if n_parts:
        apply_edit(edited, edit, new_names, *_split_documents(topics, edit, X))
    else:
        apply_edit(edited, edit if changes_topics else None, new_names)
    return edited


def apply_edit(
    model: Any,
    edit: Regrouping | None,
    names: list[str],
    batch: Batch | None = None,
    labels: Any = None,
) -> None:
    """Change a model in place. Split and added topics need documents, and each one's new topic."""
    topics = unwrap(model)
    if edit is not None:
        if batch is None:
            topics.family.regroup(edit)
        else:
            topics.family.estimate(edit, batch.sample, labels)
        for wrapper in wrappers(model):
            wrapper._follow_edit(edit)
    vars(topics.estimator).pop("topic_names_", None)
    if any(names):
        allow_names(topics.estimator)
        topics.estimator.topic_names_ = np.array(names, dtype=object)


def _numbers_of_parts(topics: FittedTopics, split: Any) -> dict[int, int]:
    if split is None:
        return {}
    if not isinstance(split, Mapping):
        return dict.fromkeys(sorted(topics.topic_numbers(split)), 2)
    most = MAX_TOPICS - topics.n_topics
    pairs = [
        (topics.topic_number(t), check_integer(n, f"split[{t!r}]", 2, most))
        for t, n in split.items()
    ]
    return dict(sorted(pairs))


def _split_documents(topics: FittedTopics, edit: Regrouping, X: Any) -> tuple[Batch, np.ndarray]:
    """The documents, and the new topic of each."""
    topics.family.check_divisible()
    if X is None:
        raise ValueError("split needs documents to divide. Pass those of the fit as X.")
    rng = topics.new_generator()
    batch = Batch.read(topics, X, rng)
    numbers = np.full(topics.n_topics + 1, -1)
    for new, group in enumerate(edit.groups):
        numbers[group] = new
    labels = numbers[batch.main_topics]
    for topic, parts in edit.parts.items():
        rows = np.flatnonzero(batch.main_topics == topic)
        tree = dendrogram(batch, rows, len(parts), rng)
        if tree.most_parts < len(parts):
            raise ValueError(
                f"Topic {topic} is the main topic of {len(rows):,} documents in X, which are too "
                f"few or too alike for {len(parts)} parts."
            )
        labels[rows] = -1
        labels[tree.rows] = np.take(parts, tree.cut(len(parts)))
    return batch, labels


def _groups(topics: FittedTopics, drop: Any, merge: Any, split: Collection[int]) -> list[list[int]]:
    merge = [] if merge is None else list(merge)
    if merge and all(np.isscalar(member) for member in merge):
        merge = [merge]
    merged = [topics.topic_numbers(group) for group in merge]
    dropped = [] if drop is None else sorted(set(topics.topic_numbers(drop)))
    mentions = Counter(topic for group in (dropped, split, *merged) for topic in group)
    for topic, count in mentions.items():
        if count > 1:
            raise ValueError(f"Topic {topic} appears more than once in drop, merge and split.")
    untouched = [
        [topic] for topic in range(topics.n_topics) if topic not in mentions or topic in split
    ]
    groups = sorted(sorted(group) for group in merged + untouched if group)
    if not groups or (dropped and np.isin(np.concatenate(groups), topics.dead_topics).all()):
        raise ValueError("drop lists every living topic; at least one must remain.")
    return groups


def _names(topics: FittedTopics, edit: Regrouping, names: Any) -> list[str]:
    """The name of each new topic; an empty string for none."""
    if names is None:
        names = {}
    elif isinstance(names, str):
        raise TypeError(f"names must be a dict from topic to name, or a list, got {names!r}.")
    elif not hasattr(names, "items"):
        names = dict(enumerate(names))
        if len(names) != topics.n_topics:
            raise ValueError(
                f"names lists {len(names)} names, but the model has {topics.n_topics} topics. "
                "To name only some, give a dict from topic to name."
            )
    given = {topics.topic_number(topic): name for topic, name in names.items()}
    for topic, name in given.items():
        if not isinstance(name, str):
            raise TypeError(f"The name of topic {topic} must be a string, got {name!r}.")
    earlier = {} if topics.topic_names is None else dict(enumerate(topics.topic_names))

    new_names = []
    for group in edit.groups:
        source = given if given.keys() & group else earlier
        new_names.append(" + ".join(dict.fromkeys(filter(None, map(source.get, group)))))
    for parts in edit.parts.values():
        for number, new in enumerate(parts, 1):
            new_names[new] = new_names[new] and f"{new_names[new]} ({number})"
    for name, count in Counter(filter(None, new_names)).items():
        if count > 1:
            raise ValueError(f"{count} topics would be named {name!r}. Rename or merge them.")
    return new_names


def check_later_steps(model: Any, topics: FittedTopics, changes_topics: bool) -> None:
    steps = list(flatten(model))
    for step in steps[len(topics.steps) + 1 :]:
        if changes_topics or hasattr(step, "feature_names_in_"):
            raise ValueError(
                f"The {type(step).__name__} after the topic model was fitted on its present "
                "topics. Edit the pipeline without it, as in edit_topics(pipeline[:-1], ...), "
                "then fit it on the edited model's output."
            )
