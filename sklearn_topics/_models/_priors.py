"""The document prior: what a model expects of a document's topics before it reads the words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._core._corpus import Corpus


@dataclass(frozen=True, eq=False)
class DocumentPrior:
    """Pseudo-counts that are added to each document's topic counts n_td.

    This class is the fixed Dirichlet prior. A subclass may give each document its own
    ``offsets``, from the ``row_data`` of its block, and may learn: the solver then adds up the
    ``statistics`` of all blocks and goes on with the ``updated`` prior. A prior never changes in
    place, so threads and Dask workers can share it.
    """

    alpha: np.ndarray  # by topic, in the units of X; what a typical document gets

    @property
    def learns(self) -> bool:
        """Whether the solver should call ``statistics`` and ``updated``."""
        return False

    def offsets(self, block: Corpus) -> np.ndarray:
        """Documents by topics, or ``alpha`` itself if all the documents get the same.

        A row must depend on that document alone.
        """
        return self.alpha

    def statistics(self, block: Corpus, counts: Any) -> np.ndarray:
        """An array that adds up over blocks. ``counts`` is the block's n_td, dense or CSR."""
        raise NotImplementedError

    def updated(self, statistics: np.ndarray, weight: float = 1) -> Self:
        """The prior that suits the summed statistics.

        For a batch of a stream, ``weight`` is the share of what was learned that it replaces.
        """
        raise NotImplementedError

    def count_dependence(
        self,
    ) -> tuple[np.ndarray | None, Sequence[Callable[[np.ndarray], np.ndarray]]]:
        """What EM adds that depends on n_td: kernel coefficients, and functions of the counts."""
        return None, ()
