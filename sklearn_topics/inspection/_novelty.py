"""How badly the topics explain each document."""

from typing import Any

import numpy as np

from .._fitted._documents import Documents
from .._fitted._novelty import document_novelty
from .._fitted._unwrap import unwrap


def novelty(model: Any, X: Any, *, pool: bool = True) -> np.ndarray:
    """Give each document a number that is higher where the topics explain it worse.

    Words that the document's topics predict lower it, and unknown words raise it. In an embedding
    model it grows with the distance to the nearest topic. Read more in the :doc:`manual </growth>`.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : array-like, sparse matrix or iterable of str
        Documents in the form that the model takes.
    pool : bool, default=True
        Whether a document scores higher when others in ``X`` depart from the topics in the same
        way, which tells a new subject from an odd document. With False, each number depends on
        that document alone, and is what the document would get if it were passed by itself.

    Returns
    -------
    ndarray of shape (n_documents,)
        Numbers that compare under one model. An empty document gets 0.

    Examples
    --------
    >>> from sklearn_topics import TopicModel
    >>> texts = ["Cats chase mice", "The mice fear cats", "Stocks beat bonds", "Bonds or stocks?"]
    >>> model = TopicModel(n_components=2, random_state=0).fit(texts)
    >>> old, new = novelty(model, ["Mice and cats", "Comets orbit stars"])
    >>> bool(old < new)
    True
    """
    return document_novelty(Documents(unwrap(model), X), pool)
