from numpy import ndarray

def sample(
    starts: ndarray,
    topics: ndarray,
    sources_of_tokens: ndarray,
    places: ndarray,
    source_starts: ndarray,
    source_topics: ndarray,
    prior: ndarray,
    source_prior: ndarray,
    reciprocals: ndarray,
    seed: int,
    inherit: bool,
    score_period: int,
) -> tuple[ndarray, float]: ...
