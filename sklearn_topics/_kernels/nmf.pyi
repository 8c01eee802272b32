from numpy import ndarray

def descend(
    projections: ndarray,
    couplings: ndarray,
    steps: ndarray,
    l1: float,
    max_sweeps: int,
    tol: float,
    relaxation: float,
    weights: ndarray,
) -> float: ...
def checksum(bits: ndarray) -> int: ...
