from numpy import ndarray

TILE_ROWS: int

def solve(
    projections: ndarray,
    couplings: ndarray,
    steps: ndarray,
    l1: float,
    max_sweeps: int,
    tol: float,
    weights: ndarray,
) -> None: ...
def sweep(
    projections: ndarray,
    pulls: ndarray,
    steps: ndarray,
    l1: float,
    n_topics: int,
    relaxation: float,
    weights: ndarray,
) -> float: ...
def checksum(bits: ndarray) -> int: ...
