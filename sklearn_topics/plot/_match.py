"""How the topics of two models correspond."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._fitted._unwrap import unwrap
from .._fitted._words import topic_labels
from ..inspection._matching import best_pairs, topic_similarities
from ._style import ORANGE, add_colour_bar, draw_heat_map, get_axes, heat_map_inches

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class TopicMatchDisplay:
    """A heat map of the similarity between the topics of two models.

    The pairs of :func:`~sklearn_topics.inspection.match_topics` are marked along the diagonal,
    best first. A strong cell off the diagonal is a topic that was split or merged.

    Parameters
    ----------
    similarities : ndarray of shape (n_topics, n_other_topics)
        From 0 to 1, in the models' own order.
    labels, other_labels : list of str
        The two models' topics.

    Attributes
    ----------
    image_ : matplotlib.image.AxesImage
    ax_ : matplotlib.axes.Axes
    figure_ : matplotlib.figure.Figure

    Examples
    --------
    >>> from sklearn_topics import GibbsLDA
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(n_topics=4, random_state=0).data
    >>> display = TopicMatchDisplay.from_estimator(GibbsLDA(4).fit(X), GibbsLDA(6).fit(X))
    >>> display.similarities.shape
    (4, 6)
    """

    __module__ = "sklearn_topics.plot"

    def __init__(
        self, *, similarities: np.ndarray, labels: list[str], other_labels: list[str]
    ) -> None:
        self.similarities = similarities
        self.labels = labels
        self.other_labels = other_labels

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        other: Any,
        *,
        feature_names: Any = None,
        other_feature_names: Any = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot one model's topics as rows against another's as columns.

        Parameters
        ----------
        model, other : estimator
            Fitted topic models, or Pipelines or fitted searches that hold them.
        feature_names, other_feature_names : array-like of str, optional
            Each model's words, if it does not know them.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        TopicMatchDisplay
        """
        left, right = unwrap(model, feature_names), unwrap(other, other_feature_names)
        return cls(
            similarities=topic_similarities(left, right),
            labels=topic_labels(left),
            other_labels=topic_labels(right),
        ).plot(ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or in a new figure, and return the display."""
        n_rows, n_columns = self.similarities.shape
        ax = get_axes(ax, heat_map_inches(n_columns) + 4, heat_map_inches(n_rows) + 2.3)
        *paired, similarities = best_pairs(self.similarities)
        best_first = np.argsort(-similarities, kind="stable")
        rows, columns = (
            np.r_[topics[best_first], np.setdiff1d(range(n_topics), topics)]
            for topics, n_topics in zip(paired, self.similarities.shape, strict=True)
        )
        self.image_ = draw_heat_map(
            ax,
            self.similarities[np.ix_(rows, columns)],
            [f"{topic}  {self.labels[topic]}" for topic in rows],
            [f"{topic}  {self.other_labels[topic]}" for topic in columns],
            vmax=1,
        )
        diagonal = np.arange(len(similarities))
        ax.scatter(diagonal, diagonal, s=26, color=ORANGE, edgecolors="white", linewidths=0.6)
        ax.set(ylabel="First model", xlabel="Second model")
        add_colour_bar(ax, self.image_, "Similarity")
        self.ax_, self.figure_ = ax, ax.figure
        return self
