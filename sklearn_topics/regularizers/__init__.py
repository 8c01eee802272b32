"""Regularizers for ``ARTMTransformer``, and the base classes for writing more."""

from ._base import FitState, PhiRegularizer, ThetaRegularizer
from ._coherence import ImproveCoherence
from ._phi import (
    BalanceLabels,
    DecorrelatePhi,
    KeepTopWords,
    SeedWords,
    SmoothOverTime,
    SmoothSparsePhi,
)
from ._theta import SelectTopics, SmoothSparseTheta

__all__ = [
    "BalanceLabels",
    "DecorrelatePhi",
    "FitState",
    "ImproveCoherence",
    "KeepTopWords",
    "PhiRegularizer",
    "SeedWords",
    "SelectTopics",
    "SmoothOverTime",
    "SmoothSparsePhi",
    "SmoothSparseTheta",
    "ThetaRegularizer",
]

# Saved models name the public path, so that files can move.
for _name in __all__:
    globals()[_name].__module__ = __name__
