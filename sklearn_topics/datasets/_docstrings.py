"""Real text that every installation already has."""

import inspect
import re
import warnings
import zlib
from collections.abc import Iterator
from functools import cache
from importlib import import_module

import numpy as np
from sklearn.utils import Bunch

SUBPACKAGES = {
    "numpy": "fft linalg polynomial.chebyshev polynomial.hermite polynomial.laguerre "
    "polynomial.legendre polynomial.polynomial random strings testing",
    "scipy": "cluster.hierarchy cluster.vq fft integrate interpolate io linalg ndimage optimize "
    "signal signal.windows sparse sparse.csgraph sparse.linalg spatial spatial.distance special "
    "stats stats.mstats stats.qmc",
    "sklearn": "cluster covariance datasets decomposition ensemble feature_extraction.text "
    "feature_selection gaussian_process linear_model manifold metrics "
    "model_selection neighbors preprocessing svm tree utils",
}
MIN_WORDS = 20  # Shorter docstrings say too little to show a subject.

# Sections of code, citations and lists of names, and SciPy's stock table of array libraries.
_NOT_PROSE = re.compile(
    r"^(?:(?:Examples|References|See [Aa]lso|Methods)\n-{3,}|\*\*Array API Standard Support\*\*)$"
    r".*?(?=^[A-Z][A-Za-z ]+\n-{3,}$|\Z)",
    re.MULTILINE | re.DOTALL,
)


def load_docstrings() -> Bunch:
    """Load the docstrings of the installed NumPy, SciPy and scikit-learn.

    These are a few thousand real documents, one for each public function or class, without their
    examples, references and lists of related names. Very short and repeated ones are left out.
    They come shuffled, in an order that depends only on the versions of the three libraries.

    Returns
    -------
    Bunch
        data : list of str
            The documents.
        document_ids : ndarray of shape (n_documents,)
            What each one describes, such as ``"scipy.linalg.svd"``.
        target : ndarray of shape (n_documents,)
            Each one's subpackage, as a position in ``target_names``.
        target_names : list of str
            The subpackages, such as ``"scipy.linalg"``.

    Examples
    --------
    >>> from sklearn_topics.datasets import load_docstrings
    >>> docstrings = load_docstrings()
    >>> row = list(docstrings.document_ids).index("scipy.linalg.svd")
    >>> docstrings.data[row].splitlines()[0]
    'Singular Value Decomposition.'
    >>> docstrings.target_names[docstrings.target[row]]
    'scipy.linalg'
    """
    names, labels, texts = zip(*_documents(), strict=True)
    target_names, target = np.unique(labels, return_inverse=True)
    return Bunch(
        data=list(texts),
        document_ids=np.array(names, dtype=object),
        target=target,
        target_names=target_names.tolist(),
    )


@cache
def _documents() -> list[tuple[str, str, str]]:
    """The name, label and text of each document."""
    modules = ["numpy"]
    modules += [f"{top}.{name}" for top, names in SUBPACKAGES.items() for name in names.split()]
    by_text: dict[str, tuple[str, str, str]] = {}
    for module in modules:
        label = ".".join(module.split(".")[:2])
        for name, docstring in _docstrings(module):
            text = _NOT_PROSE.sub("", docstring).strip()
            if len(text.split(maxsplit=MIN_WORDS)) >= MIN_WORDS:
                by_text.setdefault(text, (name, label, text))
    return sorted(by_text.values(), key=lambda document: zlib.crc32(document[0].encode()))


def _docstrings(module_name: str) -> Iterator[tuple[str, str]]:
    with warnings.catch_warnings(action="ignore"):  # Deprecated names warn when they are fetched.
        module = import_module(module_name)
        # Experimental estimators appear only once enabled, which must not change the corpus.
        names = [name for name in module.__all__ if not name.startswith(("_", "Halving"))]
        members = {name: getattr(module, name, None) for name in sorted(names)}
    for name, member in members.items():
        if callable(member):
            yield f"{module_name}.{name}", inspect.cleandoc(member.__doc__ or "")
