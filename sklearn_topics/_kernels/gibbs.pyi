from numpy import ndarray

def sample(
    documents: ndarray,
    words: ndarray,
    weights: ndarray | None,
    topics: ndarray,
    document_counts: ndarray,
    document_scales: ndarray,
    word_counts: ndarray,
    word_scales: ndarray,
    topic_masses: ndarray,
    document_lengths: ndarray,
    document_prior: ndarray,
    word_prior: ndarray,
    word_prior_total: float,
    seed: int,
    batched: bool,
    in_documents: bool,
    in_words: bool,
) -> tuple[float, float]: ...
