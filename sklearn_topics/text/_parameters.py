"""Checks of a vectorizer's parameters."""

import re
from collections.abc import Collection
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core._validation import check_integer, check_option, is_auto
from .._core._warnings import warn
from ._reader import ACCENT_STRIPPERS
from ._stop_words import listed_languages
from ._weighting import WEIGHTINGS

if TYPE_CHECKING:
    from ._vectorizer import TopicVectorizer

# Each further length takes another copy of the stream of words.
MAX_NGRAM = 10


def check_parameters(vectorizer: TopicVectorizer) -> None:
    _check_stop_words(vectorizer.stop_words)
    _check_language(vectorizer.language, needs_list=is_auto(vectorizer.stop_words))
    options: dict[str, Collection[str]] = {
        "word_forms": ("stem", "lemma"),
        "weighting": ("auto", *WEIGHTINGS),
        "strip_accents": ACCENT_STRIPPERS,
    }
    for name, choices in options.items():
        if (value := getattr(vectorizer, name)) is not None:
            check_option(value, name, choices)
    if vectorizer.max_features is not None:
        check_integer(vectorizer.max_features, "max_features", 1)
    if vectorizer.tokenizer is not None and not callable(vectorizer.tokenizer):
        raise TypeError(f"tokenizer must be a function or None, got {vectorizer.tokenizer!r}.")
    if np.shape(lengths := vectorizer.ngram_range) != (2,):
        raise ValueError(f"ngram_range must be a pair such as (1, 2), got {lengths}.")
    shortest = check_integer(lengths[0], "ngram_range[0]", 1, MAX_NGRAM)
    longest = check_integer(lengths[1], "ngram_range[1]", shortest, MAX_NGRAM)
    if vectorizer.phrases and (longest > 1 or vectorizer.vocabulary is not None):
        raise ValueError("phrases=True finds its own terms: leave out ngram_range and vocabulary.")


def warn_of_ambiguous_limits(min_df: Any, max_df: Any) -> None:
    """As in scikit-learn, 1 is one document and 1.0 is all of them."""
    if isinstance(max_df, Integral) and max_df == 1:
        warn("max_df=1 drops every word of more than one document. For no limit, use max_df=1.0.")
    if not isinstance(min_df, Integral) and min_df == 1:
        warn("min_df=1.0 drops every word that any document lacks. For no limit, use min_df=1.")


def _check_language(language: Any, needs_list: bool) -> None:
    if is_auto(language):
        return
    codes = language if isinstance(language, list | tuple) and language else [language]
    for code in codes:
        if not (isinstance(code, str) and re.fullmatch("[a-z]{2}", code)):
            raise ValueError(
                "language must be 'auto', an ISO 639-1 code such as 'de', or a list of such codes, "
                f"got {language!r}."
            )
        if needs_list and code not in listed_languages():
            raise ValueError(
                f"There are no stop words for language={code!r}. Give your own as stop_words, or "
                f"one of these ISO 639-1 codes: {', '.join(sorted(listed_languages()))}."
            )


def _check_stop_words(stop_words: Any) -> None:
    if isinstance(stop_words, Collection) and not isinstance(stop_words, str):
        is_valid = all(isinstance(word, str) for word in stop_words)
    else:
        is_valid = stop_words in (None, "auto", "english")
    if not is_valid:
        raise ValueError(
            "stop_words must be 'auto', 'english', None or a list of words, got "
            f"{stop_words!r:.50}. Choose another language's list as in language='de'."
        )
