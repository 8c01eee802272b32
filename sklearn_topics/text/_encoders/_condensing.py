"""Shortening a long text evenly, so that a sentence model reads less and finds the same subject.

Words share out the room in proportion to their counts, and stay in their order. Some stop words
remain, since a bare list of keywords embeds worse.
"""

import re
import string
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from .._languages import LEAST_STOP_SHARE, stop_words

WORDS_REMEMBERED = 50_000
# Not \w, which leaves out combining marks. The ranges hold punctuation, symbols and emoji.
_LETTERS = rf"[^\s{re.escape(string.punctuation)}\u2000-\u2bff\u3000-\u303f\U0001f000-\U0001faff]+"
# A word, which may be such as .NET, won't, node.js, C++ and C#; or else one sign.
_WORD = re.compile(rf"(?:(?<![\w.])\.)?{_LETTERS}(?:['.]{_LETTERS})?(?:\+\+|#)?|\S")
_CONTRACTION = re.compile("'(?:s|m|d|re|ve|ll)$")
# What each kind of word counts for, beside a plain one.
_SIGN, _STOP_WORD, _WITH_DIGIT = 0.1, 0.35, 0.4
# Words of letters alone hold more of the characters in prose, and fewer in tables and encoded data.
_LEAST_PLAIN_SHARE = 0.6
# Its multiples fall evenly between whole numbers, in any stretch of them.
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def shorten_runs[Item](items: list[Item]) -> list[Item]:
    """Keep three of a run. A line of dashes is slow to read, and drowns the words around it."""
    fours = zip(items, items[1:], items[2:], items[3:], strict=False)
    return items[:3] + [d for a, b, c, d in fours if not d == c == b == a]


def condense(text: str, n_tokens: float, count_tokens: Callable[[str], int]) -> str:
    """As many of the text's words as fit in ``n_tokens``, or all if it does not look English."""
    words = shorten_runs(_WORD.findall(text.replace("\u2019", "'")))
    if _is_foreign(words):
        return text
    numbers: dict[str, int] = {}
    ids = np.array([numbers.setdefault(word.lower(), len(numbers)) for word in words], np.intp)
    costs = np.array([max(count_tokens(word), 1) for word in numbers])
    fits = costs <= n_tokens
    if not fits.any():
        return text
    # A word of many tokens is dear, and often a typing error or encoded data.
    votes = np.bincount(ids) * [_weight(word) for word in numbers] * fits / np.cbrt(costs)

    # Take the occurrences in an order that covers the text evenly from the outset. A word's j-th
    # is granted once its share of the room rounds to j. Each word rounds up at a point of its own,
    # or else all rare ones would round down, and stop words would fill their place.
    positions = np.argsort(np.arange(len(words)) * _GOLDEN_RATIO % 1)
    ids = ids[positions]
    claims = np.argsort(
        votes[ids] / (ids * _GOLDEN_RATIO % 1 - _running_counts(ids)), kind="stable"
    )
    granted = claims[np.cumsum(costs[ids[claims]]) <= n_tokens]
    return " ".join(words[position] for position in np.sort(positions[granted]))


def _is_foreign(words: list[str]) -> bool:
    """Prose without English stop words. Its own, being unknown, would crowd out all the rest."""
    plain = [word for word in words if len(word) > 1 and (word.isalpha() or not word.isascii())]
    is_prose = sum(map(len, plain)) >= _LEAST_PLAIN_SHARE * sum(map(len, words))
    # Names and titles tell nothing of the language.
    common = [word.lower() for word in plain if not word.istitle()]
    n_stop_words = sum(map(stop_words("en").__contains__, common))
    return is_prose and n_stop_words <= LEAST_STOP_SHARE * len(common)


@lru_cache(WORDS_REMEMBERED)
def _weight(word: str) -> float:
    if not any(map(str.isalnum, word)):
        return _SIGN
    stem = _CONTRACTION.sub("", word)
    weight = _STOP_WORD if len(stem) == 1 or stem in stop_words("en") or word.endswith("n't") else 1
    return weight * _WITH_DIGIT if any(map(str.isdigit, word)) else weight


def _running_counts(ids: np.ndarray) -> np.ndarray:
    """1 at each id's first occurrence, 2 at its second, and so on."""
    order = np.argsort(ids, kind="stable")
    counts = np.empty_like(ids)
    counts[order] = np.arange(1, len(ids) + 1) - np.searchsorted(ids[order], ids[order])
    return counts
