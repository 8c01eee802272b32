"""The type of sparse results."""

import scipy.sparse as sp
from sklearn import get_config


def csr_type() -> type[sp.csr_array] | type[sp.csr_matrix]:
    """What scikit-learn's ``sparse_interface`` setting asks for."""
    return sp.csr_array if get_config()["sparse_interface"] == "sparray" else sp.csr_matrix
