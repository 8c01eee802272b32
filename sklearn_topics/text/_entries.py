"""The words that a user lists, matched to the words that documents give."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .._core._warnings import warn
from ._reader import Reader
from ._tokens import GAP, Tokens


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


def read_vocabulary(reader: Reader, entries: Sequence[str], are_texts: bool) -> Tokens:
    """Each entry as a document of its content words. It is empty if it would lose any."""
    found = [words or () for words in reader.read_entries(entries, are_texts)]
    tokens, _ = reader.content_words(Tokens.from_lists(found), are_texts)
    is_broken = set(tokens.documents_at((tokens.ids == GAP).nonzero()[0]).tolist())
    kept = tokens.words_by_document()
    return Tokens.from_lists([() if i in is_broken else words for i, words in enumerate(kept)])


def match_vocabulary(
    entries: Sequence[str], terms: Tokens, ngram_range: tuple[int, int]
) -> dict[str, str]:
    """The entry for each term that is spelled otherwise. Warns of entries that no term matches."""
    shortest, longest = ngram_range
    wanted = {
        entry: " ".join(words)
        for entry, words in zip(entries, terms.words_by_document(), strict=True)
        if shortest <= len(words) <= longest
    }
    # An entry that is written as its term comes first.
    matched = {term: entry for entry, term in wanted.items() if entry == term}
    for entry, term in wanted.items():
        matched.setdefault(term, entry)
    _warn_unmatched(
        "vocabulary",
        [entry for entry in entries if entry not in wanted or matched[wanted[entry]] != entry],
        "Their columns stay 0. An entry must not hold a stop word, a number or a single letter, "
        "have more or fewer words than ngram_range allows, or be another form of an earlier entry.",
    )
    return {term: entry for term, entry in matched.items() if term != entry}


def check_stop_entries(reader: Reader, are_texts: bool) -> None:
    entries = sorted(reader.added_stop_words)
    found = reader.read_entries(entries, are_texts)
    _warn_unmatched(
        "stop_words",
        [entry for entry, words in zip(entries, found, strict=True) if words is None],
        "Texts lose their numbers and single letters first. List the words that remain.",
    )


def _warn_unmatched(parameter: str, entries: list[str], advice: str) -> None:
    if entries:
        shown = ", ".join(f"{entry!r:.50}" for entry in entries[:5])
        more = f" and {len(entries) - 5:,} more" if len(entries) > 5 else ""
        warn(f"These entries of {parameter} can never match: {shown}{more}. {advice}")
