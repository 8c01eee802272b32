"""The largest few of many values."""

import numpy as np


def largest(values: np.ndarray, top_n: int, above: float = -np.inf) -> np.ndarray:
    """Positions of the ``top_n`` largest values over a bound, best first; the first wins a tie."""
    values = np.ascontiguousarray(values)
    cutoff = np.partition(values, -top_n)[-top_n] if top_n < len(values) else above
    candidates = np.flatnonzero(values >= cutoff if cutoff > above else values > above)
    return candidates[np.argsort(-values[candidates], kind="stable")[:top_n]]


def top_word_indices(components: np.ndarray, top_n: int) -> list[np.ndarray]:
    """Each topic's heaviest columns, at most ``top_n``, leaving out weights of 0 or less."""
    return [largest(weights, top_n, above=0) for weights in components]
