"""How a fit went, pass by pass."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from .._core._validation import check_option
from .._fitted._unwrap import unwrap
from ._style import GREY, PALETTE, get_panels, style_chart


class ConvergenceDisplay:
    """The figures that a model recorded during its fit, one panel for each.

    Parameters
    ----------
    history : dict of str to sequence of float
        Each figure's value after each iteration.
    phases : dict of str to sequence of bool, optional
        The iterations to shade, such as those that a Gibbs sampler averaged.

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

    def __init__(
        self,
        *,
        history: Mapping[str, Sequence[float]],
        phases: Mapping[str, Sequence[bool]] | None = None,
    ) -> None:
        self.history = history
        self.phases = phases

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
        phases = {name: row for name, row in history.items() if np.asarray(row).dtype == bool}
        figures = [name for name in history if name not in phases]
        names = [metrics] if isinstance(metrics, str) else metrics or figures
        chosen = {name: history[check_option(name, "metrics", figures)] for name in names}
        return cls(history=chosen, phases=phases).plot(ax)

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
            for phase, is_within in (self.phases or {}).items():
                if len(within := np.flatnonzero(is_within) + 1):
                    panel.axvspan(within[0], within[-1], color=GREY, alpha=0.15, lw=0, label=phase)
                    panel.legend(frameon=False)
            style_chart(panel)
        return self
