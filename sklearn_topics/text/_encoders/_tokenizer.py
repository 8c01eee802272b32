"""An encoder's tokenizer, and the scripts that it can read."""

import unicodedata
from collections import Counter
from functools import cache, cached_property
from pathlib import Path

from ..._core._optional import import_optional

# An English vocabulary has up to 500 letters of another script, as stray single characters. One
# that was trained on a script has thousands, in its words.
_FEWEST_LETTERS = 1000
# Enough of a text, taken evenly, to tell its script.
_SAMPLED_CHARACTERS = 200


class Tokenizer:
    """A ``tokenizer.json`` that neither pads nor truncates."""

    def __init__(self, file: Path, lowercase: bool) -> None:
        tokenizer = import_optional("tokenizers", "embeddings").Tokenizer.from_file(str(file))
        # Version 1 changed the interface, and sentence-transformers still needs the earlier one.
        if hasattr(tokenizer, "compile"):
            tokenizer.padding = tokenizer.truncation = None
            tokenizer = tokenizer.compile()
        else:
            tokenizer.no_padding()
            tokenizer.no_truncation()
        self._tokenizer, self._lowercase = tokenizer, lowercase
        self.n_tokens: int = tokenizer.get_vocab_size()

    def __call__(self, text: str, add_special_tokens: bool = False) -> list[int]:
        # The tokenizer refuses lone surrogates.
        text = (text.lower() if self._lowercase else text).encode(errors="ignore").decode()
        return self._tokenizer.encode(text, add_special_tokens=add_special_tokens).ids

    def find(self, token: str) -> int | None:
        return self._tokenizer.token_to_id(token)

    @cached_property
    def scripts(self) -> set[str]:
        """The scripts that the vocabulary holds words of."""
        letters = Counter(map(_script, self._tokenizer.decode(list(range(self.n_tokens)))))
        return {"LATIN", *(script for script, n in letters.items() if n >= _FEWEST_LETTERS)}


def main_script(text: str) -> str:
    """The script that holds most of a text; Latin if it has no letters."""
    if text.isascii():
        return "LATIN"
    sizes: Counter[str] = Counter()
    for character, count in Counter(text[:: 1 + len(text) // _SAMPLED_CHARACTERS]).items():
        if script := _script(character):
            # A wide character stands for a syllable, or about three letters.
            sizes[script] += count * (3 if unicodedata.east_asian_width(character) == "W" else 1)
    return max(sizes, key=sizes.__getitem__, default="LATIN")


@cache
def _script(character: str) -> str:
    """The first word of a letter's Unicode name, such as CYRILLIC; "" for other characters."""
    plain = unicodedata.normalize("NFKC", character)[0]
    is_letter = unicodedata.category(plain) in ("Lu", "Ll", "Lo")
    return unicodedata.name(plain, "").partition(" ")[0] if is_letter else ""
