"""What differs between languages: stop words, stems, lemmas and word boundaries."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import chain, islice

from .._core._optional import import_optional
from .._core._parallel import Workers
from .._core._warnings import warn
from ._stop_words import LANGUAGES
from ._stop_words import function_words as stop_words

_HAN = re.compile("([\u3400-\u9fff\uf900-\ufaff]+)")
_KANA = re.compile("[\u3040-\u30ff]")
# Stop words are 30 to 60% of running text, and under 15% of text in another language.
LEAST_STOP_SHARE = 0.2
_TEXTS_PER_BATCH = 200
_BATCHES_AT_ONCE = 32


def guess_language(counts: dict[str, int]) -> str:
    """The language whose stop words are the most of these tokens; English if none is clear."""

    def share(language: str) -> float:
        return sum(map(counts.__getitem__, words & stop_words(language))) / n_tokens

    def script_share(script: re.Pattern[str]) -> float:
        return sum(n for word, n in counts.items() if script.match(word)) / n_tokens

    words, n_tokens = set(counts), sum(counts.values()) or 1
    if share("en") >= 1.5 * LEAST_STOP_SHARE:
        return "en"
    if script_share(_KANA) > 0.1:
        return "ja"
    if script_share(_HAN) > 0.5:
        if find_spec("rjieba") is None:
            warn('Chinese word boundaries come with the extra "text": pip install ".[text]"')
            return "en"
        return "zh"
    others = sorted(LANGUAGES - {"en"})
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
