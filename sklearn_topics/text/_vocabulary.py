"""Which words become columns, and under which names."""

from collections.abc import Iterable, Mapping
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np

from .._core._validation import check_integer, check_number, is_auto
from .._kernels.tokenize import openings
from ._tokens import Tokens

# Below this many documents, document frequencies say nothing about a word.
_FEWEST_TO_PRUNE = 10
# From this many on, a word of one document is dropped unless nearly all words are such.
_FEWEST_TO_INSIST = 200


def document_limits(tokens: Tokens, min_df: Any, max_df: Any) -> tuple[float, float]:
    """The least and the greatest number of documents that a word may be in."""
    n_documents = np.count_nonzero(np.diff(tokens.offsets))
    low, high = 1.0, np.inf
    if n_documents >= _FEWEST_TO_PRUNE:
        # The limit gives way before it takes a third of the text, as it would of a few titles.
        running = np.bincount(tokens.document_frequencies, tokens.totals, 2).cumsum()
        third = np.searchsorted(running, running[-1] / 3, side="right")
        low = min(max(2, round(n_documents**0.25 / 2)), third)
        if n_documents >= _FEWEST_TO_INSIST and running[1] < 0.9 * running[-1]:
            low = max(low, 2)
    if not is_auto(min_df):
        low = _as_documents(min_df, "min_df", tokens.n_documents)
    if not is_auto(max_df):
        high = _as_documents(max_df, "max_df", tokens.n_documents)
    if low > high and is_auto(min_df):
        low = 1
    elif low > high:
        raise ValueError(f"max_df={max_df} allows fewer documents than min_df={min_df} demands.")
    return max(low, 1), high


def _as_documents(limit: Any, name: str, n_documents: int) -> float:
    if isinstance(limit, Integral):
        return check_integer(limit, name, 0)
    return check_number(limit, name, 0, 1) * n_documents


def select_words(
    tokens: Tokens, limits: tuple[float, float], most: int | None, known: Mapping[str, int]
) -> list[str]:
    """In alphabetical order, at most ``most`` of the commonest new words within the limits."""
    frequencies = tokens.document_frequencies
    is_chosen = (frequencies >= limits[0]) & (frequencies <= limits[1])
    words, totals = list(compress(tokens.words, is_chosen.tolist())), tokens.totals[is_chosen]
    if known:
        is_new = [word not in known for word in words]
        words, totals = list(compress(words, is_new)), totals[is_new]
    if most is not None and len(words) > most:
        least = np.sort(totals)[-most] if most else np.inf
        tied = _alphabetical(list(compress(words, (totals == least).tolist())))
        words = [*compress(words, (totals > least).tolist()), *tied][:most]
    return _alphabetical(words)


def _alphabetical(words: list[str]) -> list[str]:
    # Python is slow to compare strings, but needs few comparisons for a list that is nearly sorted.
    return sorted(np.array(words, object)[np.argsort(openings(words))].tolist())


def check_vocabulary(vocabulary: Any) -> dict[str, int]:
    """A user's words, or mapping from words to columns, in the order of the columns."""
    if isinstance(vocabulary, str) or not isinstance(vocabulary, Iterable):
        raise TypeError(f"vocabulary must be a list of words or a mapping, got {vocabulary!r:.50}.")
    if isinstance(vocabulary, Mapping):
        if sorted(vocabulary.values()) != list(range(len(vocabulary))):
            raise ValueError("vocabulary must number its columns from 0, without gaps or repeats.")
        words = sorted(vocabulary, key=vocabulary.__getitem__)
    else:
        words = sorted(vocabulary) if isinstance(vocabulary, set | frozenset) else list(vocabulary)
    columns = {str(word): column for column, word in enumerate(words)}
    if not words or len(columns) < len(words):
        raise ValueError("vocabulary must hold at least one word, and none twice.")
    return columns


def commonest_forms(tokens: Tokens, stems: list[str]) -> dict[str, str]:
    """The word that shows each stem: the commonest, then the shortest, then the first."""
    lengths = map(len, tokens.words)
    ranked = sorted(zip((-tokens.totals).tolist(), lengths, tokens.words, stems, strict=True))
    return {stem: word for _, _, word, stem in reversed(ranked)}
