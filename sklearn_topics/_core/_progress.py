"""Progress bars."""

from collections.abc import Iterable


def progress[Step](
    steps: Iterable[Step], verbose: int, description: str, unit: str
) -> Iterable[Step]:
    """The steps, behind a progress bar if ``verbose``."""
    if not verbose:
        return steps
    from tqdm.auto import tqdm

    return tqdm(steps, desc=description, unit=unit)
