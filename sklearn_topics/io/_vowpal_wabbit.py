"""The Vowpal Wabbit format, as BigARTM uses it."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from sklearn.utils import Bunch

from .._kernels import parsing
from ._files import FilePath, feature_names
from ._runs import Runs, assemble, parse_documents


def read_vowpal_wabbit(
    path: FilePath, *, batch_size: int | None = None, encoding: str = "utf-8-sig"
) -> Bunch | Iterator[Bunch]:
    r"""Read a corpus in the Vowpal Wabbit format, as BigARTM uses it.

    Parameters
    ----------
    path : str or path
        A line per document: its title, and then entries, each ``token`` or ``token:count``.
        ``|name`` puts those after it in a modality. A file whose name ends with ``.gz`` or
        ``.bz2`` is decompressed.
    batch_size : int or None, default=None
        If given, yield this many documents at a time, and keep no more in memory. The file is
        first read once for its vocabulary, so that all batches have the same columns.
    encoding : str, default="utf-8-sig"
        The default is UTF-8, with or without a byte order mark.

    Returns
    -------
    Bunch, or with ``batch_size`` an iterator of them
        data : csr_array of shape (n_documents, n_words)
            Counts, as float64.
        feature_names : ndarray of shape (n_words,)
            The tokens, sorted. If the file has modalities they are named ``modality__token``,
            and those outside any are in ``@default_class``.
        document_ids : ndarray of shape (n_documents,)
            The titles.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_topics.io import read_vowpal_wabbit
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "pets.vw")
    ...     _ = path.write_text("first |text dog:3 cat dog |tag pets\n")
    ...     corpus = read_vowpal_wabbit(path)
    >>> corpus.feature_names, corpus.data.toarray()
    (array(['tag__pets', 'text__cat', 'text__dog'], dtype=object), array([[1., 1., 4.]]))
    """
    vocabulary: dict[str, dict[bytes, int]] = {}
    parse = partial(parsing.parse_vowpal_wabbit, vocabulary=vocabulary)
    pieces: Iterable[Runs] = parse_documents(path, encoding, parse)
    if batch_size is None:
        pieces = list(pieces)
    else:
        deque(pieces, maxlen=0)
        pieces = parse_documents(path, encoding, parse)
    names, columns = _sort(vocabulary)

    def renumbered() -> Iterator[Runs]:
        for piece in pieces:
            if piece.words.max(initial=-1) >= len(columns):
                raise ValueError(f"{path} changed while it was being read.")
            yield piece._replace(words=columns[piece.words])

    return assemble(renumbered(), batch_size, names, (None, len(names)))


def _sort(vocabulary: dict[str, dict[bytes, int]]) -> tuple[np.ndarray, np.ndarray]:
    """The feature names in order, and the column of each of the parser's numbers."""
    modalities: list[str] = []
    tokens: list[str] = []
    numbers: list[int] = []
    for modality, numbered in sorted(vocabulary.items()):
        in_order = sorted(numbered)
        modalities += [modality] * len(in_order)
        tokens += map(bytes.decode, in_order)
        numbers += map(numbered.__getitem__, in_order)
    return feature_names(modalities, tokens), np.argsort(numbers).astype(np.int32)
