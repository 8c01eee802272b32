"""Short passages of documents, with a topic's words marked."""

import re
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from ._masking import mask_private

EXCERPT_LENGTH = 360  # characters; a few sentences, which show a subject and are quick to read
# How far into a document the best passage is sought.
MAX_SEARCHED = 6000
# So much more is read, and then discarded, because half of an address would escape the mask.
OVERLAP = 300
# Characters of context before a passage's first marked word.
LEAD = 40

_PUNCTUATION = "\"'`()[]{}<>*_.,;:!?“”‘’«»„"
# Long enough for any word, and a bound on text that is written without spaces.
_CHUNK = re.compile(r"\S{1,200}")


class Excerpter:
    """Finds words in texts as the model's own analyser does, so that inflected forms count."""

    def __init__(
        self,
        analyzer: Callable[[str], list[str]] | None,
        mask: Callable[[str], str] = mask_private,
    ) -> None:
        self._mask = mask
        self._tokens = cache(analyzer or (lambda chunk: re.findall(r"\w+", chunk.lower())))

    def excerpts(self, texts: Iterable[str], words: Iterable[str]) -> list[list[str]]:
        """Each text's passage that is richest in the words, as plain and marked pieces in turn."""
        wanted = {part for word in words for part in word.split()}
        # Analysers are slow, so they see only what starts like a word, or may lose its accents.
        starts = {re.escape(word[:3].lower()) for word in wanted}
        hint = re.compile("|".join([r"[^\0-\x7f]", *starts]))
        return [self._excerpt(self._opening(text), wanted, hint) for text in texts]

    def _opening(self, text: str) -> str:
        """The part of a text that is searched, on one line and masked."""
        opening = self._mask(" ".join(text[: MAX_SEARCHED + OVERLAP].split()))
        return opening[:-OVERLAP] if len(text) > MAX_SEARCHED + OVERLAP else opening

    def _excerpt(self, text: str, wanted: set[str], hint: re.Pattern[str]) -> list[str]:
        spans = sorted(
            (chunk.start() + start, chunk.start() + stop)
            for chunk in _CHUNK.finditer(text)
            if hint.search(chunk[0].lower()) and not wanted.isdisjoint(self._tokens(chunk[0]))
            for start, stop in _locate(chunk[0], self._tokens(chunk[0]), wanted)
        )
        first, last = _richest_passage(text, spans)
        cuts = [first]
        for start, stop in spans:
            if start >= cuts[-1] and stop <= last:
                cuts += [start, stop]
        pieces = [text[start:stop] for start, stop in zip(cuts, [*cuts[1:], last], strict=True)]
        pieces[0] = "… " * (first > 0) + pieces[0]
        pieces[-1] += "\N{NO-BREAK SPACE}…" * (last < len(text))
        return pieces


def _locate(chunk: str, tokens: list[str], wanted: set[str]) -> list[tuple[int, int]]:
    """Where the wanted tokens are in a run of text without spaces."""
    spans = [
        match.span()
        for token in wanted.intersection(tokens)
        for match in re.finditer(re.escape(token), chunk, re.IGNORECASE)
        # "car" is not in "carpet", but scripts without case have no such edges between words.
        if not any(map(_is_cased, chunk[: match.start()][-1:] + chunk[match.end() :][:1]))
    ]
    if len(tokens) > 1:
        return spans
    # The whole word is marked, though the token may be only its stem or lemma.
    word = len(chunk) - len(chunk.lstrip(_PUNCTUATION)), len(chunk.rstrip(_PUNCTUATION))
    starts, stops = zip(word, *spans, strict=True)
    return [(min(starts), max(stops))]


def _is_cased(character: str) -> bool:
    return character.islower() or character.isupper()


def _richest_passage(text: str, spans: list[tuple[int, int]]) -> tuple[int, int]:
    """The bounds of the passage with the most different words marked."""
    first = 0
    if spans:
        starts = [start for start, _ in spans]
        words = [text[start:stop].lower() for start, stop in spans]
        reached = np.searchsorted(starts, np.add(starts, EXCERPT_LENGTH - 2 * LEAD)).tolist()
        best = starts[np.argmax([len(set(words[i:end])) for i, end in enumerate(reached)])]
        first = max(0, min(best - LEAD, len(text) - EXCERPT_LENGTH))
    last = min(first + EXCERPT_LENGTH, len(text))
    # Cut between words, where the script has spaces.
    if first > 0:
        first = max(first, text.find(" ", first - 1, first + LEAD) + 1)
    if last < len(text) and (space := text.rfind(" ", last - LEAD, last + 1)) > 0:
        last = space
    return first, last
