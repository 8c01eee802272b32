"""The Vowpal Wabbit format, as BigARTM and as Vowpal Wabbit itself use it."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from sklearn.utils import Bunch

from .._core._modalities import split_names
from .._kernels import parsing
from ._files import FilePath, open_text
from ._runs import Runs, assemble, parse_documents
from ._vocabulary import Vocabulary, feature_names, read_vocabulary

# For each modality, the parser's number of each token.
type TokenNumbers = dict[str, dict[bytes, int]]

# Vowpal Wabbit's numbers before the first bar, and the tag, which has a quote or touches the bar.
_LABEL_AND_TAG = re.compile(
    r"[ \t]*(?P<label>(?:[-+]?\.?\d[-+.,:\deE]*+[ \t]++)*+)"
    r"(?:'(?P<tag>[^\s|]*+)[ \t]*|(?P<bare>[^\s|]*+))\|"
)


def read_vowpal_wabbit(
    path: FilePath,
    vocab: Vocabulary | None = None,
    *,
    labels: bool | None = None,
    batch_size: int | None = None,
    encoding: str = "utf-8-sig",
) -> Bunch | Iterator[Bunch]:
    r"""Read a corpus in the Vowpal Wabbit format.

    Parameters
    ----------
    path : str or path
        A line per document: its title, and then entries, each ``token`` or ``token:count``.
        ``|name`` puts those after it in a modality. It may be compressed.
    vocab : list of str, str, path or None, default=None
        The columns, such as the ``feature_names`` of another file, or a file with a ``token`` or
        ``token modality`` on each line. Other tokens are left out. None takes the file's own.
    labels : bool or None, default=None
        Whether lines begin as in Vowpal Wabbit itself, with ``label importance 'title |``, of
        which any part may be missing. None means True if every line has that form and some line
        has more than a title.
    batch_size : int or None, default=None
        If given, yield this many documents at a time, and keep no more in memory. Without
        ``vocab`` the file is first read once, so that all batches have the same columns.
    encoding : str, default="utf-8-sig"
        The default is UTF-8, with or without a byte order mark.

    Returns
    -------
    Bunch, or with ``batch_size`` an iterator of them
        data : csr_array of shape (n_documents, n_words)
            Counts, as float64.
        feature_names : ndarray of shape (n_words,)
            Those of ``vocab``, or else the tokens, sorted. If the file has modalities they are
            named ``modality__token``, and those outside any are in ``@default_class``.
        document_ids : ndarray of shape (n_documents,)
            The titles.
        labels : ndarray of shape (n_documents,)
            Only for a file with labels: the text of each label, followed by any importance.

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
    if labels is None:
        labels = _has_labels(path, encoding)
    names = None if vocab is None else read_vocabulary(vocab, encoding, modalities=True)
    known = {} if names is None else _number_tokens(names)
    parse = partial(_parse_labelled if labels else parsing.parse_vowpal_wabbit, vocabulary=known)
    pieces: Iterable[Runs] = parse_documents(path, encoding, parse)
    if names is not None:
        pieces = _within_vocabulary(pieces, len(names), path)
    else:
        if batch_size is None:
            pieces = list(pieces)
        else:
            deque(pieces, maxlen=0)
            pieces = parse_documents(path, encoding, parse)
        names, columns = _sort(known)
        pieces = _renumbered(pieces, columns, path)
    return assemble(pieces, batch_size, names, (None, len(names)))


def _has_labels(path: FilePath, encoding: str) -> bool:
    """A lone number before the bar is BigARTM's title, so it does not decide."""
    found = False
    with open_text(path, encoding) as file:
        for _, text in file.lines():
            if not (opening := _LABEL_AND_TAG.match(text)):
                return False
            found = found or opening["tag"] is not None or len(opening[0][:-1].split()) > 1
    return found


def _parse_labelled(
    block: bytes, line: int, first_row: int, vocabulary: TokenNumbers
) -> tuple[np.ndarray, ...]:
    """Take off each line's label and tag, and leave the rest to the kernel."""
    lines, titles, labels = block.decode().split("\n"), [], []
    for position, text in enumerate(lines):
        if not text.strip(" \t"):
            continue
        if not (opening := _LABEL_AND_TAG.match(text)):
            raise ValueError(f"line {line + position}: expected a label, a tag and then |.")
        lines[position] = text[opening.end() - 1 :]
        titles.append(opening["tag"] or opening["bare"] or "")
        labels.append(" ".join(opening["label"].split()))
    *runs, _ = parsing.parse_vowpal_wabbit("\n".join(lines).encode(), line, first_row, vocabulary)
    return *runs, np.array(titles, object), np.array(labels, object)


def _number_tokens(names: np.ndarray) -> TokenNumbers:
    """Have the parser give these words their columns, and other tokens higher numbers."""
    modalities, tokens = split_names(names)
    known: TokenNumbers = {}
    for column, token in enumerate(tokens):
        modality = modalities[column] if modalities else parsing.DEFAULT_MODALITY
        if known.setdefault(modality, {}).setdefault(token.encode(), column) != column:
            raise ValueError(f"vocab lists {names[column]!r} twice.")
    return known


def _within_vocabulary(pieces: Iterable[Runs], n_words: int, path: FilePath) -> Iterator[Runs]:
    n_entries = n_kept = 0
    for piece in pieces:
        is_kept = piece.words < n_words
        kept_before = np.concatenate([[0], is_kept.cumsum()])
        lengths = np.diff(kept_before[piece.lengths.cumsum()], prepend=0)
        yield piece._replace(
            lengths=lengths, words=piece.words[is_kept], counts=piece.counts[is_kept]
        )
        n_entries, n_kept = n_entries + len(is_kept), n_kept + kept_before[-1]
    if n_entries and not n_kept:
        raise ValueError(
            f"No token of {path} is in vocab. If the file has modalities, vocab must name its "
            "words as 'modality__token'."
        )


def _renumbered(pieces: Iterable[Runs], columns: np.ndarray, path: FilePath) -> Iterator[Runs]:
    for piece in pieces:
        if piece.words.max(initial=-1) >= len(columns):
            raise ValueError(f"{path} changed while it was being read.")
        yield piece._replace(words=columns[piece.words])


def _sort(known: TokenNumbers) -> tuple[np.ndarray, np.ndarray]:
    """The feature names in order, and the column of each of the parser's numbers."""
    modalities: list[str] = []
    tokens: list[str] = []
    numbers: list[int] = []
    for modality, numbered in sorted(known.items()):
        in_order = sorted(numbered)
        modalities += [modality] * len(in_order)
        tokens += map(bytes.decode, in_order)
        numbers += map(numbered.__getitem__, in_order)
    return feature_names(modalities, tokens), np.argsort(numbers).astype(np.int32)
