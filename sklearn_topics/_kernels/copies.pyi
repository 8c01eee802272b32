import numpy as np

def band_keys(indptr: np.ndarray, words: np.ndarray, counts: np.ndarray) -> np.ndarray: ...
def first_copies(
    indptr: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    keys: np.ndarray,
    pair_threshold: float,
    group_threshold: float,
) -> np.ndarray: ...
