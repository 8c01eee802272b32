from numpy import ndarray

def multiply(
    array: ndarray, factors: ndarray, scale: float, modalities: ndarray, n_modalities: int
) -> ndarray: ...
def clip(array: ndarray, modalities: ndarray, n_modalities: int) -> ndarray: ...
def blend(
    array: ndarray,
    phi: ndarray,
    modalities: ndarray,
    masses: ndarray,
    prior: ndarray,
    kept: ndarray,
    added: ndarray,
) -> ndarray: ...
def rescale(
    source: ndarray,
    out: ndarray,
    modalities: ndarray,
    shared: ndarray,
    factors: ndarray,
    shared_factors: ndarray,
) -> None: ...
def overlaps(phi: ndarray, counts: ndarray | None, out: ndarray) -> None: ...
def signed_sums(array: ndarray) -> ndarray: ...
def add_scaled(array: ndarray, addition: ndarray, factors: ndarray) -> None: ...
