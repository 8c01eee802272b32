"""The document prior: what a model expects of a document's topics before it reads the words."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from .._core._corpus import Corpus

# The columns of a prior's coefficients, in the order that the EM kernel reads them.
SLOPE, OFFSET, OFFSET_PER_TOKEN, SPARSING, LIMIT, N_COEFFICIENTS = range(6)


@dataclass(frozen=True, eq=False)
class DocumentPrior:
    """Pseudo-counts that are added to each document's topic counts n_td.

    This class is the fixed Dirichlet prior. A subclass may give each document its own
    ``offsets``, from the ``row_data`` of its block, and may learn: the solver then adds up the
    ``statistics`` of all blocks and goes on with the ``updated`` prior. A prior never changes in
    place, so threads and Dask workers can share it.

    In EM, θ regularizers add more, which depends on the counts. They are either ``additions``,
    each a function from a block's n_td to an array like it, or, far faster, ``coefficients`` for

        slope_t n_td + offset_t + offset_per_token_t n_d − min(sparsing_t, max_s limit_s n_sd)
    """

    alpha: np.ndarray  # by topic, in the units of X; what a typical document gets
    _: KW_ONLY
    coefficients: np.ndarray | None = None
    additions: Sequence[Callable[[np.ndarray], np.ndarray]] = ()

    @property
    def learns(self) -> bool:
        """Whether the solver should call ``statistics`` and ``updated``."""
        return False

    def offsets(self, block: Corpus) -> np.ndarray:
        """Documents by topics, or ``alpha`` itself if all the documents get the same.

        A row must depend on that document alone. Here the row data ``"prior_factors"``, if there
        are any, multiply α.
        """
        factors = block.row_data.get("prior_factors")
        return self.alpha if factors is None else self.alpha * factors

    def expected(self, block: Corpus) -> np.ndarray:
        """The same shape, in proportion to what a document with no words gets; 0 for no opinion."""
        return self.offsets(block)

    def statistics(self, block: Corpus, counts: Any) -> np.ndarray:
        """An array that adds up over blocks. ``counts`` is the block's n_td, dense or CSR."""
        raise NotImplementedError

    def updated(self, statistics: np.ndarray, weight: float = 1) -> Self:
        """The prior that suits the summed statistics.

        For a batch of a stream, ``weight`` is the share of what was learned that it replaces.
        """
        raise NotImplementedError
