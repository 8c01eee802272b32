"""Each topic's words as bars."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._fitted._unwrap import unwrap
from .._fitted._words import top_columns
from ._style import BLUE, LITERAL, choose_topics, get_axes, shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A topic's cell in inches, and the part of its width that the longest bar takes.
CELL_WIDTH, LINE_HEIGHT = 1.9, 0.21
BAR_WIDTH = 0.88


class TopWordsDisplay:
    """A grid of topics, each a list of words on bars that show their weights.

    Parameters
    ----------
    words : list of list of str
        Each topic's words.
    weights : list of ndarray
        Their weights. Bars are scaled within each topic.
    titles : list of str
        Each topic's heading.

    Attributes
    ----------
    bars_ : matplotlib.container.BarContainer
    ax_ : matplotlib.axes.Axes
    figure_ : matplotlib.figure.Figure

    Examples
    --------
    >>> from sklearn_topics import GibbsLDA
    >>> from sklearn_topics.datasets import make_topics
    >>> corpus = make_topics(n_topics=4, random_state=0)
    >>> model = GibbsLDA(4, random_state=0).fit(corpus.data)
    >>> display = TopWordsDisplay.from_estimator(model, feature_names=corpus.feature_names)
    >>> len(display.bars_)
    40
    """

    __module__ = "sklearn_topics.plot"

    def __init__(
        self, *, words: list[list[str]], weights: list[np.ndarray], titles: list[str]
    ) -> None:
        self.words = words
        self.weights = weights
        self.titles = titles

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        top_n: int = 10,
        *,
        topics: Sequence[int | str] | None = None,
        method: str = "probability",
        frequency_weight: float | None = None,
        modality: str | None = None,
        feature_names: Any = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot the words that :func:`~sklearn_topics.inspection.top_words` lists.

        Parameters
        ----------
        model : estimator
            A fitted topic model, or a Pipeline or fitted search that holds one.
        top_n : int, default=10
            Words per topic.
        topics : sequence of int or str, optional
            The numbers or names of the topics to draw, in order. By default, all.
        method, frequency_weight, modality, feature_names
            As in :func:`~sklearn_topics.inspection.top_words`.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        TopWordsDisplay
        """
        fitted = unwrap(model, feature_names)
        shown = choose_topics(fitted, topics)
        words = fitted.plain_words
        columns = top_columns(fitted, top_n, method, frequency_weight, modality)
        names = fitted.topic_names
        titles = [
            f"Topic {t}" if names is None or not names[t] else f"{t}  {names[t]}" for t in shown
        ]
        return cls(
            words=[words[columns[t]].tolist() for t in shown],
            weights=[fitted.components[t, columns[t]] for t in shown],
            titles=[
                title + " (dead)" * (t in fitted.dead_topics)
                for t, title in zip(shown, titles, strict=True)
            ],
        ).plot(ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or in a new figure, and return the display."""
        n_topics = len(self.words)
        n_rows = -(-n_topics // max(5, int(np.sqrt(n_topics))))
        n_columns = -(-n_topics // n_rows)
        n_lines = max(map(len, self.words)) + 2
        # One Axes holds every cell: a hundred Axes would take many seconds to draw.
        ax = get_axes(ax, CELL_WIDTH * n_columns, LINE_HEIGHT * n_lines * n_rows)
        lefts, lines, widths = [], [], []
        for cell, (title, words, weights) in enumerate(
            zip(self.titles, self.words, self.weights, strict=True)
        ):
            left, top = cell % n_columns, cell // n_columns * n_lines
            text = {"va": "center", "in_layout": False, **LITERAL}
            ax.text(left, top - 0.1, shorten(title, 20), weight="bold", **text)
            for line, (word, weight) in enumerate(zip(words, weights, strict=True), top + 1):
                ax.text(left + 0.02, line, shorten(word, 24), size=9, **text)
                lefts.append(left)
                lines.append(line)
                widths.append(BAR_WIDTH * weight / max(weights))
        self.bars_ = ax.barh(lines, widths, 0.86, lefts, color=BLUE, alpha=0.24, in_layout=False)
        ax.set(xlim=(-0.05, n_columns - 0.05), ylim=(n_rows * n_lines - 1.2, -1))
        ax.set_axis_off()
        self.ax_, self.figure_ = ax, ax.figure
        return self
