import numpy as np

DEFAULT_MODALITY: str

def parse_triples(
    text: bytes,
    line: int,
    n_documents: int,
    n_words: int,
    has_counts: bool,
    may_be_negative: bool,
    least_row: int,
) -> tuple[np.ndarray, ...]: ...
def parse_ldac(text: bytes, line: int, first_row: int, n_words: int) -> tuple[np.ndarray, ...]: ...
def parse_vowpal_wabbit(
    text: bytes, line: int, first_row: int, vocabulary: dict[str, dict[bytes, int]]
) -> tuple[np.ndarray, ...]: ...
