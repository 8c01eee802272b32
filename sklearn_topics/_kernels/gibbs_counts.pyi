from numpy import ndarray

MAX_TOKENS_PER_ENTRY: int
BIN_VALUES: ndarray

def measure_cells(
    indptr: ndarray,
    words: ndarray,
    counts: ndarray,
    documents: ndarray,
    word_groups: ndarray,
    out: ndarray,
) -> bool: ...
def fill_cells(
    indptr: ndarray,
    words: ndarray,
    counts: ndarray,
    documents: ndarray,
    word_groups: ndarray,
    unit: float,
    cursors: ndarray,
    token_documents: ndarray,
    token_words: ndarray,
    token_weights: ndarray | None,
) -> None: ...
def add_to_words(
    words: ndarray,
    weights: ndarray | None,
    topics: ndarray,
    word_counts: ndarray,
    word_scales: ndarray,
    topic_totals: ndarray,
) -> None: ...
def add_histograms(counts: ndarray, scales: ndarray, out: ndarray) -> None: ...
