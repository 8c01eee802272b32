"""From documents to a stream of clean words."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sklearn.feature_extraction.text import strip_accents_ascii, strip_accents_unicode

from .._kernels.tokenize import Tokenizer
from . import _languages, _word_forms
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
        stop_words = _spellings(self.stop_words, self.strip_accents)
        tokens = self._tokenize(documents, stop_words)
        if not self.lemmatize:
            return tokens
        lemmas = list(map(self._spell, _word_forms.lemmas(tokens.words, self.language)))
        return tokens.renamed(lemmas, [lemma for lemma in lemmas if lemma.lower() in stop_words])

    def _tokenize(self, documents: Sequence[Document], stop_words: frozenset[str]) -> Tokens:
        is_segmented, strips_accents = self.language == "zh", self.strip_accents is not None
        stream = Tokenizer(self.lowercase, is_segmented, strips_accents, self._spell, stop_words)
        texts = map(strip_markup, [document for document in documents if isinstance(document, str)])
        prepared = _languages.prepared(texts, self.language, self.lowercase)
        for document in documents:
            if not isinstance(document, str):
                stream.add_tokens(document)
            elif self.tokenizer:
                tokens = self.tokenizer(document.lower() if self.lowercase else document)
                if isinstance(tokens, str):
                    raise TypeError("tokenizer must return a list of tokens, not one string.")
                stream.add_tokens(tokens)
            else:
                stream.add_text(next(prepared))
        return Tokens(*stream.result())

    def _spell(self, word: str) -> str:
        return _spelling(word, self.lowercase, self.strip_accents)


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
    return _languages.guess_language(dict(zip(tokens.words, tokens.totals.tolist(), strict=True)))
