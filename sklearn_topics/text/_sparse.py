"""Sparse results."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn import get_config

from .._kernels import counting
from ._tokens import Tokens


def csr_type() -> type[sp.csr_array] | type[sp.csr_matrix]:
    """What scikit-learn's ``sparse_interface`` setting asks for."""
    return sp.csr_array if get_config()["sparse_interface"] == "sparray" else sp.csr_matrix


def count_matrix(
    tokens: Tokens, vocabulary: dict[str, int], binary: bool, dtype: Any
) -> sp.csr_matrix | sp.csr_array:
    """How often each document holds each word of the vocabulary."""
    n_words, dtype = len(vocabulary), np.dtype(dtype)
    counts, words, indptr = counting.count(tokens.offsets, tokens.columns(vocabulary), n_words)
    if binary:
        counts.fill(1)
    is_narrow = dtype.kind in "iu" and dtype.itemsize < counts.itemsize
    if is_narrow and counts.max(initial=0) > np.iinfo(dtype).max:
        raise ValueError(f"A count of {counts.max():,} does not fit dtype={dtype}.")
    if len(words) < 2**31:
        indptr = indptr.astype(np.int32)
    matrix = csr_type()((counts.astype(dtype), words, indptr), (tokens.n_documents, n_words))
    matrix.has_canonical_format = True
    return matrix
