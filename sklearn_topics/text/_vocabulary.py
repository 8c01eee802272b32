"""Which words become columns, and under which names."""

from collections.abc import Mapping
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._core._validation import check_integer, check_number, is_auto
from .._kernels import counting
from ._tokens import GAP, Tokens

# For each word: its count, its number of documents, and the reason.
type DroppedWords = dict[str, dict[str, Any]]

# Below this many documents, document frequencies say nothing about a word.
_MIN_DOCUMENTS_TO_PRUNE = 10
# From this many on, a word of one document is dropped unless nearly all words are such.
_MIN_DOCUMENTS_TO_DROP_SINGLES = 200
# Names of subjects, such as "convolutional neural network", are shorter than this many words.
_BOILERPLATE_LENGTH = 4
# A word of a notice stays if more than a quarter of its uses are elsewhere.
_BOILERPLATE_SHARE = 0.75
# Enough to show what mattered most, and few enough to read.
_REPORTED_PER_REASON = 50
# A word of fewer documents may be a name or a secret, which a saved model should not hold.
_MIN_DOCUMENTS_TO_SAVE = 5


def document_limits(tokens: Tokens, min_df: Any, max_df: Any) -> tuple[float, float]:
    """The least and the greatest number of documents that a word may be in."""
    high = np.inf if is_auto(max_df) else _document_count(max_df, "max_df", tokens.n_documents)
    if is_auto(min_df):
        low = _automatic_min_df(tokens)
        return low if low <= high else 1, high
    low = _document_count(min_df, "min_df", tokens.n_documents)
    if low > high:
        raise ValueError(f"max_df={max_df} allows fewer documents than min_df={min_df} demands.")
    return max(low, 1), high


def _automatic_min_df(tokens: Tokens) -> float:
    if tokens.n_nonempty < _MIN_DOCUMENTS_TO_PRUNE:
        return 1
    # The limit gives way before it takes a third of the text, as it would of a few titles.
    running = np.bincount(tokens.document_frequencies, tokens.totals, 2).cumsum()
    third = int(np.searchsorted(running, running[-1] / 3, side="right"))
    low = min(max(2, round(tokens.n_nonempty**0.25 / 2)), third)
    if tokens.n_nonempty >= _MIN_DOCUMENTS_TO_DROP_SINGLES and running[1] < 0.9 * running[-1]:
        return max(low, 2)
    return max(low, 1)


def _document_count(limit: Any, name: str, n_documents: int) -> float:
    if isinstance(limit, Integral):
        return check_integer(limit, name, 0)
    return check_number(limit, name, 0, 1) * n_documents


def drop_boilerplate(tokens: Tokens, max_df: Any) -> tuple[Tokens, DroppedWords]:
    """Under the automatic limit, the stream without its boilerplate, and a report of that."""
    if not (is_auto(max_df) and (is_boilerplate := _find_boilerplate(tokens)).any()):
        return tokens, {}
    return tokens.without(is_boilerplate), report(tokens, is_boilerplate, "boilerplate")


def _find_boilerplate(tokens: Tokens) -> np.ndarray:
    """Which words mainly occur in a passage that most documents repeat, such as a footer."""
    # A passage of half the documents is seen in up to three standard deviations more.
    most = tokens.n_nonempty / 2 + 1.5 * tokens.n_nonempty**0.5
    length = _BOILERPLATE_LENGTH
    is_common = tokens.document_frequencies > most
    none = np.zeros(len(tokens.words), bool)
    if is_common.sum() < length:
        return none
    positions = np.flatnonzero(tokens.ids != GAP)
    ids, documents = tokens.ids[positions], tokens.documents_at(positions)
    continues = is_common[ids[:-1]] & is_common[ids[1:]]
    continues &= (documents[:-1] == documents[1:]) & (ids[:-1] != ids[1:])
    starts = np.flatnonzero(sliding_window_view(continues, length - 1).all(axis=1))
    runs = ids[starts]
    for step in range(1, length):
        keys = runs.astype(np.int64) << 32 | ids[starts + step]
        runs = np.unique(keys, return_inverse=True)[1].astype(np.int32)
    offsets = np.searchsorted(positions[starts], tokens.offsets).astype(np.int64)
    _, frequencies = counting.frequencies(offsets, runs, len(runs))
    covered = np.unique(starts[frequencies[runs] > most, None] + np.arange(length))
    inside = np.bincount(ids[covered], minlength=len(none))
    is_boilerplate = (inside > 0) & (inside >= _BOILERPLATE_SHARE * tokens.totals)
    # Where the passage is all that its documents say, as in retweets, it is their subject.
    holders = np.unique(documents[covered])
    say_more = np.isin(holders, documents[~is_boilerplate[ids]])
    return is_boilerplate if 2 * say_more.sum() > len(holders) else none


def select_words(
    tokens: Tokens, limits: tuple[float, float], max_words: int | None, known: Mapping[str, int]
) -> tuple[list[str], DroppedWords]:
    """The commonest new words within the limits in alphabetical order, and a report of the rest."""
    frequencies, totals = tokens.document_frequencies, tokens.totals
    is_chosen = frequencies > 0
    if known:
        is_chosen &= ~tokens.is_among(known, is_lowercase=True)
    rules = {"min_df": frequencies < limits[0], "max_df": frequencies > limits[1]}
    dropped: DroppedWords = {}
    for reason, applies in rules.items():
        dropped |= report(tokens, is_chosen & applies, reason)
        is_chosen &= ~applies
    if max_words is not None:
        is_surplus = is_chosen.copy()
        is_surplus[_commonest(tokens.words, totals * is_chosen, max_words)] = False
        dropped |= report(tokens, is_surplus, "max_features")
        is_chosen &= ~is_surplus
    return sorted(compress(tokens.words, is_chosen.tolist())), dropped


def report(tokens: Tokens, is_dropped: np.ndarray, reason: str) -> DroppedWords:
    """The commonest of the words that were dropped for one reason."""
    return {
        tokens.words[i]: {
            "count": int(tokens.totals[i]),
            "documents": int(tokens.document_frequencies[i]),
            "reason": reason,
        }
        for i in _commonest(tokens.words, tokens.totals * is_dropped, _REPORTED_PER_REASON)
    }


def by_count(dropped: DroppedWords) -> DroppedWords:
    return dict(sorted(dropped.items(), key=lambda item: (-item[1]["count"], item[0])))


def without_rare_words(dropped: DroppedWords) -> DroppedWords:
    return {
        word: row
        for word, row in dropped.items()
        if row["documents"] >= _MIN_DOCUMENTS_TO_SAVE or row["reason"] == "stop_words"
    }


def _commonest(words: list[str], totals: np.ndarray, n: int) -> list[int]:
    """Up to ``n`` of the words that occur. Of equally common ones, the alphabet chooses."""
    present = np.flatnonzero(totals)
    if len(present) <= n or not n:
        return present[:n].tolist()
    least = np.sort(totals[present])[-n]
    tied = sorted(np.flatnonzero(totals == least).tolist(), key=words.__getitem__)
    return [*np.flatnonzero(totals > least).tolist(), *tied][:n]


def commonest_forms(tokens: Tokens, stems: list[str]) -> dict[str, str]:
    """The word that shows each stem: the commonest, then the shortest, then the first."""
    lengths = map(len, tokens.words)
    ranked = sorted(zip((-tokens.totals).tolist(), lengths, tokens.words, stems, strict=True))
    return {stem: word for negated, _, word, stem in reversed(ranked) if negated}
