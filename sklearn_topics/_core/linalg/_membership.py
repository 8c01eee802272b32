"""Labels as a sparse matrix, whose product with an array sums its rows by cluster."""

import numpy as np
import scipy.sparse as sp


def membership(labels: np.ndarray, n_clusters: int | None = None) -> sp.csr_array:
    """Clusters by documents, with a 1 for each member. The label -1 belongs to none."""
    members = np.flatnonzero(labels >= 0)
    shape = (labels.max() + 1 if n_clusters is None else n_clusters, len(labels))
    return sp.csr_array((np.ones(len(members), np.float32), (labels[members], members)), shape)
