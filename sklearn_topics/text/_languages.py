"""What differs between languages: stop words, stems, lemmas and word boundaries."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib.resources import files
from importlib.util import find_spec
from itertools import chain, islice

from .._core._optional import import_optional
from .._core._parallel import Workers
from .._core._warnings import warn

_HAN = re.compile("([\u3400-\u9fff\uf900-\ufaff]+)")
_KANA = re.compile("[\u3040-\u30ff]")
# Stop words are 30 to 60% of running text, and under 15% of text in another language.
LEAST_STOP_SHARE = 0.2
_TEXTS_PER_BATCH = 200
_BATCHES_AT_ONCE = 32


@cache
def stop_words(language: str) -> frozenset[str]:
    if language == "en":
        # Other lists drop words such as "system", "interest" and "fire", and keep "just".
        text = files(__package__).joinpath("english_stop_words.txt").read_text("utf-8")
        return frozenset(re.sub("#.*", "", text).split())
    lists = import_optional("stopwordsiso", "text")
    if not lists.has_lang(language):
        raise ValueError(
            f"There are no stop words for language={language!r}. Give your own as stop_words, or "
            f"one of these ISO 639-1 codes: {', '.join(sorted(lists.langs()))}."
        )
    # English names and titles bring these two into every language.
    return frozenset({"the", "of", *lists.stopwords(language)})


def guess_language(counts: dict[str, int]) -> str:
    """The language whose stop words are the most of these tokens; English if none is clear."""

    def share(language: str) -> float:
        return sum(map(counts.__getitem__, words & stop_words(language))) / n_tokens

    def script_share(script: re.Pattern[str]) -> float:
        return sum(n for word, n in counts.items() if script.match(word)) / n_tokens

    words, n_tokens = set(counts), sum(counts.values()) or 1
    if share("en") >= 1.5 * LEAST_STOP_SHARE:
        return "en"
    if find_spec("stopwordsiso") is None:
        if sum(n for word, n in counts.items() if not word.isascii()) > 0.03 * n_tokens:
            warn(
                "These texts do not look English, and other languages' stop words come with the "
                'extra "text". In your clone of sklearn_topics, run: pip install ".[text]"'
            )
        return "en"
    if script_share(_KANA) > 0.1:
        return "ja"
    if script_share(_HAN) > 0.5:
        return "zh"
    others = sorted(import_optional("stopwordsiso", "text").langs() - {"en"})
    best = max(["en", *others], key=share)
    # A few words that happen to be on some list are no evidence.
    is_clear = share(best) >= LEAST_STOP_SHARE and len(words & stop_words(best)) >= 5
    return best if is_clear else "en"


def prepared(texts: Iterator[str], language: str, lowercase: bool) -> Iterator[str]:
    """Texts in this language, made ready to be cut at spaces and punctuation."""
    if language == "zh":
        return _segmented(texts)
    if language in ("tr", "az") and lowercase:
        return (text.replace("I\u0307", "i").replace("I", "ı") for text in texts)
    return texts


def _segmented(texts: Iterator[str]) -> Iterator[str]:
    """The segmenter takes most of the time, but lets other threads run."""
    segment = partial(_segment, import_optional("rjieba", "text").cut)
    batches = iter(lambda: list(islice(texts, _TEXTS_PER_BATCH)), [])
    while some := list(islice(batches, _BATCHES_AT_ONCE)):
        with Workers(-1) as workers:
            segmented = workers.map(segment, some)
        yield from chain.from_iterable(segmented)


def _segment(cut: Callable[[str], list[str]], texts: list[str]) -> list[str]:
    """Put spaces around Chinese words, with one call for all the texts."""
    # Any control character parts words, so one can stand for another and free it to part texts.
    parts = _HAN.split("\0".join([text.replace("\0", "\1") for text in texts]))
    runs = "\n".join(["", *parts[1::2], ""])
    parts[1::2] = " ".join(cut(runs)).split("\n")[1:-1]
    return "".join(parts).split("\0")


def stems(words: list[str], language: str) -> list[str]:
    try:
        stemmer = import_optional("Stemmer", "text").Stemmer(language, 0)
    except KeyError:
        raise ValueError(f"There is no stemmer for language={language!r}.") from None
    return [stemmer.stemWord(word) if _is_inflected(word) else word for word in words]


def lemmas(words: list[str], language: str) -> list[str]:
    lemmatize = import_optional("simplemma", "text").lemmatize
    try:
        return [lemmatize(word, language) if _is_inflected(word) else word for word in words]
    except ValueError as error:
        raise ValueError(f"There are no lemmas for language={language!r}.") from error


def _is_inflected(word: str) -> bool:
    """False for terms such as node.js and mod_dates."""
    return word.isalpha() or not word.isascii()
