"""How topics differ between groups, and over time."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._fitted._unwrap import unwrap
from ..inspection import topic_prevalence
from ._groups import PrevalenceGrid
from ._style import (
    LITERAL,
    MARKERS,
    PALETTE,
    add_colour_bar,
    add_legend,
    as_percent,
    choose_topics,
    draw_heat_map,
    draw_series,
    get_axes,
    heat_map_inches,
    shorten,
    stripe_rows,
    style_chart,
)

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

QUANTITY = "Prevalence"


class PrevalenceDisplay:
    """The prevalence of topics over time or by group.

    Up to six topics are drawn with their intervals: as lines in bands over dates or numbers, and
    as dots by group. More are drawn as a heat map. A period without documents is a gap.

    Parameters
    ----------
    prevalence : DataFrame
        Rows of the result of :func:`~sklearn_topics.inspection.topic_prevalence`.

    Attributes
    ----------
    lines_ : list of matplotlib.lines.Line2D
        Each topic's line or dots; empty for a heat map.
    image_ : matplotlib.image.AxesImage or None
        The heat map.
    ax_ : matplotlib.axes.Axes
    figure_ : matplotlib.figure.Figure

    Examples
    --------
    >>> from sklearn_topics import GibbsLDA
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(n_documents=500, n_topics=4, random_state=0).data
    >>> years = [2020, 2021, 2022, 2023, 2024] * 100
    >>> display = PrevalenceDisplay.from_estimator(GibbsLDA(4).fit(X), X, years, topics=[0, 2])
    >>> len(display.lines_)
    2
    """

    __module__ = "sklearn_topics.plot"

    def __init__(self, *, prevalence: "pd.DataFrame") -> None:
        self.prevalence = prevalence

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        groups: Any,
        *,
        topics: Sequence[int | str] | None = None,
        freq: str | None = None,
        bins: Any = None,
        controls: Any = None,
        cluster: Any = None,
        confidence: float = 0.95,
        feature_names: Any = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot what :func:`~sklearn_topics.inspection.topic_prevalence` measures.

        Parameters
        ----------
        model : estimator
            A fitted topic model, or a Pipeline or fitted search that holds one.
        X : documents
            Whatever ``model`` takes.
        groups : array-like of shape (n_documents,) or str
            Each document's group, number or date, or the name of a column of ``X``. Whole numbers
            that start at -1, 0 or 1 are taken as the codes of classes, and are not joined by lines.
        topics : sequence of int or str, optional
            The numbers or names of the topics to draw, in order. By default, all.
        freq, bins, controls, cluster, confidence, feature_names
            As in :func:`~sklearn_topics.inspection.topic_prevalence`.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        PrevalenceDisplay
        """
        fitted = unwrap(model, feature_names)
        shown = choose_topics(fitted, topics)
        table = topic_prevalence(
            fitted,
            X,
            groups,
            freq=freq,
            bins=bins,
            controls=controls,
            cluster=cluster,
            confidence=confidence,
        )
        if topics is None and len(shown) > len(PALETTE):
            # In the order of their peaks, the rows of a heat map form a staircase.
            peaks = np.nanargmax(PrevalenceGrid.from_table(table).mean, axis=1)
            shown = np.argsort(peaks, kind="stable").tolist()
        return cls(prevalence=table.set_index("topic").loc[shown].reset_index()).plot(ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or in a new figure, and return the display."""
        grid = PrevalenceGrid.from_table(self.prevalence)
        n_topics, n_groups = grid.mean.shape
        labels = [f"{t}  {label}" for t, label in zip(grid.topics, grid.labels, strict=True)]
        self.lines_, self.image_ = [], None
        if n_topics > len(PALETTE):
            ax = get_axes(ax, heat_map_inches(n_groups) + 4.5, heat_map_inches(n_topics) + 1.3)
            self.image_ = draw_heat_map(ax, grid.mean, labels, grid.names, vmin=0)
            add_colour_bar(ax, self.image_, QUANTITY, format=as_percent)
        else:
            if (positions := grid.positions) is None:
                ax = get_axes(ax, 9, min(2 + 0.06 * n_groups * (n_topics + 1), 30))
                self.lines_ = _draw_dots(ax, grid)
            else:
                ax = get_axes(ax, 9, 4.2)
                self.lines_ = draw_series(
                    ax, positions, grid.mean, QUANTITY, (grid.lower, grid.upper)
                )
            add_legend(ax, self.lines_, labels)
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _draw_dots(ax: Axes, grid: PrevalenceGrid) -> list[Any]:
    n_topics, n_groups = grid.mean.shape
    lines = []
    for row, mean in enumerate(grid.mean):
        heights = np.arange(n_groups) + 0.6 * ((row + 0.5) / n_topics - 0.5)
        ax.hlines(heights, grid.lower[row], grid.upper[row], color=PALETTE[row], lw=1)
        lines += ax.plot(mean, heights, MARKERS[row], color=PALETTE[row], ms=4.5, clip_on=False)
    ax.set_yticks(range(n_groups), [shorten(name) for name in grid.names], **LITERAL)
    ax.set(xlabel=QUANTITY, xlim=(0, None))
    ax.xaxis.set_major_formatter(as_percent)
    style_chart(ax, grid="x")
    stripe_rows(ax, n_groups)
    return lines
