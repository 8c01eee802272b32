"""How a fit went, pass by pass."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from .._unwrap import unwrap
from .._validation import check_option
from ._style import PALETTE, get_panels, style_chart


class ConvergenceDisplay:
    """The figures that a model recorded during its fit, one panel for each.

    Parameters
    ----------
    history : dict of str to sequence of float
        Each figure's value after each iteration.

    Attributes
    ----------
    lines_ : list of matplotlib.lines.Line2D
    axes_ : ndarray of matplotlib.axes.Axes
    figure_ : matplotlib.figure.Figure

    Examples
    --------
    >>> from sklearn_topics import GibbsLDA
    >>> from sklearn_topics.datasets import make_topics
    >>> model = GibbsLDA(4, random_state=0).fit(make_topics(n_topics=4, random_state=0).data)
    >>> ConvergenceDisplay.from_estimator(model, metrics="perplexity").axes_[0].get_ylabel()
    'Perplexity'
    """

    __module__ = "sklearn_topics.plot"

    def __init__(self, *, history: Mapping[str, Sequence[float]]) -> None:
        self.history = history

    @classmethod
    def from_estimator(
        cls, model: Any, *, metrics: str | Sequence[str] | None = None, ax: Any = None
    ) -> Self:
        """Plot a model's ``history_``.

        Parameters
        ----------
        model : estimator
            A fitted topic model, or a Pipeline or fitted search that holds one.
        metrics : str or sequence of str, optional
            Keys of ``history_``. By default, all.
        ax : matplotlib.axes.Axes or sequence of them, optional
            One Axes to divide, or one for each metric. By default, a new figure.

        Returns
        -------
        ConvergenceDisplay
        """
        estimator = unwrap(model).estimator
        history = getattr(estimator, "history_", None)
        if not history:
            raise ValueError(f"This {type(estimator).__name__} has no history_ to plot.")
        names = [metrics] if isinstance(metrics, str) else metrics or history
        chosen = {name: history[check_option(name, "metrics", history)] for name in names}
        return cls(history=chosen).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, or in a new figure, and return the display."""
        self.axes_ = get_panels(ax, len(self.history))
        self.figure_ = self.axes_[0].figure
        self.lines_ = []
        for panel, (name, values) in zip(self.axes_, self.history.items(), strict=True):
            # Some figures are not taken at every iteration.
            figures = np.asarray(values, np.float64)
            taken = np.flatnonzero(np.isfinite(figures))
            # Several fits can be drawn on the same axes.
            colour = PALETTE[len(panel.lines) % len(PALETTE)]
            marker = "o" if len(taken) <= 40 else ""
            self.lines_ += panel.plot(
                taken + 1, figures[taken], color=colour, marker=marker, ms=3.5
            )
            panel.set(xlabel="Iteration", ylabel=name.replace("_", " ").capitalize())
            panel.locator_params(axis="x", integer=True)
            style_chart(panel)
        return self
