"""The rule that picks a model by both coherence and perplexity."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._fitted._parameters import params_of, vocabulary_groups

# Wide enough for what real text gains from five times the topics; ruinous sparsing costs far more.
PERPLEXITY_TOLERANCE = 1.25
# What halving and doubling the best count add to log-perplexity together. It was 0.03 to 0.06 on
# articles and posts, whose subjects divide without end, and over 0.1 on titles and planted topics.
CLEAR_MINIMUM = 0.08
# Refitting moves log-perplexity by about this much, so counts within it fit equally well.
NEAR_MINIMUM = 0.02
# Coherences within this share of the best are about as good, however small their standard error.
ABOUT_AS_COHERENT = 0.1

type Params = Mapping[str, Any]


def best_tradeoff(cv_results: Mapping[str, Any]) -> int:
    """Pick the simplest model that is coherent and also fits; for ``refit=`` in a search.

    Candidates go if their perplexity is over 25% above the best with the same vectorizer. If
    perplexity has a clear minimum at some number of topics, as on short texts, the numbers that
    are over 2% worse go too. Of the rest, the one with the fewest topics wins, among those within
    a standard error of the best coherence.

    Parameters
    ----------
    cv_results : dict
        A search's ``cv_results_``, with a scorer named ``"coherence"`` and, optionally, one named
        ``"perplexity"``.

    Returns
    -------
    int
        The index of the chosen candidate.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn_topics import PLSA, coherence_scorer, perplexity_scorer
    >>> from sklearn_topics.datasets import make_topics
    >>> search = GridSearchCV(
    ...     PLSA(random_state=0),
    ...     {"n_components": [2, 5, 10]},
    ...     scoring={"coherence": coherence_scorer, "perplexity": perplexity_scorer},
    ...     refit=best_tradeoff,
    ...     cv=3,
    ... )
    >>> search.fit(make_topics(300, n_topics=5, random_state=0).data).best_params_
    {'n_components': 5}
    """
    if "mean_test_coherence" not in cv_results:
        raise ValueError(
            "best_tradeoff needs a scorer named 'coherence'. Pass scoring={'coherence': "
            "coherence_scorer, 'perplexity': perplexity_scorer} to the search."
        )
    candidates = list(cv_results["params"])
    coherence = np.asarray(cv_results["mean_test_coherence"], float)
    if not np.isfinite(coherence).any():
        raise ValueError("No candidate has a coherence. To see why, set error_score='raise'.")
    perplexity = np.abs(np.asarray(cv_results.get("mean_test_perplexity", coherence * np.nan)))
    n_folds = sum(bool(re.fullmatch(r"split\d+_test_coherence", key)) for key in cv_results)
    return choose(
        np.array([_n_topics(params) for params in candidates]),
        coherence,
        standard_error(np.asarray(cv_results["std_test_coherence"]), n_folds),
        perplexity,
        vocabulary_groups(candidates),
    )[0]


def standard_error(deviation: Any, n_folds: int) -> Any:
    """The error of a mean over folds, from their uncorrected standard deviation."""
    return deviation / np.sqrt(max(n_folds - 1, 1))


def choose(
    n_topics: np.ndarray,
    coherence: np.ndarray,
    coherence_error: np.ndarray,
    perplexity: np.ndarray,
    groups: np.ndarray,
    tolerance: float = PERPLEXITY_TOLERANCE,
) -> tuple[int, np.ndarray]:
    """The indices of the winner and of all that are about as good.

    Perplexities compare within a group, and are NaN where unknown.
    """
    fits = np.isfinite(coherence)
    for group in np.unique(groups):
        members = np.flatnonzero(fits & (groups == group) & ~np.isnan(perplexity))
        if len(members):
            fits[members] = _fits_well(n_topics[members], perplexity[members], tolerance)
    fitting = np.flatnonzero(fits)
    best = fitting[coherence[fitting].argmax()]
    shortfall = coherence[best] - coherence[fitting]
    close = fitting[shortfall <= coherence_error[best]]
    margin = max(coherence_error[best], ABOUT_AS_COHERENT * abs(coherence[best]))
    winner = min(close, key=lambda index: (n_topics[index], -coherence[index]))
    return int(winner), fitting[shortfall <= margin]


def _fits_well(n_topics: np.ndarray, perplexity: np.ndarray, tolerance: float) -> np.ndarray:
    fits = perplexity <= tolerance * perplexity.min()
    counts, positions = np.unique(n_topics, return_inverse=True)
    losses = np.full(len(counts), np.inf)
    np.minimum.at(losses, positions, np.log(perplexity / perplexity.min()))
    best = counts[losses.argmin()]
    if best < counts[-1] < np.inf:
        sharpness = np.interp(np.log([best / 2, best * 2]), np.log(counts), losses).sum()
        if sharpness > CLEAR_MINIMUM:
            fits &= losses[positions] <= NEAR_MINIMUM
    return fits


def _n_topics(params: Params) -> float:
    """The outermost ``n_components``, set directly or on a whole estimator; else infinity."""
    settings = {
        f"{key}__{name}": inner
        for key, value in params.items()
        for name, inner in params_of(value).items()
    } | dict(params)
    keys = [key for key in settings if key.rpartition("__")[2] == "n_components"]
    counts = [settings[key] for key in sorted(keys, key=lambda key: key.count("__"))]
    return next((float(count) for count in counts if np.issubdtype(type(count), np.number)), np.inf)


# A saved search names its rule, so that goes by its public path.
best_tradeoff.__module__ = "sklearn_topics.model_selection"
