from numpy import ndarray

BIN_VALUES: ndarray

def fill_cells(
    indptr: ndarray,
    words: ndarray,
    counts: ndarray,
    most_tokens: int,
    documents: ndarray,
    word_groups: ndarray,
    unit: float,
    cursors: ndarray,
    token_documents: ndarray | None,
    token_words: ndarray | None,
    token_weights: ndarray | None,
) -> None: ...
def add_tokens(
    rows: ndarray, weights: ndarray | None, topics: ndarray, scales: ndarray, out: ndarray
) -> ndarray: ...
def add_weights(words: ndarray, weights: ndarray | None, topics: ndarray, out: ndarray) -> None: ...
def add_whole_counts(counts: ndarray, scales: ndarray, priors: ndarray, out: ndarray) -> None: ...
def add_scaled(
    values: ndarray, factors: ndarray, offsets: ndarray, sign: int, out: ndarray
) -> None: ...
def add_histograms(counts: ndarray, scales: ndarray, out: ndarray) -> None: ...
def add_list_histograms(starts: ndarray, topics: ndarray, out: ndarray) -> None: ...
