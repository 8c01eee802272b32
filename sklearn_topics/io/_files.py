"""Text files, read a block at a time, with errors that name the file and the line."""

import fileinput
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from .._kernels.parsing import DEFAULT_MODALITY

type FilePath = str | os.PathLike[str]

# Small enough to be parsed while it is still in the processor's cache.
CHARACTERS_PER_BLOCK = 2**17


class TextFile:
    """An open file, and the number of the first line that has not been read."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self.line = 1

    def read(self) -> str:
        return self._encode(self._stream.read()).decode()

    def lines(self) -> Iterator[tuple[int, list[str]]]:
        """The number and the fields of each line that is not blank."""
        for text in self._stream:
            self._encode(text)
            self.line += 1
            if fields := text.split():
                yield self.line - 1, fields

    def blocks(self) -> Iterator[tuple[bytes, int]]:
        """Whole lines for a kernel, and the number of the first."""
        while text := self._stream.read(CHARACTERS_PER_BLOCK) + self._stream.readline():
            block = self._encode(text if text.endswith("\n") else text + "\n")
            yield block, self.line
            # Many times as quick as bytes.count.
            self.line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))

    def _encode(self, text: str) -> bytes:
        try:
            return text.encode()
        except UnicodeEncodeError as error:
            line = self.line + text.count("\n", 0, error.start)
            raise ValueError(
                f"line {line}: these bytes are not text. Give the file's encoding as encoding=, "
                "and end the name of a compressed file with .gz or .bz2."
            ) from None


@contextmanager
def open_text(path: FilePath, encoding: str) -> Iterator[TextFile]:
    """Open a plain or compressed file. A ``ValueError`` raised meanwhile gets its name."""
    # Undecodable bytes are let through, to be refused where their line is known.
    options = {"encoding": encoding, "errors": "surrogateescape"}
    with fileinput.hook_compressed(os.fspath(path), "r", **options) as stream:
        try:
            yield TextFile(stream)
        except ValueError as error:
            raise ValueError(f"{path}, {error}") from None
        except (EOFError, OSError, zlib.error) as error:
            if getattr(error, "errno", None):  # a fault of the system, and not of the file
                raise
            raise ValueError(f"{path} cannot be decompressed: {error}.") from None


def read_vocabulary(path: FilePath, encoding: str) -> np.ndarray:
    """Feature names from a word or phrase per line, or from BigARTM's ``word modality``."""
    with open_text(path, encoding) as file:
        text = file.read()
    # Other kinds of space can be words, and to skip one would shift the rest.
    lines = [line for line in text.replace("\t", " ").split("\n") if line.strip(" ")]
    if not lines:
        raise ValueError(f"{path} holds no words.")
    if " " not in text and "\t" not in text:
        return np.array(lines, dtype=object)

    entries = [list(filter(None, line.split(" "))) for line in lines]
    lengths = set(map(len, entries))
    if lengths == {2} or (lengths == {1, 2} and any(e[1][0] == "@" for e in entries if e[1:])):
        modalities = [entry[1] if entry[1:] else DEFAULT_MODALITY for entry in entries]
        return feature_names(modalities, [entry[0] for entry in entries])
    return np.array([" ".join(entry) for entry in entries], dtype=object)


def feature_names(modalities: list[str], tokens: list[str]) -> np.ndarray:
    """``modality__token``, or the bare tokens if the file names no modality."""
    if set(modalities) - {DEFAULT_MODALITY}:
        tokens = list(map("__".join, zip(modalities, tokens, strict=True)))
    return np.array(tokens, dtype=object)
