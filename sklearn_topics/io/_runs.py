"""From what the parsers give to matrices, whole or in batches."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.utils import Bunch

from .._core._validation import check_integer
from ._files import FilePath, open_text

# A header may lie, so no more room than this is set aside on its word.
_MOST_TRUSTED_ENTRIES = 2**24


class Runs(NamedTuple):
    """Runs of consecutive entries, each within one row. A row can have several, or none."""

    rows: np.ndarray
    lengths: np.ndarray
    words: np.ndarray
    counts: np.ndarray
    titles: np.ndarray = np.empty(0, object)  # one per run, if the format has them
    labels: np.ndarray = np.empty(0, object)  # likewise

    def cut(self, row: int) -> tuple[Runs, Runs]:
        """The sorted runs before a row, and the rest."""
        run = int(np.searchsorted(self.rows, row))
        entry = int(self.lengths[:run].sum())
        cuts = list(zip(self, (run, run, entry, entry, run, run), strict=True))
        return Runs(*(array[:at] for array, at in cuts)), Runs(*(array[at:] for array, at in cuts))

    def to_csr(self, first_row: int, shape: tuple[int, int]) -> sp.csr_array:
        rows = self.rows - first_row
        if (rows[1:] >= rows[:-1]).all():
            indptr = np.zeros(shape[0] + 1, sp.get_index_dtype(maxval=len(self.words)))
            np.add.at(indptr[1:], rows, self.lengths.astype(indptr.dtype))
            matrix = sp.csr_array((self.counts, self.words, indptr.cumsum(out=indptr)), shape)
        else:
            rows = np.repeat(rows.astype(np.int32), self.lengths)
            matrix = sp.csr_array((self.counts, (rows, self.words)), shape)
        matrix.sum_duplicates()
        if (matrix.data == 0).any():
            matrix.eliminate_zeros()
        return matrix


NO_RUNS = Runs(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0))


def join(pieces: Iterable[Runs], expected_entries: int = 0) -> Runs:
    """Entries go straight to their places, so that each piece can reuse the last one's memory."""
    room = min(expected_entries, _MOST_TRUSTED_ENTRIES)
    words, counts = np.empty(room, np.int32), np.empty(room)
    by_run, stop = [(NO_RUNS.rows, NO_RUNS.lengths, NO_RUNS.titles, NO_RUNS.labels)], 0
    for piece in pieces:
        start, stop = stop, stop + len(piece.words)
        for whole, part in (words, piece.words), (counts, piece.counts):
            if stop > len(whole):
                whole.resize(stop + stop // 4, refcheck=False)
            whole[start:stop] = part
        by_run.append((piece.rows, piece.lengths, piece.titles, piece.labels))
    for whole in words, counts:
        whole.resize(stop, refcheck=False)
    rows, lengths, titles, labels = map(np.concatenate, zip(*by_run, strict=True))
    return Runs(rows, lengths, words, counts, titles, labels)


def parse_documents(
    path: FilePath,
    encoding: str,
    parse: Callable[[bytes, int, int], tuple[np.ndarray, ...]],
) -> Iterator[Runs]:
    """Run ``parse(block, first line, first row)`` through a file with a line per document."""
    n_documents = 0
    with open_text(path, encoding) as file:
        for block, line in file.blocks():
            runs = Runs(*parse(block, line, n_documents))
            n_documents += len(runs.rows)
            yield runs
        if not n_documents:
            raise ValueError(f"line {file.line}: the file ends without a document.")


def assemble(
    pieces: Iterable[Runs],
    batch_size: Any,
    feature_names: np.ndarray | None,
    shape: tuple[int | None, int],
    expected_entries: int = 0,
) -> Bunch | Iterator[Bunch]:
    """A reader's result. If ``shape`` lacks the number of rows, every row has a run."""
    n_documents, n_words = shape

    def bunch(runs: Runs, start: int, stop: int) -> Bunch:
        result = Bunch(
            data=runs.to_csr(start, (stop - start, n_words)), feature_names=feature_names
        )
        if n_documents is not None:
            result.document_ids = np.arange(start + 1, stop + 1)
        elif len(runs.titles):
            result.document_ids = runs.titles
        if len(runs.labels):
            result.labels = runs.labels
        return result

    if batch_size is None:
        runs = join(pieces, expected_entries)
        return bunch(runs, 0, n_documents or len(runs.rows))
    batch_size = check_integer(batch_size, "batch_size", 1)
    return (bunch(*batch) for batch in _batches(pieces, batch_size, n_documents))


def _batches(
    pieces: Iterable[Runs], batch_size: int, n_documents: int | None
) -> Iterator[tuple[Runs, int, int]]:
    """The runs, first row and end of each batch."""
    waiting: list[Runs] = []
    start, last_row = 0, -1
    for piece in pieces:
        waiting.append(piece)
        last_row = int(piece.rows.max(initial=last_row))
        # The last row may go on in the next piece.
        while start + batch_size <= last_row:
            batch, rest = (join(waiting) if len(waiting) > 1 else waiting[0]).cut(
                start + batch_size
            )
            waiting = [rest]
            yield batch, start, start + batch_size
            start += batch_size
    rest, end = join(waiting), n_documents or last_row + 1
    for first in range(start, end, batch_size):
        batch, rest = rest.cut(first + batch_size)
        yield batch, first, min(first + batch_size, end)
