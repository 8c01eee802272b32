"""Shortening a long text evenly, so that a sentence model reads less and finds the same subject.

Each word keeps a share of its occurrences, spread over the whole text and in their order. The
words' proportions survive, as does some grammar: a bare list of keywords embeds much worse.
"""

from __future__ import annotations

import re
import string
from collections.abc import Callable

import numpy as np

from ..text._languages import LEAST_STOP_SHARE, stop_words

# Runs are limited because some scripts have no spaces.
_RUN = rf"[^\s{re.escape(string.punctuation)}]{{1,20}}"
# One sign, or a word, which may be such as won't, node.js, C++ and C#.
_WORD = re.compile(rf"{_RUN}(?:['.]{_RUN})?(?:\+\+|#)?|\S")
# How much of its share each kind of word keeps, beside a plain one.
_SIGN, _STOP_WORD, _WITH_DIGIT = 0.1, 0.35, 0.4
# Words of letters alone hold more of the characters in prose, and fewer in tables and encoded data.
_LEAST_PLAIN_SHARE = 0.6
# Its multiples fall evenly between whole numbers, in any stretch of them.
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def condense(text: str, n_tokens: float, count_tokens: Callable[[str], int]) -> str:
    """As many of the text's words as fit in ``n_tokens``, or all if it is in another language."""
    words = _WORD.findall(text)
    if _is_foreign(words):
        return text
    numbers: dict[str, int] = {}
    ids = np.array([numbers.setdefault(word.lower(), len(numbers)) for word in words], np.intp)
    costs = np.array([count_tokens(word) for word in numbers])
    # A word of many tokens is dear, and often a typing error or encoded data.
    weights = np.array([_weight(word) for word in numbers]) / np.cbrt(np.maximum(costs, 1))

    # Take the occurrences in an order that covers the text evenly from the outset, and share out
    # the room as D'Hondt's rule does seats: a word's j-th claim is its votes over j.
    positions = np.argsort(np.arange(len(words)) * _GOLDEN_RATIO % 1)
    ids = ids[positions]
    votes = weights * np.bincount(ids)
    seats = _running_counts(ids)
    claims = np.argsort(-votes[ids] / seats, kind="stable")
    # That rule favours the large, so where few words recur, stop words would take every seat.
    quotas = np.ceil(votes * n_tokens / (votes @ costs))
    claims = claims[(seats <= quotas[ids])[claims]]
    granted = claims[np.cumsum(costs[ids[claims]]) <= n_tokens]
    return " ".join(words[position] for position in np.sort(positions[granted]))


def _is_foreign(words: list[str]) -> bool:
    """Prose without English stop words. Its own, being unknown, would crowd out all the rest."""
    plain = [
        word.lower() for word in words if len(word) > 1 and (word.isalpha() or not word.isascii())
    ]
    is_prose = sum(map(len, plain)) >= _LEAST_PLAIN_SHARE * sum(map(len, words))
    n_stop_words = sum(map(stop_words("en").__contains__, plain))
    return is_prose and n_stop_words <= LEAST_STOP_SHARE * len(plain)


def _weight(word: str) -> float:
    if not any(map(str.isalnum, word)):
        return _SIGN
    weight = _STOP_WORD if len(word) == 1 or word in stop_words("en") else 1
    return weight * _WITH_DIGIT if any(map(str.isdigit, word)) else weight


def _running_counts(ids: np.ndarray) -> np.ndarray:
    """1 at each id's first occurrence, 2 at its second, and so on."""
    order = np.argsort(ids, kind="stable")
    counts = np.empty_like(ids)
    counts[order] = np.arange(1, len(ids) + 1) - np.searchsorted(ids[order], ids[order])
    return counts
