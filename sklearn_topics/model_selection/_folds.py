"""Folds that do not let a document be scored by a model that has seen its copy."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from .._core._saving import VersionedStateMixin
from .._core._validation import check_integer, make_generator
from .._fitted._resampling import contents, split_keeping_copies


class DocumentKFold(VersionedStateMixin, BaseCrossValidator):
    """Shuffled folds that keep the exact and near copies of a document together.

    With plain ``KFold``, retweets and reposts fall on both sides of a split. A model is then
    rewarded for memorizing documents, and a search picks far too many topics. The folds hold equal
    numbers of distinct documents, and do not depend on the order of ``X``.

    Parameters
    ----------
    n_splits : int, default=3
        The number of folds, at least 2.
    text : str, optional
        The column of a data frame in which to look for copies. By default, the column with the
        most text, or all columns if all are numbers.
    random_state : int, RandomState, Generator or None, default=0
        Fixes the folds.

    Examples
    --------
    >>> from sklearn_topics.model_selection import DocumentKFold
    >>> texts = ["cats chase mice", "stocks beat bonds", "Cats chase mice!", "rain on Sunday"]
    >>> sorted(sorted(test.tolist()) for _, test in DocumentKFold(3).split(texts))
    [[0, 2], [1], [3]]
    """

    __module__ = "sklearn_topics.model_selection"

    def __init__(self, n_splits: int = 3, *, text: Any = None, random_state: Any = 0) -> None:
        self.n_splits = check_integer(n_splits, "n_splits", 2)
        self.text = text
        self.random_state = random_state

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Give the positions of each fold's training and test documents.

        Parameters
        ----------
        X : iterable of documents, data frame or matrix of shape (n_documents, n_words)
            The documents.
        y : None
            Ignored.
        groups : None
            Not supported. To keep groups of your own together, use ``GroupKFold``.

        Yields
        ------
        train, test : ndarray of int
        """
        if groups is not None:
            raise ValueError("DocumentKFold finds its own groups. For yours, use GroupKFold.")
        rng = make_generator(self.random_state)
        yield from split_keeping_copies(contents(X, self.text), self.n_splits, rng)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Give the number of folds.

        Parameters
        ----------
        X, y, groups : object
            Ignored.

        Returns
        -------
        int
        """
        return self.n_splits
