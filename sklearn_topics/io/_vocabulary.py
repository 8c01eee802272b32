"""Vocabulary files, in which a word's position or number ties it to a column."""

import os
import re
from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from .._kernels.parsing import DEFAULT_MODALITY
from ._files import FilePath, open_text

type Vocabulary = FilePath | Iterable[str]

# A corpus has a handful of modalities with many words each; phrases end in many different words.
_MOST_MODALITIES = 50
_WORDS_PER_MODALITY = 10

# gensim's ``Dictionary.save_as_text``, and a dictionary written by hand in either order.
_NUMBERED_LINES = [
    re.compile(r"(?P<number>\d{1,18})\t(?P<word>.*)\t\d+"),
    re.compile(r"(?P<number>\d{1,18})[ \t,;]+(?P<word>.+)"),
    re.compile(r"(?P<word>.*[^ \t,;])[ \t,;]+(?P<number>\d{1,18})"),
]


def read_vocabulary(
    vocab: Vocabulary,
    encoding: str,
    modalities: bool | None = None,
    is_right_size: Callable[[int], bool] = lambda _: True,
) -> np.ndarray:
    """The feature names. ``is_right_size`` tells whether the corpus allows that many words."""
    if not isinstance(vocab, str | os.PathLike):
        return np.array([str(word) for word in vocab], dtype=object)
    with open_text(vocab, encoding) as file:
        # Other kinds of space can be words, and to skip one would shift the rest.
        lines = [line.strip(" \t") for line in file.read().rstrip(" \t\n").split("\n")]
        if not any(lines):
            raise ValueError("line 1: the file holds no words.")
        if (words := _numbered_words(lines)) is not None:
            return np.array(words, dtype=object)
        return _named_words(_settle_blank_lines(lines, is_right_size), modalities)


def feature_names(modalities: list[str], tokens: list[str]) -> np.ndarray:
    """``modality__token``, or the bare tokens if the file names no modality."""
    if set(modalities) - {DEFAULT_MODALITY}:
        tokens = list(map("__".join, zip(modalities, tokens, strict=True)))
    return np.array(tokens, dtype=object)


def _numbered_words(lines: list[str]) -> list[str] | None:
    """The words in the order of their numbers, or None unless every line gives a number."""
    filled = list(filter(None, lines))
    if filled[0].isdecimal() and filled[1:] and _NUMBERED_LINES[0].fullmatch(filled[1]):
        del filled[0]  # gensim's count of documents
    for pattern in _NUMBERED_LINES:
        if not all(map(pattern.fullmatch, filled)):
            continue
        matches = filter(None, map(pattern.fullmatch, filled))
        words = {int(match["number"]): match["word"] for match in matches}
        size = len(filled)
        # Numbers from 1 in another order could be frequencies.
        if sorted(words) == list(range(size)) or list(words) == list(range(1, size + 1)):
            return [words[number] for number in sorted(words)]
        raise ValueError(
            f"line {lines.index(filled[0]) + 1}: each word has a number beside it, but these do "
            f"not run from 0 to {size - 1:,}. Keep only the words, in the order of their columns, "
            "or pass them as a list."
        )
    return None


def _settle_blank_lines(lines: list[str], is_right_size: Callable[[int], bool]) -> list[str]:
    """A blank line is spacing, or it is the empty token and holds a column. The size may tell."""
    filled = list(filter(None, lines))
    is_double_spaced = len(filled) > 2 and not any(a and b for a, b in pairwise(lines))
    if len(filled) == len(lines) or is_double_spaced or not is_right_size(len(lines)):
        return filled
    if not is_right_size(len(filled)):
        return lines
    raise ValueError(
        f"line {lines.index('') + 1}: a blank line may be spacing or an empty word, and the "
        "number of each later word depends on which. Delete it, or write a placeholder there."
    )


def _named_words(lines: list[str], modalities: bool | None) -> np.ndarray:
    """Feature names from words and phrases, or from BigARTM's ``word modality``."""
    if not re.search("[ \t]", "".join(lines)):
        return np.array(lines, dtype=object)
    entries = [re.split("[ \t]+", line) for line in lines]
    if not (_has_modalities(entries) if modalities is None else modalities):
        return np.array([" ".join(entry) for entry in entries], dtype=object)
    names = [entry[-1] if entry[1:] else DEFAULT_MODALITY for entry in entries]
    return feature_names(names, [" ".join(entry[:-1] or entry) for entry in entries])


def _has_modalities(entries: list[list[str]]) -> bool:
    """Whether the last of several fields is a modality, and not the end of a phrase."""
    longer = [entry for entry in entries if len(entry) > 1]
    endings = {entry[-1] for entry in longer}
    if DEFAULT_MODALITY in endings:
        return True
    if len(endings) > _MOST_MODALITIES:
        return False
    uses = len(longer) / len(endings)
    if uses >= _WORDS_PER_MODALITY or all(ending.startswith("@") for ending in endings):
        return True
    if uses < 2 and any(len(entry) != 2 for entry in entries):
        return False
    raise ValueError(
        f"line {entries.index(longer[0]) + 1}: {' '.join(longer[0])[:80]!r} may be a phrase, or a "
        "word and its modality. Pass modalities=False for phrases, or modalities=True."
    )
