from numpy import ndarray

def infer(
    indptr: ndarray,
    words: ndarray,
    counts: ndarray,
    phi: ndarray,
    n_topics: int,
    n_iterations: int,
    start: ndarray,
    theta: ndarray,
    probabilities: ndarray | None = None,
    coefficients: ndarray | None = None,
    offsets: ndarray | None = None,
    normalize: bool = True,
) -> None: ...
def weigh_entries(
    words: ndarray, counts: ndarray, unigram: ndarray, probabilities: ndarray
) -> float: ...
