"""The map of topics."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._fitted._documents import Documents
from .._fitted._unwrap import unwrap
from .._fitted._words import topic_labels
from ._layout import map_topics
from ._style import BLUE, LITERAL, get_axes, shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Roughly, a character's width over the font size.
CHARACTER_WIDTH = 0.6
MIN_FONT_SIZE, MAX_FONT_SIZE = 6, 11  # points: still legible, and about the axes' own text


class TopicMapDisplay:
    """Topics as circles whose areas are their shares of the tokens; similar topics lie close.

    Parameters
    ----------
    positions : ndarray of shape (n_topics, 2)
        Centres, between -1 and 1.
    radii : ndarray of shape (n_topics,)
        Radii, in the same units.
    labels : list of str
        Written in the circles, as far as they fit.

    Attributes
    ----------
    circles_ : matplotlib.collections.PatchCollection
    ax_ : matplotlib.axes.Axes
    figure_ : matplotlib.figure.Figure

    Examples
    --------
    >>> from sklearn_topics import GibbsLDA
    >>> from sklearn_topics.datasets import make_topics
    >>> model = GibbsLDA(4, random_state=0).fit(make_topics(n_topics=4, random_state=0).data)
    >>> TopicMapDisplay.from_estimator(model).positions.shape
    (4, 2)
    """

    __module__ = "sklearn_topics.plot"

    def __init__(self, *, positions: np.ndarray, radii: np.ndarray, labels: list[str]) -> None:
        self.positions = positions
        self.radii = radii
        self.labels = labels

    @classmethod
    def from_estimator(
        cls, model: Any, X: Any = None, *, feature_names: Any = None, ax: "Axes | None" = None
    ) -> Self:
        """Plot the map that :class:`TopicExplorer` shows.

        Parameters
        ----------
        model : estimator
            A fitted topic model, or a Pipeline or fitted search that holds one.
        X : documents, optional
            Whatever ``model`` takes. Circles show shares of these documents or, without them, of
            the training corpus.
        feature_names : array-like of str, optional
            The words, if the model does not know them.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        TopicMapDisplay
        """
        topics = unwrap(model, feature_names)
        layout = map_topics(
            topics, topics.topic_shares if X is None else Documents(topics, X).shares
        )
        return cls(
            positions=layout.positions, radii=layout.radii, labels=topic_labels(topics)
        ).plot(ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or in a new figure, and return the display."""
        ax = get_map_axes(ax, len(self.radii))
        from matplotlib.collections import PatchCollection
        from matplotlib.patches import Circle

        circles = map(Circle, self.positions, self.radii, strict=True)
        self.circles_ = PatchCollection(circles, facecolor=(BLUE, 0.2), edgecolor=(BLUE, 0.6))
        ax.add_collection(self.circles_)
        points_per_unit = min(ax.bbox.size) * 72 / ax.figure.dpi / 2
        for topic, label in enumerate(self.labels):
            lines, size = _fit_label(topic, label, points_per_unit * self.radii[topic])
            x, y = self.positions[topic]
            ax.text(x, y, "\n".join(lines), size=size, ha="center", va="center_baseline", **LITERAL)
        self.ax_, self.figure_ = ax, ax.figure
        return self


def get_map_axes(ax: Axes | None, n_topics: int) -> Axes:
    """Bare, square axes for a map."""
    side = np.clip(4.5 + 0.65 * np.sqrt(n_topics), 6, 16)
    ax = get_axes(ax, side, side)
    ax.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03), aspect="equal")
    ax.set_axis_off()
    return ax


def _fit_label(topic: int, label: str, radius: float) -> tuple[list[str], float]:
    """The topic's number and as much of its label as a circle holds, and their font size."""
    words = [shorten(word, 14) for word in label.split(", " if ", " in label else None)]
    for n_words in range(min(len(words), 3), 0, -1):
        lines = [str(topic), *words[:n_words]]
        diagonal = np.hypot(CHARACTER_WIDTH * max(map(len, lines)), 1.1 * len(lines))
        if (size := 2.1 * radius / diagonal) >= MIN_FONT_SIZE + n_words - 1:
            return lines, min(size, MAX_FONT_SIZE)
    return [str(topic)], np.clip(0.7 * radius, MIN_FONT_SIZE, MAX_FONT_SIZE)
