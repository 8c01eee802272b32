from numpy import ndarray

def sweep(
    indptr: ndarray,
    words: ndarray,
    counts: ndarray,
    slopes: ndarray,
    intercepts: ndarray,
    living: ndarray,
    word_prior: float,
    document_prior: float,
    responsibilities: ndarray,
    word_counts: ndarray,
    masses: ndarray,
    sizes: ndarray,
    evidence: ndarray,
) -> None: ...
def row_maxima(padded: ndarray) -> ndarray: ...
def assign_by_keywords(
    indptr: ndarray,
    words: ndarray,
    word_indptr: ndarray,
    documents: ndarray,
    merits: ndarray,
    topics: ndarray,
    labels: ndarray,
) -> None: ...
