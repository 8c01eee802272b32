from numpy import ndarray

def is_canonical(indptr: ndarray, words: ndarray, counts: ndarray) -> bool: ...
def canonicalize(
    indptr: ndarray, words: ndarray, counts: ndarray
) -> tuple[ndarray, ndarray, ndarray]: ...
def from_dense(matrix: ndarray) -> tuple[ndarray, ndarray, ndarray]: ...
def totals(
    indptr: ndarray, words: ndarray, counts: ndarray, n_words: int
) -> tuple[ndarray, ndarray, ndarray]: ...
def weigh_for_clustering(
    indptr: ndarray,
    words: ndarray,
    counts: ndarray,
    word_weights: ndarray,
    new_numbers: ndarray,
    n_kept: int,
) -> tuple[ndarray, ndarray, ndarray]: ...
