"""From documents to a stream of clean words."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sklearn.feature_extraction.text import strip_accents_ascii, strip_accents_unicode

from .._kernels.tokenize import Tokenizer
from . import _languages
from ._documents import Document, strip_markup
from ._tokens import Tokens

ACCENT_STRIPPERS = {"ascii": strip_accents_ascii, "unicode": strip_accents_unicode}
_SAMPLED_DOCUMENTS = 100
_SAMPLED_LENGTH = 300


@dataclass(frozen=True)
class Reader:
    """The part of a vectorizer that learns nothing."""

    language: str = "en"
    stop_words: frozenset[str] = frozenset()
    lowercase: bool = True
    strip_accents: str | None = None
    tokenizer: Callable[[str], Iterable[str]] | None = None
    lemmatize: bool = False

    def read(self, documents: Sequence[Document]) -> Tokens:
        tokens = self._tokenize(documents)
        tokens = self._without_stop_words(tokens, self._respelled(tokens.words))
        if self.lemmatize:
            lemmas = _languages.lemmas(tokens.words, self.language)
            lemmas = [_spelling(lemma, self.lowercase, self.strip_accents) for lemma in lemmas]
            tokens = self._without_stop_words(tokens, lemmas)
        return tokens

    def _tokenize(self, documents: Sequence[Document]) -> Tokens:
        stream = Tokenizer(self.lowercase, segmented=self.language == "zh")
        prepare = None if self.tokenizer else _languages.preparation(self.language, self.lowercase)
        for document in documents:
            if not isinstance(document, str):
                stream.add_tokens(document)
            elif self.tokenizer:
                tokens = self.tokenizer(document.lower() if self.lowercase else document)
                if isinstance(tokens, str):
                    raise TypeError("tokenizer must return a list of tokens, not one string.")
                stream.add_tokens(tokens)
            else:
                text = strip_markup(document)
                stream.add_text(prepare(text) if prepare else text)
        return Tokens(*stream.result())

    def _respelled(self, words: list[str]) -> list[str]:
        """Finish what the kernel, which knows only ASCII's case, began."""
        lowercase, accents = self.lowercase, self.strip_accents
        return [word if word.isascii() else _spelling(word, lowercase, accents) for word in words]

    def _without_stop_words(self, tokens: Tokens, names: list[str]) -> Tokens:
        stop_words = _spellings(self.stop_words, self.strip_accents)
        if self.lowercase:
            return tokens.renamed(names, dropped=stop_words.intersection(names))
        return tokens.renamed(names, dropped=[name for name in names if name.lower() in stop_words])


def _spelling(word: str, lowercase: bool, strip_accents: str | None) -> str:
    """One spelling for composed and decomposed accents, ligatures and full-width letters."""
    word = unicodedata.normalize("NFKC", word.replace("\N{SOFT HYPHEN}", ""))
    if lowercase:
        # Python lowers İ to an i with a second dot.
        word = unicodedata.normalize("NFC", word.replace("İ", "i").lower())
    if strip_accents:
        word = unicodedata.normalize("NFC", ACCENT_STRIPPERS[strip_accents](word))
    return word


@lru_cache(maxsize=16)
def _spellings(stop_words: frozenset[str], strip_accents: str | None) -> frozenset[str]:
    return frozenset(_spelling(word, True, strip_accents) for word in stop_words)


def guess_language(documents: Sequence[Document]) -> str:
    """Judge by the openings of documents from all over the corpus."""
    present = list(filter(None, documents))
    step = len(present) // _SAMPLED_DOCUMENTS + 1
    sample = [
        (strip_markup(document) if isinstance(document, str) else document)[:_SAMPLED_LENGTH]
        for document in present[::step]
    ]
    tokens = Reader().read(sample)
    counts = Counter(dict(zip(tokens.words, tokens.totals.tolist(), strict=True)))
    return _languages.guess_language(counts)
