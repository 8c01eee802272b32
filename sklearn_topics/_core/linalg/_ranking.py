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
    # Rows are strided, so two sweeps in memory order first set most words aside: the largest
    # weights of top_n separate runs of words are no larger than the top_n largest of all.
    by_word = components.T
    run_length = len(by_word) // (8 * top_n)
    if run_length < 2:
        return [largest(weights, top_n, above=0) for weights in components]
    runs = by_word[: 8 * top_n * run_length].reshape(8 * top_n, run_length, len(components))
    bounds = np.sort(runs.max(axis=1), axis=0)[-top_n]
    candidates = map(np.flatnonzero, np.ascontiguousarray((by_word >= bounds).T))
    return [
        columns[largest(weights[columns], top_n, above=0)]
        for weights, columns in zip(components, candidates, strict=True)
    ]
