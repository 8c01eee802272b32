from numpy import ndarray

def infer(
    indptr: ndarray,
    words: ndarray,
    counts: ndarray,
    phi: ndarray,
    rule: ndarray,
    n_iterations: int,
    theta: ndarray,
    probabilities: ndarray | None = None,
    normalize: bool = True,
) -> None: ...
def weigh_entries(
    words: ndarray, counts: ndarray, unigram: ndarray, probabilities: ndarray
) -> float: ...
