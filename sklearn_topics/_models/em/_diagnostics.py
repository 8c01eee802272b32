"""Figures for ``history_``, and the check for topics that regularization has degraded."""

from collections.abc import Collection, Mapping

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..._core import _diagnostics
from ..._core._warnings import warn
from ...regularizers import DecorrelatePhi, SmoothSparsePhi
from ...regularizers._base import Regularizer
from ._regularization import Regularization

# Shares of the tokens beyond which a fit counts as degraded. Useful sparsing loses fewer, and stop
# words alone can put two thirds in the background.
_MOST_LOST = 0.1
_MOST_IN_BACKGROUND = 0.75
_N_SHOWN_WORDS = 5


def diagnose(
    phi: np.ndarray, totals: np.ndarray, background: Collection[int], theta_sparsity: float
) -> dict[str, float]:
    components = phi[:, : len(totals)].T
    kernels = _diagnostics.kernel_statistics(components, totals)
    return {
        "phi_sparsity": float(_diagnostics.zero_share(components).mean()),
        "theta_sparsity": theta_sparsity,
        **{f"kernel_{name}": float(values.mean()) for name, values in kernels.items()},
        "background_ratio": _diagnostics.background_share(components, totals, background),
        "diversity": _diagnostics.distinct_share(components),
    }


def warn_if_degraded(
    phi: np.ndarray, totals: np.ndarray, n_dead: int, regularization: Regularization
) -> None:
    """Name the symptoms, and the τ set by the user that has removed the most."""
    settings, word_totals = regularization.settings, regularization.word_totals
    removed = regularization.removed_shares
    suspects = [item for item in settings.regularizers if item.parameter and removed[item.name]]
    if not (suspects and word_totals.any()):
        return
    culprit = max(suspects, key=lambda item: removed[item.name])
    if culprit.regularizer._prunes and n_dead < len(totals):
        return

    n_tokens = word_totals.sum()
    explained = min(totals.sum(), word_totals[phi.any(axis=1)].sum())
    in_background = totals[list(settings.background)].sum() / n_tokens
    symptoms = [f"{n_dead} of {len(totals)} topics died"] if n_dead else []
    if (lost := 1 - explained / n_tokens) > _MOST_LOST:
        symptoms.append(f"{lost:.0%} of the tokens are left with no topic")
    if in_background > _MOST_IN_BACKGROUND:
        symptoms.append(f"{in_background:.0%} of the tokens were pushed into the background")
    key_words, taken = regularization.key_words, regularization.removed_from_key_words
    deleted = key_words[~phi[key_words].any(axis=1)]
    thief = max(suspects, key=lambda item: taken[item.name])
    if len(deleted) and taken[thief.name] and _is_blunt(thief.regularizer):
        names = settings.modalities.feature_names
        shown = (deleted if names is None else names[deleted])[:_N_SHOWN_WORDS].tolist()
        symptoms.append(
            f"{len(deleted)} of the {len(key_words)} commonest words are gone from every topic "
            f"({'columns ' if names is None else ''}{', '.join(map(repr, shown))})"
        )
        culprit = thief
    if symptoms:
        setting = f"{culprit.parameter}={culprit.regularizer.tau:g}"
        warn(
            f"Regularization is degrading the fit: {' and '.join(symptoms)}. The likely cause is "
            f"{setting}; bring it closer to 0, or use 'auto'.",
            ConvergenceWarning,
        )


def _is_blunt(regularizer: Regularizer) -> bool:
    """Whether it deletes common words only by accident, unlike one that is told which words."""
    is_targeted = isinstance(getattr(regularizer, "distribution", None), Mapping)
    return type(regularizer) in (SmoothSparsePhi, DecorrelatePhi) and not is_targeted
