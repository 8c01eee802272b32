"""Name, drop and merge the topics of a fitted model."""

from collections import Counter
from copy import deepcopy
from typing import Any

import numpy as np

from .._fitted._pipelines import flatten, wrappers
from .._fitted._unwrap import FittedTopics, unwrap
from .._models._regrouping import Regrouping
from ..named_decompositions import allow_names


def edit_topics(model: Any, *, names: Any = None, drop: Any = None, merge: Any = None) -> Any:
    """Return a copy of a fitted model with topics named, dropped or merged.

    Every argument refers to topics as ``model`` has them, by number or by name. The topics that
    remain keep their order and are numbered again from 0; a merged topic takes the place of its
    first member. Fitting the copy again starts afresh and forgets the names.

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
    edit = Regrouping(_groups(topics, drop, merge), topics.topic_shares)
    new_names = _names(topics, edit, names)
    changes_topics = len(edit.groups) < topics.n_topics
    _check_later_steps(model, topics, changes_topics)

    edited = deepcopy(model)
    estimator = unwrap(edited).estimator
    if changes_topics:
        unwrap(edited).family.regroup(edit)
        for wrapper in wrappers(edited):
            wrapper._adopt_fitted_parameters()
    vars(estimator).pop("topic_names_", None)
    if any(new_names):
        allow_names(estimator)
        estimator.topic_names_ = np.array(new_names, dtype=object)
    return edited


def _groups(topics: FittedTopics, drop: Any, merge: Any) -> list[list[int]]:
    merge = [] if merge is None else list(merge)
    if merge and all(np.isscalar(member) for member in merge):
        merge = [merge]
    merged = [topics.topic_numbers(group) for group in merge]
    dropped = [] if drop is None else sorted(set(topics.topic_numbers(drop)))
    mentions = Counter(topic for group in (dropped, *merged) for topic in group)
    for topic, count in mentions.items():
        if count > 1:
            raise ValueError(f"Topic {topic} appears more than once in drop and merge.")
    untouched = [[topic] for topic in range(topics.n_topics) if topic not in mentions]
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
    for name, count in Counter(filter(None, new_names)).items():
        if count > 1:
            raise ValueError(f"{count} topics would be named {name!r}. Rename or merge them.")
    return new_names


def _check_later_steps(model: Any, topics: FittedTopics, changes_topics: bool) -> None:
    steps = list(flatten(model))
    for step in steps[len(topics.steps) + 1 :]:
        if changes_topics or hasattr(step, "feature_names_in_"):
            raise ValueError(
                f"The {type(step).__name__} after the topic model was fitted on its present "
                "topics. Edit the pipeline without it, as in edit_topics(pipeline[:-1], ...), "
                "then fit it on the edited model's output."
            )
