"""The formats with a header of sizes, and then a line for each entry."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from sklearn.utils import Bunch

from .._kernels import parsing
from ._files import FilePath, TextFile, open_text
from ._runs import Runs, assemble
from ._vocabulary import Vocabulary, read_vocabulary

MAX_SIZE = 2**31 - 1
# Empty documents take memory but no room in the file, so a header alone could exhaust it.
MAX_EMPTY_DOCUMENTS = 10_000_000


class Header(NamedTuple):
    line: int
    n_documents: int
    n_words: int
    n_entries: int
    has_counts: bool = True
    may_be_negative: bool = False
    is_gensims: bool = False

    def allows(self, n_words: int) -> bool:
        """gensim counts only up to the last word used, which a subset of a corpus may lack."""
        return n_words >= self.n_words if self.is_gensims else n_words == self.n_words


def read_uci(
    docword: FilePath,
    vocab: Vocabulary,
    *,
    modalities: bool | None = None,
    batch_size: int | None = None,
    encoding: str = "utf-8-sig",
) -> Bunch | Iterator[Bunch]:
    r"""Read a corpus in the bag-of-words format of the UCI Machine Learning Repository.

    Parameters
    ----------
    docword : str or path
        The numbers of documents, words and entries, and then lines of ``document word count``,
        numbered from 1. It may be compressed.
    vocab : str, path or list of str
        One word or phrase per line, BigARTM's ``word modality``, or what gensim's
        ``Dictionary.save_as_text`` writes. A list of the words will also do.
    modalities : bool or None, default=None
        Whether the last field of a line of ``vocab`` is a modality, and not the end of a phrase.
        None tells from the file, and raises an error where that is in doubt.
    batch_size : int or None, default=None
        If given, yield this many documents at a time, and keep no more in memory. The entries
        must be sorted by document.
    encoding : str, default="utf-8-sig"
        The encoding of both files. The default is UTF-8, with or without a byte order mark.

    Returns
    -------
    Bunch, or with ``batch_size`` an iterator of them
        data : csr_array of shape (n_documents, n_words)
            Counts, as float64. A document without entries is an empty row.
        feature_names : ndarray of shape (n_words,)
            The words, or ``modality__word`` if there are modalities.
        document_ids : ndarray of shape (n_documents,)
            The file's numbers of the documents.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_topics.io import read_uci
    >>> with TemporaryDirectory() as folder:
    ...     docword, vocab = Path(folder, "docword.txt"), Path(folder, "vocab.txt")
    ...     _ = docword.write_text("3\n2\n2\n1 2 4\n3 1 1\n"), vocab.write_text("cat\ndog\n")
    ...     corpus = read_uci(docword, vocab)
    >>> corpus.data.toarray()
    array([[0., 4.],
           [0., 0.],
           [1., 0.]])
    """
    return _read(docword, vocab, modalities, batch_size, encoding, _read_sizes)


def read_matrix_market(
    path: FilePath,
    vocab: Vocabulary | None = None,
    *,
    modalities: bool | None = None,
    batch_size: int | None = None,
    encoding: str = "utf-8-sig",
) -> Bunch | Iterator[Bunch]:
    r"""Read a sparse Matrix Market file of documents by words, such as gensim's ``MmCorpus``.

    Parameters
    ----------
    path : str or path
        A general coordinate matrix of real or integer values, or a pattern. It may be compressed.
    vocab : str, path, list of str or None, default=None
        One word or phrase per line, BigARTM's ``word modality``, or what gensim's
        ``Dictionary.save_as_text`` writes. A list of the words will also do.
    modalities : bool or None, default=None
        Whether the last field of a line of ``vocab`` is a modality, and not the end of a phrase.
        None tells from the file, and raises an error where that is in doubt.
    batch_size : int or None, default=None
        If given, yield this many documents at a time, and keep no more in memory. The entries
        must be sorted by document.
    encoding : str, default="utf-8-sig"
        The encoding of both files. The default is UTF-8, with or without a byte order mark.

    Returns
    -------
    Bunch, or with ``batch_size`` an iterator of them
        data : csr_array of shape (n_documents, n_words)
            Counts or weights, as float64.
        feature_names : ndarray of shape (n_words,), or None
            The words of ``vocab``. The format itself has none.
        document_ids : ndarray of shape (n_documents,)
            The file's numbers of the rows.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_topics.io import read_matrix_market
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "corpus.mm")
    ...     _ = path.write_text("%%MatrixMarket matrix coordinate real general\n1 2 1\n1 2 0.5\n")
    ...     corpus = read_matrix_market(path)
    >>> corpus.data.toarray()
    array([[0. , 0.5]])
    """
    return _read(path, vocab, modalities, batch_size, encoding, _read_banner_and_sizes)


def _read(
    path: FilePath,
    vocab: Vocabulary | None,
    modalities: bool | None,
    batch_size: int | None,
    encoding: str,
    read_header: Callable[[TextFile], Header],
) -> Bunch | Iterator[Bunch]:
    with open_text(path, encoding) as file:
        header = read_header(file)
    words: np.ndarray | None = None
    if vocab is not None:
        words = read_vocabulary(vocab, encoding, modalities, header.allows)
        if not header.allows(len(words)):
            raise ValueError(
                f"{path}, line {header.line}: the header promises {header.n_words:,} words, but "
                f"the vocabulary has {len(words):,}."
            )

    def pieces() -> Iterator[Runs]:
        with open_text(path, encoding) as file:
            yield from _read_entries(file, read_header(file), in_order=batch_size is not None)

    shape = header.n_documents, header.n_words if words is None else len(words)
    return assemble(pieces(), batch_size, words, shape, header.n_entries)


def _read_banner_and_sizes(file: TextFile) -> Header:
    line, text = next(file.lines(), (1, ""))
    fields = text.split()
    match [field.lower() for field in fields]:
        case ["%%matrixmarket", "matrix", "coordinate", kind, "general"] if kind != "complex":
            return _read_sizes(file)._replace(has_counts=kind != "pattern", may_be_negative=True)
        case ["%%matrixmarket", *_]:
            raise ValueError(
                f"line {line}: a corpus is a general coordinate matrix of real numbers. Read this "
                f"{' '.join(fields[1:])[:80]!r} with scipy.io.mmread."
            )
    raise ValueError(f"line {line}: a Matrix Market file begins with %%MatrixMarket.")


def _read_sizes(file: TextFile) -> Header:
    wanted = "the numbers of documents, words and entries"
    sizes: list[int] = []
    for line, text in file.lines():
        fields = text.split()
        if fields[0].startswith("%"):
            continue
        if len(sizes) + len(fields) > 3 or not all(f.isdecimal() and len(f) < 99 for f in fields):
            raise ValueError(f"line {line}: expected {wanted}, found {' '.join(fields)[:80]!r}.")
        sizes += map(int, fields)
        if len(sizes) == 3:
            # gensim pads the sizes with spaces, to fill them in once it has written the entries.
            header = Header(line, sizes[0], sizes[1], sizes[2], is_gensims=" " * 8 + "\n" in text)
            for size, name in ((header.n_documents, "documents"), (header.n_words, "words")):
                if size > MAX_SIZE:
                    raise ValueError(
                        f"line {line}: the header promises {size:,} {name}; the limit is "
                        f"{MAX_SIZE:,}."
                    )
            _check_empty_documents(header, header.n_documents, header.n_entries)
            return header
    raise ValueError(f"line {file.line}: the file ends before {wanted}.")


def _check_empty_documents(header: Header, n_documents: int, n_entries: int) -> None:
    if n_documents - n_entries > MAX_EMPTY_DOCUMENTS:
        raise ValueError(
            f"line {header.line}: {n_documents:,} documents with {n_entries:,} entries would leave "
            f"more of them empty than the limit of {MAX_EMPTY_DOCUMENTS:,}."
        )


def _read_entries(file: TextFile, header: Header, in_order: bool) -> Iterator[Runs]:
    n_entries, least_row = 0, 0 if in_order else -1
    for block, line in file.blocks():
        arrays = parsing.parse_triples(
            block,
            line,
            header.n_documents,
            header.n_words,
            header.has_counts,
            header.may_be_negative,
            least_row,
        )
        runs = Runs(*arrays)
        n_entries += len(runs.words)
        if in_order:
            least_row = int(runs.rows.max(initial=least_row))
            _check_empty_documents(header, least_row + 1, n_entries)
        yield runs
    if n_entries != header.n_entries:
        raise ValueError(
            f"line {header.line}: the header promises {header.n_entries:,} entries, but the file "
            f"has {n_entries:,}."
        )
