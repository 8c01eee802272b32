from collections.abc import Callable, Iterable

from numpy import ndarray

def without_optional_marks(text: str) -> str: ...

class Tokenizer:
    def __init__(
        self,
        lowercase: bool,
        segmented: bool,
        strips_accents: bool,
        spell: Callable[[str], str],
        stop_words: frozenset[str],
        is_format_1: bool = False,
        keeps_ideographs: bool = False,
    ) -> None: ...
    def add_documents(
        self, documents: Iterable[str | Iterable[str]], clean: Callable[[str], str] | None = None
    ) -> None: ...
    def result(self) -> tuple[ndarray, ndarray, list[str]]: ...
