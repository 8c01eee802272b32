"""Words that are function words in one language of a corpus and content words in another.

English "war" is German for "was". The nearest function words on either side tell which is meant.
"""

from collections.abc import Collection, Mapping

import numpy as np

from ._tokens import Tokens

# Each language's function words.
type StopLists = Mapping[str, Collection[str]]


def find_homographs(tokens: Tokens, lists: StopLists) -> list[str]:
    """The function words that often stand among those of other languages only."""
    bits, evidence = _language_bits(tokens, lists)
    positions = tokens.positions(bits != 0)
    ids, around = tokens.ids[positions], _languages_around(tokens, positions, evidence)
    n_foreign = np.bincount(ids[(around != 0) & (around & bits[ids] == 0)], minlength=len(bits))
    # Any function word is sometimes alone where the language changes: allow it 10% of its uses,
    # or 1% if it is common enough to tell that from chance.
    by_chance = np.minimum(0.1 * tokens.totals, 10 + 0.01 * tokens.totals)
    return sorted({tokens.words[i].lower() for i in np.flatnonzero(n_foreign > by_chance)})


def content_positions(tokens: Tokens, lists: StopLists, homographs: Collection[str]) -> np.ndarray:
    """Where a homograph has no function word of its own language next to it."""
    bits, evidence = _language_bits(tokens, lists)
    is_homograph = tokens.is_among(homographs)
    positions = tokens.positions(is_homograph)
    around = _languages_around(tokens, positions, evidence * ~is_homograph)
    return positions[around & bits[tokens.ids[positions]] == 0]


def _language_bits(tokens: Tokens, lists: StopLists) -> tuple[np.ndarray, np.ndarray]:
    """For each word, a bit for each language that drops it, and for each that it is a sign of."""
    bit_of = {language: 1 << i for i, language in enumerate(lists)}
    bits = np.sum([tokens.is_among(lists[code]) * bit for code, bit in bit_of.items()], axis=0)
    evidence = np.where(bits == sum(bit_of.values()), 0, bits)
    evidence[tokens.is_among({"the"})] = bit_of.get("en", 0)  # it is on every list
    return bits, evidence


def _languages_around(tokens: Tokens, positions: np.ndarray, bits: np.ndarray) -> np.ndarray:
    """The bits of the last word before and the first after each position that have any."""
    witnesses = tokens.positions(bits != 0)
    # The last entry stands for "none", on both sides.
    documents = np.append(tokens.documents_at(witnesses), -1)
    witness_bits = np.append(bits[tokens.ids[witnesses]], 0)
    before = np.searchsorted(witnesses, positions) - 1
    after = np.searchsorted(witnesses, positions, side="right")
    own = tokens.documents_at(positions)
    left, right = (witness_bits[side] * (documents[side] == own) for side in (before, after))
    return left | right
