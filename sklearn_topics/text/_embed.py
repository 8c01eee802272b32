"""Encoding texts once, for many fits."""

from collections.abc import Iterable
from typing import Any

from .._core._parallel import Workers
from ._embedded_texts import EmbeddedTexts, read_texts
from ._encoders._encoding import check_embeddings, encode
from ._encoders._loading import check_scripts, resolve_encoder


def embed(
    texts: Iterable[str],
    encoder: Any = None,
    *,
    embeddings: Any = None,
    n_jobs: int | None = -1,
    verbose: int = 1,
) -> EmbeddedTexts:
    """Pair texts with their embeddings, in a form that estimators and searches take as ``X``.

    Encoding is by far the slowest step of :class:`~sklearn_topics.EmbeddingTopics`, and this
    does it once for any number of fits. A long text is never cut off: see :ref:`long_texts`.

    Parameters
    ----------
    texts : iterable of str
        A missing value is a blank text, whose embedding is zero.
    encoder : str, path, object or callable, default=None
        As in :class:`~sklearn_topics.EmbeddingTopics`. A model fitted on the result uses it for
        new texts and for words. The default depends on the texts' script, so to compare other
        texts with these, pass the result's ``encoder``.
    embeddings : array-like of shape (n_documents, n_dimensions), default=None
        Embeddings that you already have, so that nothing is encoded. Give ``encoder`` as well if
        the model should later take plain texts or queries.
    n_jobs : int, default=-1
        The number of threads of an ONNX model, which does not change the result.
    verbose : int, default=1
        Whether to show a progress bar.

    Returns
    -------
    EmbeddedTexts
        A sequence of the texts, with their unit-length ``embeddings``.

    Examples
    --------
    >>> from sklearn_topics.text import embed
    >>> X = embed(["A cat sleeps", "The kitten naps", "Taxes rose"])
    >>> X[:2]
    <EmbeddedTexts: 2 texts, 384 dimensions>
    >>> (X.embeddings @ X.embeddings[0]).argsort()
    array([2, 1, 0])
    """
    texts = read_texts(texts)
    if embeddings is not None:
        encoder = None if encoder is None else resolve_encoder(encoder, texts)
        return EmbeddedTexts(texts, check_embeddings(embeddings, len(texts)), encoder)
    encoder = resolve_encoder(encoder, texts)
    check_scripts(texts, encoder, strict=True)
    with Workers(n_jobs) as workers:
        return EmbeddedTexts(texts, encode(texts, encoder, workers, verbose), encoder)
