"""From documents to a stream of clean words."""

import unicodedata
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np
from sklearn.feature_extraction.text import strip_accents_ascii, strip_accents_unicode

from .._kernels.tokenize import Tokenizer, without_optional_marks
from . import _debris, _homographs, _segmentation, _word_forms
from ._documents import Document
from ._stop_words import function_words, uncorrected_words
from ._tokens import GAP, Tokens

ACCENT_STRIPPERS = {"ascii": strip_accents_ascii, "unicode": strip_accents_unicode}


@dataclass(frozen=True)
class Reader:
    """The part of a vectorizer that turns documents into words, given what was learned."""

    languages: Sequence[str] = ("en",)
    # One list for each language, and the words that the user has added to them.
    stop_lists: Sequence[frozenset[str]] = ()
    added_stop_words: frozenset[str] = frozenset()
    homographs: frozenset[str] = frozenset()
    # Of scripts without spaces: "bigrams", "dictionary" or "spaces".
    boundaries: str = "bigrams"
    lowercase: bool = True
    strip_accents: str | None = None
    tokenizer: Callable[[str], Iterable[str]] | None = None
    word_forms: str | None = None
    # The spellings that settle a Turkish capital I. None means those of the documents at hand.
    known_words: Container[str] | None = None
    # A vectorizer that was saved in format 1 must find the words that it was fitted on.
    is_format_1: bool = False

    def with_stop_words(
        self, stop_words: str | Collection[str] | None, asked_for: Iterable[str]
    ) -> Reader:
        """Apply a vectorizer's ``stop_words``. Automatic lists spare the words asked for."""
        if stop_words is None:
            return self
        words_of = uncorrected_words if self.is_format_1 else function_words
        lists = [words_of(code) for code in self.languages]
        if not isinstance(stop_words, str):
            # Users often extend the automatic list, whose words should not match by their stems.
            given = frozenset(stop_words)
            listed = given & frozenset().union(*lists)
            return replace(self, stop_lists=[listed], added_stop_words=given - listed)
        if stop_words == "english":
            return replace(self, stop_lists=[words_of("en")])
        if spared := set(asked_for if self.is_format_1 else map(str.lower, map(str, asked_for))):
            lists = [words - spared for words in lists]
        return replace(self, stop_lists=lists)

    def read(self, documents: Sequence[Document]) -> Tokens:
        return self.content_words(self.cut(documents), has_texts(documents))[0]

    def cut(self, documents: Sequence[Document]) -> Tokens:
        """Every word, stop words too, in its one spelling."""
        if not self.has_dotless_i:
            return self._tokenize(documents)
        tokens = replace(self, lowercase=False)._tokenize(documents)
        known = self.known_words
        if known is None:
            known = {self.spell(word) for word in tokens.words if "I" not in word}
        return tokens.renamed([self._lower_turkish(word, known) for word in tokens.words])

    def content_words(self, tokens: Tokens, are_texts: bool) -> tuple[Tokens, np.ndarray]:
        """The stream with gaps for stop words and any lemmas in place, and which words stopped."""
        stop_words, stop_phrases = self._stop_entries[are_texts]
        is_stop = tokens.is_among(stop_words, is_lowercase=self.lowercase)
        if self.word_forms == "lemma":
            lemmas = self._forms(tokens.words)
            is_stop |= np.array([lemma.lower() in stop_words for lemma in lemmas], bool)
        if self.word_forms and self.added_stop_words and not self.is_format_1:
            forms = set(map(str.lower, self._forms(list(stop_words - self._listed_stop_words))))
            is_stop |= np.array([form.lower() in forms for form in self._forms(tokens.words)], bool)
        kept = tokens.without(is_stop)
        if self.homographs and len(self.stop_lists) > 1:
            content = _homographs.content_positions(tokens, self._list_of_language, self.homographs)
            kept = kept.replaced(content, tokens.ids[content])
        if stop_phrases:
            kept = kept.replaced(tokens.positions_of_phrases(stop_phrases), GAP)
        return kept.renamed(lemmas) if self.word_forms == "lemma" else kept, is_stop

    def find_homographs(self, tokens: Tokens) -> list[str]:
        if len(self.stop_lists) < 2:
            return []
        return _homographs.find_homographs(tokens, self._list_of_language)

    def read_entries(self, entries: Sequence[str], are_texts: bool) -> list[tuple[str, ...] | None]:
        """The words that each entry of a stop list or a vocabulary would give in a document.

        None stands for an entry such as "vitamin C", of which documents would keep only a part.
        """
        if not are_texts:
            return [*self.cut([[entry.strip()] for entry in entries]).words_by_document()]
        found = self.cut(entries).words_by_document()
        return [
            None if words and len(words) < len(entry.split()) and not self.tokenizer else words
            for entry, words in zip(entries, found, strict=True)
        ]

    @property
    def has_dotless_i(self) -> bool:
        """Whether a capital I may be the capital of either ı or i."""
        is_turkic = "tr" in self.languages or "az" in self.languages
        return is_turkic and self.lowercase and not self.is_format_1

    @cached_property
    def spell(self) -> Callable[[str], str]:
        return partial(_spelling, self.lowercase, self.strip_accents, self.is_format_1)

    def _tokenize(self, documents: Sequence[Document]) -> Tokens:
        is_segmented = self.boundaries != "bigrams"
        stream = Tokenizer(
            self.lowercase,
            is_segmented,
            self.strip_accents is not None,
            self.spell,
            self._listed_stop_words,
            self.is_format_1,
            # In Japanese one character is often a noun. The Chinese segmenter leaves many strays.
            self.boundaries == "spaces" or (is_segmented and "ja" in self.languages),
        )
        clean = _debris.clean_as_in_format_1 if self.is_format_1 else _debris.clean
        texts = (document for document in documents if isinstance(document, str))
        prepared: Iterator[Iterable[str]]
        if self.tokenizer:
            lowered = map(str.lower, texts) if self.lowercase else texts
            prepared = map(_check_tokens, map(self.tokenizer, lowered))
        elif is_segmented:
            settings = self.languages, self.boundaries == "spaces", self.is_format_1
            prepared = _segmentation.segment(map(clean, texts), *settings)
        elif self.is_format_1 and self.languages[0] in ("tr", "az") and self.lowercase:
            prepared = (clean(text).replace("I\u0307", "i").replace("I", "ı") for text in texts)
        else:
            stream.add_documents(documents, clean)
            return Tokens(*stream.result())
        stream.add_documents(next(prepared) if isinstance(d, str) else d for d in documents)
        return Tokens(*stream.result())

    def _lower_turkish(self, word: str, known: Container[str]) -> str:
        """Turkish lowers I to ı, but foreign words such as Instagram have an i."""
        dotless, dotted = self.spell(word.replace("I", "ı")), self.spell(word)
        stop_words = self._listed_stop_words
        if dotless in known or dotless in stop_words:
            return dotless
        return dotted if dotted in known or dotted in stop_words else dotless

    def _forms(self, words: list[str]) -> list[str]:
        if self.word_forms == "stem":
            return _word_forms.stems([word.lower() for word in words], self.languages[0])
        return list(map(self.spell, _word_forms.lemmas(words, self.languages[0])))

    @cached_property
    def _spelled_lists(self) -> list[frozenset[str]]:
        return [
            _spellings(words, self.strip_accents, self.is_format_1) for words in self.stop_lists
        ]

    @property
    def _list_of_language(self) -> dict[str, frozenset[str]]:
        return dict(zip(self.languages, self._spelled_lists, strict=True))

    @cached_property
    def _listed_stop_words(self) -> frozenset[str]:
        lists = self._spelled_lists
        return lists[0] if len(lists) == 1 else frozenset().union(*lists)

    @cached_property
    def _stop_entries(self) -> dict[bool, tuple[frozenset[str], list[tuple[str, ...]]]]:
        """The stop words and stop phrases, for lists of tokens (False) and for texts (True)."""
        words, added = self._listed_stop_words, sorted(self.added_stop_words)
        if not added or self.is_format_1:
            spelled = _spellings(self.added_stop_words, self.strip_accents, True)
            return dict.fromkeys((False, True), (words | spelled if added else words, []))
        reader = replace(self, lowercase=True)
        words = words.union(*filter(None, reader.read_entries(added, are_texts=False)))
        entries = list(filter(None, reader.read_entries(added, are_texts=True)))
        single, phrases = [e for e in entries if len(e) == 1], [e for e in entries if len(e) > 1]
        return {False: (words, []), True: (words.union(*single), phrases)}


