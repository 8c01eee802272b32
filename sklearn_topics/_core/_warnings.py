"""Warnings that point at the user's line, however deep in a pipeline they arise."""

import inspect
import warnings

from sklearn.exceptions import ConvergenceWarning

_LIBRARIES = ("sklearn_topics", "sklearn", "joblib")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _LIBRARIES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_unconverged(model_name: str, max_iter: int) -> None:
    """For a fit that used up ``max_iter`` although it had a ``tol`` above 0."""
    warn(
        f"{model_name} stopped at max_iter={max_iter} before it converged. Raise max_iter, or set "
        "tol=0 to run exactly that many iterations without this warning.",
        ConvergenceWarning,
    )
