"""Terms of several words. None spans punctuation or a dropped word."""

import numpy as np

from .._kernels import counting
from ._tokens import GAP, Tokens

# For each first word, the words that it joins.
type Pairs = dict[str, list[str]]

# Joining pairs twice gives phrases of up to four words.
_ROUNDS = 2
# Halfway from independent words (0) to words that never occur apart (1).
_MIN_NPMI = 0.5
# Mutual information overrates rarer pairs, which may meet by chance.
_MIN_COUNT = 5
# A pair must account for this much of its rarer word, which would otherwise be split for nothing.
_MIN_SHARE = 0.2


def learn_phrases(tokens: Tokens, min_df: float) -> tuple[Tokens, list[Pairs]]:
    """The stream with its collocations joined, and the pairs of each round."""
    rounds = []
    for _ in range(_ROUNDS):
        rounds.append(_collocations(tokens, min_df))
        tokens = join_pairs(tokens, rounds[-1])
    return tokens, rounds


def _collocations(tokens: Tokens, min_df: float) -> Pairs:
    positions, keys = _pair_keys(tokens.ids, tokens.following(), tokens.totals >= _MIN_COUNT)
    distinct, numbers = np.unique(keys, return_inverse=True)
    offsets = np.searchsorted(positions, tokens.offsets).astype(np.int64)
    together, n_documents = counting.frequencies(offsets, numbers.astype(np.int32), len(distinct))
    first, second = _split(distinct)
    totals = tokens.totals.astype(np.float64)
    self_information = np.log(totals.sum() / together)
    pmi = np.log(together * totals.sum() / (totals[first] * totals[second]))
    chosen = (
        (together >= _MIN_COUNT)
        & (n_documents >= min_df)
        & (pmi >= _MIN_NPMI * self_information)
        & (together >= _MIN_SHARE * np.minimum(totals[first], totals[second]))
        & (first != second)
    )
    pairs: Pairs = {}
    for left, right in zip(first[chosen], second[chosen], strict=True):
        pairs.setdefault(tokens.words[left], []).append(tokens.words[right])
    return pairs


def join_pairs(tokens: Tokens, pairs: Pairs) -> Tokens:
    """Make one token of each of these pairs. Of two that overlap, the first wins."""
    numbers = {word: number for number, word in enumerate(tokens.words)}
    wanted = sorted(
        number << 32 | numbers[second]
        for first, number in numbers.items()
        for second in pairs.get(first, ())
        if second in numbers
    )
    if not wanted:
        return tokens
    known = np.array(wanted, np.int64)
    is_part = np.zeros(len(numbers), bool)
    is_part[np.concatenate(_split(known))] = True
    positions, keys = _pair_keys(tokens.ids, tokens.following(), is_part)
    phrases = np.searchsorted(known, keys).clip(max=len(known) - 1)
    found = known[phrases] == keys
    positions, phrases = positions[found], phrases[found]

    run_starts = np.maximum.accumulate(np.where(np.diff(positions, prepend=-2) > 1, positions, 0))
    is_free = (positions - run_starts) % 2 == 0
    ids = tokens.ids.copy()
    ids[positions[is_free]] = len(numbers) + phrases[is_free]
    absorbed = positions[is_free] + 1
    offsets = tokens.offsets - np.searchsorted(absorbed, tokens.offsets)
    words = tokens.words + _spell_pairs(known, tokens.words)
    return Tokens(offsets, np.delete(ids, absorbed), words).renamed(words)


def ngrams(tokens: Tokens, shortest: int, longest: int) -> Tokens:
    """Every run of ``shortest`` to ``longest`` adjacent words, in order of their first words."""
    words, streams = list(tokens.words), [tokens.ids]
    for distance in range(1, longest):
        everything = np.ones(len(words), bool)
        positions, keys = _pair_keys(streams[-1], tokens.following(distance), everything)
        distinct, numbers = np.unique(keys, return_inverse=True)
        streams.append(np.full_like(tokens.ids, GAP))
        streams[-1][positions] = len(words) + numbers
        words += _spell_pairs(distinct, words)
    streams = streams[shortest - 1 :]
    ids = np.column_stack(streams).ravel()
    return Tokens(tokens.offsets * len(streams), ids, words).renamed(words)


def _pair_keys(
    first: np.ndarray, second: np.ndarray, is_eligible: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where both streams hold eligible words, and those pairs as one integer each."""
    is_eligible = np.append(is_eligible, False)  # for GAP
    positions = np.flatnonzero(is_eligible[first] & is_eligible[second])
    return positions, first[positions].astype(np.int64) << 32 | second[positions]


def _split(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return keys >> 32, keys & 0xFFFFFFFF


def _spell_pairs(keys: np.ndarray, words: list[str]) -> list[str]:
    first, second = _split(keys)
    return [f"{words[a]} {words[b]}" for a, b in zip(first.tolist(), second.tolist(), strict=True)]
