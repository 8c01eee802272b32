"""How a regularized fit is doing: figures for ``history_``, and a warning if it is harmed."""

from typing import TYPE_CHECKING

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..._core import _diagnostics
from ..._core._validation import is_auto
from ..._core._warnings import warn
from ._regularization import Regularization
from ._settings import SHORTHANDS
from ._solver import Figures, Topics

if TYPE_CHECKING:
    from ._artm import ARTMTransformer

_MOST_LOST = 0.1
_MOST_IN_BACKGROUND = 0.75  # stop words alone can bring it to two thirds


def diagnose(topics: Topics, theta_sparsity: float, background: np.ndarray) -> Figures:
    components = topics.phi[:, : len(topics.totals)].T
    kernels = _diagnostics.kernel_statistics(components, topics.totals)
    return {
        "phi_sparsity": float(_diagnostics.zero_share(components).mean()),
        "theta_sparsity": theta_sparsity,
        **{f"kernel_{name}": float(values.mean()) for name, values in kernels.items()},
        "background_ratio": _diagnostics.background_share(components, topics.totals, background),
        "diversity": _diagnostics.distinct_share(components),
    }


def warn_if_degraded(
    model: ARTMTransformer, topics: Topics, regularization: Regularization
) -> None:
    """Name the symptoms, and the τ set by the user that has pressed hardest."""
    chosen = {name for name in SHORTHANDS if not is_auto(getattr(model, name))} | {
        *model._members()
    }
    pressures = regularization.pressures.items()
    suspects = {name: pressure for name, pressure in pressures if pressure > 0 and name in chosen}
    if not (suspects and regularization.word_totals.any()):
        return
    culprit = max(suspects, key=suspects.__getitem__)
    regularizer = model.regularizers_[culprit]
    if regularizer._prunes and len(model.dead_topics_) < len(topics.totals):
        return

    word_totals = regularization.word_totals
    n_tokens = word_totals.sum()
    explained = min(topics.totals.sum(), word_totals[topics.phi.any(axis=1)].sum())
    in_background = topics.totals[model.background_topics_].sum() / n_tokens
    symptoms = []
    if len(model.dead_topics_):
        symptoms.append(f"{len(model.dead_topics_)} of {len(topics.totals)} topics died")
    if (lost := 1 - explained / n_tokens) > _MOST_LOST:
        symptoms.append(f"{lost:.0%} of the tokens are left with no topic")
    if in_background > _MOST_IN_BACKGROUND:
        symptoms.append(f"{in_background:.0%} of the tokens were pushed into the background")
    if symptoms:
        parameter = culprit if culprit in SHORTHANDS else f"{culprit}__tau"
        warn(
            f"Regularization is degrading the fit: {' and '.join(symptoms)}. The likely cause is "
            f"{parameter}={regularizer.tau:g}; bring it closer to 0, or use 'auto'.",
            ConvergenceWarning,
        )
