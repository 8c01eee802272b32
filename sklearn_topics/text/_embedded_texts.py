"""Texts that carry their embeddings."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._core._parallel import Workers
from .._core._saving import VersionedStateMixin
from ._documents import as_documents
from ._encoders._encoding import encode
from ._encoders._loading import migrate_used_encoder


class EmbeddedTexts(VersionedStateMixin, Sequence[str]):
    """Texts with their embeddings, as :func:`embed` returns them.

    It is a sequence of strings, so vectorizers take it too. A slice, a mask or a list of positions
    gives another ``EmbeddedTexts``, which is how cross-validation splits it.

    Attributes
    ----------
    texts : ndarray of str objects
    embeddings : ndarray of shape (n_documents, n_dimensions)
        Rows of unit length, or of zeros for blank texts.
    encoder : str, object or None
        What made the embeddings, if known. A name or a folder ends in ``@`` and its revision.

    Examples
    --------
    >>> from sklearn_topics.text import embed
    >>> X = embed(["cat", "dog", "tax"], embeddings=[[3, 4], [1, 1], [0, 2]])
    >>> list(X[[2, 0]]), X[2:].embeddings.tolist()
    (['tax', 'cat'], [[0.0, 1.0]])
    """

    __module__ = "sklearn_topics.text"

    def __init__(self, texts: Sequence[str], embeddings: np.ndarray, encoder: Any) -> None:
        self.texts = np.array(texts, dtype=object)
        self.embeddings = embeddings
        self.encoder = encoder

    @property
    def shape(self) -> tuple[int]:
        """The number of documents. scikit-learn indexes what has a shape as it does an array."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)

    def __getitem__(self, key: Any) -> Any:
        rows = key[0] if isinstance(key, tuple) and key[1:] == (...,) else key
        texts = self.texts[rows]
        if isinstance(texts, str):
            return texts
        return EmbeddedTexts(texts, self.embeddings[rows], self.encoder)

    def __repr__(self) -> str:
        return f"<EmbeddedTexts: {len(self):,} texts, {self.embeddings.shape[1]} dimensions>"

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        self.encoder = migrate_used_encoder(self.encoder)


def read_texts(X: Any) -> list[str]:
    """The texts, with "" for a missing value. Token lists are refused: encoders read prose."""
    is_matrix = getattr(X, "ndim", 1) == 2 and np.dtype(getattr(X, "dtype", object)).kind in "fiu"
    texts: list[Any] = [] if is_matrix else as_documents(X)
    if is_matrix or not all(isinstance(text, str) for text in texts):
        raise ValueError(
            "X must hold texts, not numbers or lists. To bring embeddings of your own, pass "
            "text.embed(texts, embeddings=array)."
        )
    return texts


def has_same_space(X: EmbeddedTexts, encoder: Any, workers: Workers) -> bool:
    """Whether X's embeddings can stand for the encoder's. If either is unknown, the user knows."""
    if encoder is None or X.encoder is None or X.encoder == encoder:
        return True
    # Cloning and reloading copy an encoder object, so only its output can identify it.
    probe = X[np.flatnonzero(X.embeddings.any(axis=1))[:1]]
    again = encode(list(probe), encoder, workers)
    return again.shape == probe.embeddings.shape and np.allclose(again, probe.embeddings, atol=1e-3)
