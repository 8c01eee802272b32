from numpy import ndarray

WINDOW: int

def sample(
    documents: ndarray,
    words: ndarray,
    weights: ndarray | None,
    topics: ndarray,
    document_counts: ndarray,
    document_scales: ndarray,
    document_masses: ndarray,
    word_counts: ndarray,
    word_scales: ndarray,
    topic_masses: ndarray,
    least_mass: float,
    total_weight: float,
    chunks_per_score: int,
    seed: int,
    batched: bool,
    move_words: bool,
) -> tuple[float, float]: ...
