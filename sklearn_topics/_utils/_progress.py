"""Progress bars."""

from collections.abc import Iterable
from typing import TypeVar

Step = TypeVar("Step")


def progress(steps: Iterable[Step], verbose: int, description: str, unit: str) -> Iterable[Step]:
    """The steps, behind a progress bar if ``verbose``."""
    if not verbose:
        return steps
    from tqdm.auto import tqdm

    return tqdm(steps, desc=description, unit=unit)
