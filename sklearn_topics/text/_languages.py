"""Which languages a corpus is written in.

The unit is the sentence, since one document may hold several languages. Loading the identifier
takes longer than reading most corpora, so it sees only the sentences that neither their script nor
their English function words settle.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain, islice, repeat

import numpy as np
import regex
import scipy.sparse as sp

from .._kernels import counting
from ._debris import clean
from ._documents import Document
from ._reader import Reader
from ._segmentation import KANA
from ._stop_words import function_words, listed_languages

# The sample meets a language of 3% of the documents about six times.
_N_DOCUMENTS = 200
_EXCERPT_LENGTH = 200  # characters; longer excerpts are judged more surely, and more slowly
# A language counts if it has this share of the sample.
_MIN_LANGUAGE_SHARE = 0.02
# Its sentences may be spread over the stop lists of a few relatives.
_MIN_GROUP_SHARE = _MIN_LANGUAGE_SHARE / 4
# Function words are 30 to 60% of running text, and under 15% of text in another language.
_MIN_FUNCTION_SHARE = 0.2
# The identifier sometimes names a close relative. A language that is really there brings function
# words of its own, which make up at least this share of its sentences.
_MIN_OWN_SHARE = 0.06
# More text than this hardly makes the identifier surer.
_SENTENCES_IDENTIFIED = 20
_SENTENCE_END = re.compile(r"\n|[.!?] ")
_SCRIPTS = {
    language: regex.compile(rf"\p{{{script}}}+")
    for language, script in zip(
        ("zh", "ko", "th", "lo", "km", "my"),
        ("Han", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"),
        strict=True,
    )
}
_BEYOND_LATIN = re.compile("[\u0370-\u1fff\u2c00-\U0010ffff]")  # a quick first test
_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{Letter}--\p{Latin}]+")
# The identifier knows some varieties that use a standard language's function words.
_STANDARDS = {"ary": "ar", "arz": "ar", "bs": "hr", "grc": "el", "hbo": "he", "nn": "no"}


def sample_excerpts(documents: Sequence[Document]) -> list[str]:
    """The start, the middle and the end of some documents, drawn at random."""
    shuffled = np.random.default_rng(0).permutation(len(documents))
    excerpts = []
    for document in islice(filter(None, map(documents.__getitem__, shuffled)), _N_DOCUMENTS):
        text = clean(document) if isinstance(document, str) else " ".join(map(str, document))
        last = len(text) - _EXCERPT_LENGTH
        if last <= 2 * _EXCERPT_LENGTH:
            excerpts.append(text)
        else:
            excerpts += [text[start : start + _EXCERPT_LENGTH] for start in (0, last // 2, last)]
    return excerpts


def find_languages(excerpts: list[str]) -> list[str]:
    """ISO 639-1 codes, the main language first. English if there is no sign of any other."""
    repeats = Counter(filter(None, _SENTENCE_END.split("\n".join(excerpts))))
    sentences = list(repeats)
    # A character of Chinese says about as much as three Latin letters, and takes three bytes.
    sizes = np.array([len(sentence.encode(errors="ignore")) for sentence in sentences], int)
    weights = sizes * list(repeats.values())
    counts, words = _count_words(sentences)
    labels = np.array([_language_of_script(sentence) for sentence in sentences], object)
    if "ja" in labels:
        labels[(labels == "zh") & (sizes < 30)] = "ja"  # short Japanese may hold no kana
    has_own_script = set(labels) - {"", "?"}

    best_lists, is_clear = _best_stop_lists(counts, words)
    is_latin = labels == ""
    labels[is_latin & is_clear] = np.where(best_lists[is_latin & is_clear] == 0, "en", "?")
    is_unsettled = labels == "?"
    if weights[is_unsettled].sum() >= _MIN_LANGUAGE_SHARE * weights.sum():
        # Sentences with like function words are identified together, which is surer and faster.
        for group in np.unique(best_lists[is_unsettled]):
            rows = np.flatnonzero(is_unsettled & (best_lists == group))
            if weights[rows].sum() >= _MIN_GROUP_SHARE * weights.sum():
                text = ". ".join(sentences[i] for i in rows[:_SENTENCES_IDENTIFIED])
                labels[rows] = _identify(text)

    # A notice that is repeated in every document counts once towards the main language.
    candidates = sorted(set(labels) - {"", "?"}, key=lambda c: (-sizes[labels == c].sum(), c))
    found: list[str] = []
    for code in candidates:
        rows = labels == code
        if weights[rows].sum() < _MIN_LANGUAGE_SHARE * weights.sum():
            continue
        is_sure = code in has_own_script or 2 * weights[rows].sum() > weights.sum()
        if is_sure or _own_share(counts[rows], words, code, found) > _MIN_OWN_SHARE:
            found.append(code)
    return found or ["en"]


def _own_share(counts: sp.csr_array, words: list[str], language: str, others: list[str]) -> float:
    """The share of the tokens that are function words in this language and none of the others."""
    own_words = function_words(language).difference(*map(function_words, others))
    totals = counts.sum(axis=0)
    return totals[list(map(own_words.__contains__, words))].sum() / max(totals.sum(), 1)


def _count_words(sentences: list[str]) -> tuple[sp.csr_array, list[str]]:
    tokens = Reader().cut(sentences)
    arrays = counting.count(tokens.offsets, tokens.ids, len(tokens.words))
    return sp.csr_array(arrays, (len(sentences), len(tokens.words))), tokens.words


def _language_of_script(sentence: str) -> str:
    """A language if the script tells it, "" for the Latin script, and "?" for any other."""
    if not _BEYOND_LATIN.search(sentence) or 3 * _length(_OTHER_SCRIPT, sentence) < len(sentence):
        return ""
    if KANA.search(sentence):
        return "ja"
    lengths = {language: _length(script, sentence) for language, script in _SCRIPTS.items()}
    best = max(lengths, key=lengths.__getitem__)
    return best if 2 * lengths[best] > _length(_OTHER_SCRIPT, sentence) else "?"


def _length(script: regex.Pattern[str], sentence: str) -> int:
    return sum(map(len, script.findall(sentence)))


def _best_stop_lists(counts: sp.csr_array, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each sentence, the number of the list that fits it best, and whether it fits well."""
    rows, lists = _membership()
    is_listed = lists[np.fromiter(map(rows.get, words, repeat(-1)), int, len(words))]
    hits = counts.sign() @ is_listed
    most = hits.max(axis=1)
    # One word that happens to be on some list is no evidence.
    return hits.argmax(axis=1), (most >= 2) & (most >= _MIN_FUNCTION_SHARE * counts.sum(axis=1))


@cache
def _membership() -> tuple[dict[str, int], np.ndarray]:
    """Each function word's row in a matrix of words by languages, with English first.

    The last row is for all other words.
    """
    lists = [function_words(code) for code in ("en", *sorted(listed_languages() - {"en"}))]
    rows = {word: row for row, word in enumerate(set(chain.from_iterable(lists)))}
    matrix = np.zeros((len(rows) + 1, len(lists)), np.int8)
    for column, words in enumerate(lists):
        matrix[[rows[word] for word in words], column] = 1
    return rows, matrix


def _identify(text: str) -> str:
    import py3langid

    codes = (_STANDARDS.get(code, code) for code, _ in py3langid.rank(text))
    return next(code for code in codes if len(code) == 2)
