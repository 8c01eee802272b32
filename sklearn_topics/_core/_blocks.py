"""The one way to cut rows, such as documents or words, into blocks."""

from itertools import pairwise

import numpy as np


def even_slices(costs: np.ndarray | int, n_slices: int) -> list[slice]:
    """At most ``n_slices`` non-empty slices of consecutive rows, of about equal cost.

    ``costs`` holds each row's cost, or is the number of rows if they all cost the same.
    """
    n_rows = len(costs) if isinstance(costs, np.ndarray) else costs
    n_slices = max(min(n_slices, n_rows), 1)
    if isinstance(costs, np.ndarray) and n_slices > 1:
        running = np.cumsum(costs)
        shares = np.arange(1, n_slices) * float(running[-1]) / n_slices
        cuts = running.searchsorted(shares.astype(running.dtype), side="right").tolist()
    else:
        cuts = [n_rows * i // n_slices for i in range(1, n_slices)]
    return [slice(*pair) for pair in pairwise(sorted({0, *cuts, n_rows}))]
