"""Stems and lemmas."""

from .._core._optional import import_optional

# Snowball names its stemmers in English.
_STEMMERS = {
    **{"ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german"},
    **{"el": "greek", "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian"},
    **{"eu": "basque", "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish"},
    **{"hi": "hindi", "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian"},
    **{"lt": "lithuanian", "ne": "nepali", "nl": "dutch", "no": "norwegian", "pl": "polish"},
    **{"pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "st": "sesotho"},
    **{"sv": "swedish", "ta": "tamil", "tr": "turkish", "uk": "ukrainian", "yi": "yiddish"},
}


def stems(words: list[str], language: str) -> list[str]:
    try:
        # It hands over to the compiled PyStemmer where that is installed.
        stemmer = import_optional("snowballstemmer", "text").stemmer(_STEMMERS[language])
    except KeyError:
        raise ValueError(f"There is no stemmer for language={language!r}.") from None
    stemmer.maxCacheSize = 0  # each word comes once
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
