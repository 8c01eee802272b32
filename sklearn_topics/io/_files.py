"""Text files, read a block at a time, with errors that name the file and the line."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import IO

import numpy as np

from .._core._warnings import warn

type FilePath = str | os.PathLike[str]

# Small enough to be parsed while it is still in the processor's cache.
CHARACTERS_PER_BLOCK = 2**17

# The module that opens each kind of file, and what it raises on damage beside OSError and EOFError.
_CODECS = {
    ".gz": ("compression.gzip", "zlib.error"),
    ".bz2": ("compression.bz2", "builtins.OSError"),
    ".xz": ("compression.lzma", "lzma.LZMAError"),
    ".zst": ("compression.zstd", "compression.zstd.ZstdError"),
}


class TextFile:
    """An open file, and the number of the first line that has not been read."""

    def __init__(self, stream: IO[str], path: FilePath) -> None:
        self._stream, self._path = stream, path
        self.line = 1

    def read(self) -> str:
        return self._encode(self._stream.read()).decode()

    def lines(self) -> Iterator[tuple[int, str]]:
        """The number and the text of each line that is not blank."""
        for raw in self._stream:
            text = self._encode(raw).decode()
            self.line += 1
            if text.strip():
                yield self.line - 1, text

    def blocks(self) -> Iterator[tuple[bytes, int]]:
        """Whole lines for a kernel, and the number of the first."""
        while text := self._stream.read(CHARACTERS_PER_BLOCK) + self._stream.readline():
            block = self._encode(text)
            block += b"" if block.endswith(b"\n") else b"\n"
            yield block, self.line
            # Many times as quick as bytes.count.
            self.line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))

    def _encode(self, text: str) -> bytes:
        """Whole lines as UTF-8, without the NUL bytes that may end the file."""
        text, nul, rest = text.partition("\0")
        try:
            block = text.encode()
        except UnicodeEncodeError as error:
            raise self._not_text(text[: error.start], "these bytes are not text") from None
        if rest.strip("\0"):
            raise self._not_text(text, "NUL bytes are not text, so the file may be damaged")
        if nul:
            warn(
                f"{self._path}, line {self.line + text.count('\n')}: the file ends in NUL bytes, "
                "which are ignored. A crash or a broken download leaves them in place of the "
                "rest of a file, so check that it is complete."
            )
        return block

    def _not_text(self, before: str, cause: str) -> ValueError:
        return ValueError(
            f"line {self.line + before.count('\n')}: {cause}. Give the file's encoding as "
            f"encoding=, and end the name of a compressed file with one of {', '.join(_CODECS)}."
        )


@contextmanager
def open_text(path: FilePath, encoding: str) -> Iterator[TextFile]:
    """Open a plain or compressed file. A ``ValueError`` raised meanwhile gets its name."""
    # Python can be built without a codec, so each is imported on use.
    module, damage = _CODECS.get(Path(path).suffix.lower(), ("io", "builtins.OSError"))
    # Undecodable bytes are let through, to be refused where their line is known.
    with import_module(module).open(
        path, "rt", encoding=encoding, errors="surrogateescape"
    ) as stream:
        try:
            yield TextFile(stream, path)
        except ValueError as error:
            raise ValueError(f"{path}, {error}") from None
        except (EOFError, OSError, resolve_name(damage)) as error:
            if getattr(error, "errno", None):  # a fault of the system, and not of the file
                raise
            raise ValueError(f"{path} cannot be decompressed: {error}.") from None
