"""Which topics differ with a variable, and by how much."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._fitted._unwrap import unwrap
from ..inspection import topic_effects
from ._style import (
    GREY,
    LITERAL,
    MARKERS,
    PALETTE,
    add_legend,
    choose_topics,
    get_axes,
    shorten,
    stripe_rows,
    style_chart,
)

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MAX_TOPICS = 40  # rows that fit on a page
_SIGNIFICANCE = 0.05


class TopicEffectsDisplay:
    """Each topic's effect with its interval, ordered by size.

    A marker is filled if its adjusted p-value is below 0.05. Up to six categories can be compared
    with the reference at once; the first orders the topics.

    Parameters
    ----------
    effects : DataFrame
        Rows of the result of :func:`~sklearn_topics.inspection.topic_effects`.

    Attributes
    ----------
    markers_ : list of matplotlib.collections.PathCollection
        Each term's effects, from the top row down.
    intervals_ : list of matplotlib.collections.LineCollection
        Each term's intervals.
    ax_ : matplotlib.axes.Axes
    figure_ : matplotlib.figure.Figure

    Examples
    --------
    >>> from sklearn_topics import GibbsLDA
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(n_documents=500, n_topics=4, random_state=0).data
    >>> display = TopicEffectsDisplay.from_estimator(GibbsLDA(4).fit(X), X, ["a", "b"] * 250)
    >>> len(display.ax_.get_yticklabels())
    4
    """

    __module__ = "sklearn_topics.plot"

    def __init__(self, *, effects: "pd.DataFrame") -> None:
        self.effects = effects

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        variable: Any,
        *,
        controls: Any = None,
        cluster: Any = None,
        reference: Any = None,
        confidence: float = 0.95,
        topics: Sequence[int | str] | None = None,
        feature_names: Any = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot what :func:`~sklearn_topics.inspection.topic_effects` estimates.

        Parameters
        ----------
        model : estimator
            A fitted topic model, or a Pipeline or fitted search that holds one.
        X : documents
            Whatever ``model`` takes.
        variable, controls, cluster, reference, confidence
            As in :func:`~sklearn_topics.inspection.topic_effects`.
        topics : sequence of int or str, optional
            The numbers or names of the topics to draw. By default, the 40 with the largest
            effects. The p-values are adjusted for all topics, whichever are drawn.
        feature_names : array-like of str, optional
            The words for the labels, if the model does not know them.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        TopicEffectsDisplay
        """
        fitted = unwrap(model, feature_names)
        shown = choose_topics(fitted, topics)
        table = topic_effects(
            fitted,
            X,
            variable,
            controls=controls,
            cluster=cluster,
            reference=reference,
            confidence=confidence,
        )
        if topics is None:
            shown = table["effect"].abs().groupby(table["topic"]).max().nlargest(_MAX_TOPICS).index
        return cls(effects=table[table["topic"].isin(shown)]).plot(ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or in a new figure, and return the display."""
        table = self.effects
        place_of_term, distinct = table["term"].factorize()
        terms = distinct.tolist()
        if not 1 <= len(terms) <= len(PALETTE):
            raise ValueError(
                f"There are {len(terms):,} terms, and 1 to {len(PALETTE)} can be drawn. Pass some "
                "rows of topic_effects as effects=, or draw all groups with PrevalenceDisplay."
            )
        rows = table.iloc[np.lexsort([-table["effect"], place_of_term])].drop_duplicates("topic")
        height = 1.4 + len(rows) * (0.16 + 0.1 * len(terms))
        ax = get_axes(ax, 8 if len(terms) == 1 else 9.5, height)
        self.markers_, self.intervals_ = [], []
        for place, colour in enumerate(PALETTE[: len(terms)]):
            own = table[place_of_term == place].set_index("topic").reindex(rows["topic"])
            heights = np.arange(len(rows)) + 0.7 * ((place + 0.5) / len(terms) - 0.5)
            effect, lower, upper = 100 * own[["effect", "lower", "upper"]].to_numpy().T
            faces = [colour if p < _SIGNIFICANCE else ax.get_facecolor() for p in own["p_value"]]
            self.intervals_.append(ax.hlines(heights, lower, upper, color=colour, lw=1.3))
            marker: dict[str, Any] = {"marker": MARKERS[place], "edgecolors": colour, "zorder": 3}
            self.markers_.append(ax.scatter(effect, heights, 28, facecolors=faces, **marker))
        ax.axvline(0, color=GREY, lw=1)
        names = [f"{row.topic}  {row.label}" for row in rows.itertuples()]
        ax.set_yticks(range(len(rows)), [shorten(name, 44) for name in names], **LITERAL)
        ax.set_xlabel(_describe_axis(terms, table.attrs), **LITERAL)
        style_chart(ax, grid="x")
        stripe_rows(ax, len(rows))
        if len(terms) > 1:
            add_legend(ax, list(zip(self.intervals_, self.markers_, strict=True)), terms)
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _describe_axis(terms: list[Any], attrs: dict[Any, Any]) -> str:
    first, reference = shorten(terms[0]), attrs.get("reference")
    if reference is not None:
        compared = f"{first if len(terms) == 1 else 'Each'} minus {shorten(reference)}"
    else:
        compared = f"Per {attrs['unit']} of {first}" if attrs.get("unit") else "Effect"
    return (
        f"{compared}, in percentage points of prevalence\n"
        f"Filled where the adjusted p-value is below {_SIGNIFICANCE}"
    )
