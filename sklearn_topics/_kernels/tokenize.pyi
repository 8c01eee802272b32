from collections.abc import Callable, Iterable

from numpy import ndarray

def openings(words: list[str]) -> ndarray: ...

class Tokenizer:
    def __init__(
        self,
        lowercase: bool,
        segmented: bool,
        strips_accents: bool,
        spell: Callable[[str], str],
        stop_words: frozenset[str],
    ) -> None: ...
    def add_text(self, text: str) -> None: ...
    def add_tokens(self, tokens: Iterable[str]) -> None: ...
    def result(self) -> tuple[ndarray, ndarray, list[str]]: ...
