"""From texts to unit vectors, with any encoder: split into passages, embed, and pool."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from sklearn.utils import check_array

from ..._core._parallel import Workers
from ..._core._progress import progress
from ..._core.linalg._dense import unit_rows
from ._loading import load_encoder

# Enough to fill batches of equally long passages, yet only seconds between signs of progress.
_CHARACTERS_PER_STEP = 400_000


def encode(texts: Sequence[str], encoder: Any, workers: Workers, verbose: int = 0) -> np.ndarray:
    """A unit row for each text, or zeros if it is blank. Copies of a text are encoded once."""
    model = load_encoder(encoder) if isinstance(encoder, str) else _UsersEncoder(encoder)
    rows: dict[str, int] = {}
    positions = [rows.setdefault(text, len(rows)) if text.strip() else -1 for text in texts]
    # With no text to encode, only the encoder can tell the width.
    distinct = list(rows) or ["text"]
    blocks, start, n_characters = [], 0, 0
    for end, text in enumerate(progress(distinct, verbose, "Encoding", "document"), 1):
        n_characters += len(text)
        if n_characters >= _CHARACTERS_PER_STEP or end == len(distinct):
            blocks.append(_encode_block(distinct[start:end], model, workers))
            start, n_characters = end, 0
    blank = np.zeros_like(blocks[0][:1])
    return np.concatenate([*blocks, blank])[positions]


def check_embeddings(embeddings: Any, n_texts: int) -> np.ndarray:
    """Embeddings from elsewhere, as new unit rows of float32."""
    embeddings = check_array(embeddings, dtype=[np.float32, np.float64], input_name="embeddings")
    if len(embeddings) != n_texts:
        raise ValueError(f"Got {len(embeddings):,} embeddings for {n_texts:,} texts.")
    return unit_rows(np.ascontiguousarray(embeddings)).astype(np.float32, copy=False)


def _encode_block(texts: list[str], model: Any, workers: Workers) -> np.ndarray:
    documents: list[list[Any]] = [model.split(text) for text in texts]
    passages = list(chain.from_iterable(documents))
    embeddings = check_embeddings(model.embed(passages, workers), len(passages))
    starts = np.cumsum([0, *map(len, documents[:-1])])
    return unit_rows(np.add.reduceat(embeddings, starts))


class _UsersEncoder:
    """A function, or an object with ``encode``, which may state a limit as ``max_seq_length``."""

    def __init__(self, encoder: Any) -> None:
        self._encode = getattr(encoder, "encode", encoder)
        self._tokenizer = getattr(encoder, "tokenizer", None)
        self._limit = getattr(encoder, "max_seq_length", None)

    def split(self, text: str) -> list[str]:
        """Equally long passages that the encoder reads in full."""
        if not isinstance(self._limit, int):
            return [text]
        starts = self._token_starts(text)
        # Leaves room for special tokens, and for a word that was cut in two.
        room = max(self._limit * 7 // 8, 1)
        n_passages = -(-len(starts) // room)
        cuts = [starts[len(starts) * i // n_passages] for i in range(1, n_passages)]
        return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]

    def embed(self, passages: Sequence[str], workers: Workers) -> Any:
        return self._encode(passages)

    def _token_starts(self, text: str) -> list[int]:
        if not getattr(self._tokenizer, "is_fast", False):
            return [word.start() for word in re.finditer(r"\S+", text)]
        tokens = self._tokenizer(  # type: ignore[misc]
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        return [start for start, _ in tokens["offset_mapping"]]
