from collections.abc import Callable, Iterable
from typing import Any

from numpy import ndarray

def look_up(
    documents: Iterable[Iterable[Any]],
    columns: dict[str, int],
    as_list: Callable[[Any], list[str]] = ...,
) -> tuple[ndarray, ndarray]: ...
def count_windows(
    indptr: ndarray,
    words: ndarray,
    first_place: ndarray,
    places: ndarray,
    window: int,
    n_topics: int,
    top_n: int,
) -> tuple[ndarray, int]: ...