def has_texts(documents: Sequence[Document]) -> bool:
    """Whether any document is still to be cut into words."""
    return any(filter(str.__instancecheck__, documents))  # a generator is much slower


def _check_tokens(tokens: Iterable[str]) -> Iterable[str]:
    if isinstance(tokens, str):
        raise TypeError("tokenizer must return a list of tokens, not one string.")
    return tokens


def _spelling(lowercase: bool, strip_accents: str | None, is_format_1: bool, word: str) -> str:
    """One spelling for composed and decomposed accents, ligatures and full-width letters."""
    word = unicodedata.normalize("NFKC", word.replace("\N{SOFT HYPHEN}", ""))
    if not is_format_1:
        # NFKC splits the Thai and Lao vowel AM, which nobody writes so.
        word = word.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
        word = without_optional_marks(word)
    if lowercase:
        # Python lowers İ to an i with a second dot.
        word = unicodedata.normalize("NFC", word.replace("İ", "i").lower())
    if strip_accents:
        word = unicodedata.normalize("NFC", ACCENT_STRIPPERS[strip_accents](word))
    return word


@lru_cache(maxsize=64)
def _spellings(words: frozenset[str], accents: str | None, is_format_1: bool) -> frozenset[str]:
    return frozenset(_spelling(True, accents, is_format_1, word) for word in words)
