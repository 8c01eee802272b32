from numpy import ndarray

VECTOR_WIDTH: int

def multiply(
    indptr: ndarray, words: ndarray, counts: ndarray, dense: ndarray, out: ndarray
) -> None: ...
def add_gram(
    indptr: ndarray, words: ndarray, counts: ndarray, dense: ndarray, out: ndarray
) -> None: ...
def add_transposed(
    indptr: ndarray,
    words: ndarray,
    counts: ndarray,
    dense: ndarray,
    out: ndarray,
    first_word: int,
    stop_word: int,
) -> None: ...
