"""The format of Blei's lda-c."""

from collections.abc import Iterator
from functools import partial

from sklearn.utils import Bunch

from .._kernels import parsing
from ._files import FilePath
from ._runs import assemble, parse_documents
from ._vocabulary import Vocabulary, read_vocabulary


def read_ldac(
    path: FilePath,
    vocab: Vocabulary,
    *,
    modalities: bool | None = None,
    batch_size: int | None = None,
    encoding: str = "utf-8-sig",
) -> Bunch | Iterator[Bunch]:
    r"""Read a corpus in the LDA-C format, such as gensim's ``BleiCorpus``.

    Parameters
    ----------
    path : str or path
        A line per document: its number of entries, and then each as ``word:count``, with words
        numbered from 0. It may be compressed.
    vocab : str, path or list of str
        One word or phrase per line, BigARTM's ``word modality``, or what gensim's
        ``Dictionary.save_as_text`` writes. A list of the words will also do.
    modalities : bool or None, default=None
        Whether the last field of a line of ``vocab`` is a modality, and not the end of a phrase.
        None tells from the file, and raises an error where that is in doubt.
    batch_size : int or None, default=None
        If given, yield this many documents at a time, and keep no more in memory.
    encoding : str, default="utf-8-sig"
        The encoding of both files. The default is UTF-8, with or without a byte order mark.

    Returns
    -------
    Bunch, or with ``batch_size`` an iterator of them
        data : csr_array of shape (n_documents, n_words)
            Counts, as float64. The line ``0`` is an empty document; a blank line is none.
        feature_names : ndarray of shape (n_words,)
            The words, or ``modality__word`` if there are modalities.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_topics.io import read_ldac
    >>> with TemporaryDirectory() as folder:
    ...     path, vocab = Path(folder, "pets.dat"), Path(folder, "vocab.txt")
    ...     _ = path.write_text("2 0:1 1:4\n1 1:2\n"), vocab.write_text("cat\ndog\n")
    ...     corpus = read_ldac(path, vocab)
    >>> corpus.data.toarray()
    array([[1., 4.],
           [0., 2.]])
    """
    words = read_vocabulary(vocab, encoding, modalities)
    pieces = parse_documents(path, encoding, partial(parsing.parse_ldac, n_words=len(words)))
    return assemble(pieces, batch_size, words, (None, len(words)))
