"""The documents that the explorer quotes for each topic."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from ..._core.linalg._ranking import largest
from ..._fitted._documents import Documents
from ..._fitted._words import top_columns
from ...inspection._excerpts import Excerpter
from ...inspection._top_documents import top_rows
from ._breakdowns import Breakdown
from ._words import N_WORDS, rounded

# Candidates for each excerpt, so that a repeated passage can give way to another.
CANDIDATES_PER_EXCERPT = 3
# Passages repeat each other if they share most runs of so many characters: about five words.
SHINGLE_LENGTH = 30

# A document's position in X, and its passage as plain and marked pieces in turn.
type Passage = tuple[int, list[str]]


def quote_documents(
    documents: Documents,
    breakdowns: dict[str, Breakdown],
    n_excerpts: int,
    mask: Callable[[str], str],
) -> list[list[dict[str, Any]]]:
    """Each topic's top documents, with its words marked. An axis has some from each end."""
    topics = documents.topics
    quoted: list[list[dict[str, Any]]] = [[] for _ in range(topics.n_topics)]
    n_negative = n_excerpts // 2 if topics.is_signed else 0
    words = topics.plain_words
    excerpter = Excerpter(topics.analyzer if _analyses_strings(documents) else None, mask)

    def passage(row: int, marked: set[str]) -> Passage:
        if documents.texts is None:
            return row, list(map(mask, _word_list(documents, row, words, marked)))
        return row, excerpter.excerpts([documents.texts[row]], marked)[0]

    def describe(topic: int, row: int, pieces: list[str]) -> dict[str, Any]:
        label = str(documents.index[row])
        return {
            "row": label if mask(label) == label else f"at position {row}",
            **{each.field: each.value_of(row) for each in breakdowns.values()},
            "weight": rounded(documents.weights[[row], topic])[0],
            "pieces": pieces,
        }

    for sign, n_wanted in (1, n_excerpts - n_negative), (-1, n_negative):
        if n_wanted == 0:
            continue
        frequent = top_columns(topics, N_WORDS, sign=sign)
        relevant = top_columns(topics, N_WORDS, "relevance", sign=sign)
        candidates = top_rows(documents, CANDIDATES_PER_EXCERPT * n_wanted, sign=sign)
        for topic, rows in enumerate(candidates):
            marked = set(words[np.r_[frequent[topic], relevant[topic]]])
            passages = _without_repeats(passage(row, marked) for row in rows.tolist())
            quoted[topic] += [describe(topic, *each) for each in islice(passages, n_wanted)]
    return quoted


def _without_repeats(passages: Iterable[Passage]) -> Iterator[Passage]:
    """Documents that are not copies may still share a passage, such as a signature."""
    seen: set[str] = set()
    for row, pieces in passages:
        text = "".join(pieces).lower()
        starts = range(max(len(text) - SHINGLE_LENGTH, 0) + 1)
        shingles = {text[start : start + SHINGLE_LENGTH] for start in starts}
        if 2 * len(shingles & seen) <= len(shingles):
            seen |= shingles
            yield row, pieces


def _analyses_strings(documents: Documents) -> bool:
    """Whether the model's analyser takes text, and not the names of files or lists of tokens."""
    reads_files = getattr(documents.topics.vectorizer, "input", "content") != "content"
    is_sequence = isinstance(documents.X, Sequence) or getattr(documents.X, "ndim", 0) == 1
    has_tokens = is_sequence and isinstance(next(iter(documents.X)), list | tuple)
    return not (reads_files or has_tokens)


def _word_list(documents: Documents, row: int, words: np.ndarray, marked: set[str]) -> list[str]:
    """A row of a matrix as its commonest words, in plain and marked pieces in turn."""
    document = documents.corpus.rows(slice(row, row + 1))
    pieces = [""]
    for word in words[document.words[largest(document.counts, N_WORDS)]]:
        if word in marked:
            pieces += [word, ", "]
        else:
            pieces[-1] += f"{word}, "
    pieces[-1] = pieces[-1].removesuffix(", ")
    return pieces
