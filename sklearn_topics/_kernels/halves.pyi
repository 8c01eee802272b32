from numpy import ndarray

def split(
    indptr: ndarray, words: ndarray, counts: ndarray
) -> list[tuple[ndarray, ndarray, ndarray]]: ...
