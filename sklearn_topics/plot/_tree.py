"""The levels of a tree of topics."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._core._validation import check_integer
from .._fitted._documents import Documents
from .._fitted._unwrap import unwrap_levels
from .._fitted._words import topic_labels
from ._style import LITERAL, PALETTE, get_axes, shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Past this many topics at the finest level, the labels no longer fit a figure that can be read.
_MOST_LEAVES = 300
_INCHES_PER_LEAF, _INCHES_PER_LEVEL = 0.24, 3.0


class TopicTreeDisplay:
    """A :class:`~sklearn_topics.TopicTree` with a column for each level, broad topics first.

    The area of a topic's dot is its share of the tokens, and its colour is its branch's.

    Parameters
    ----------
    labels : list of lists of str
        For each level, its topics.
    shares : list of ndarray
        For each level, their shares.
    parents : list of ndarray
        For each level but the first, every topic's parent.

    Attributes
    ----------
    ax_ : matplotlib.axes.Axes
    figure_ : matplotlib.figure.Figure

    Examples
    --------
    >>> from sklearn_topics import TopicTree
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(n_topics=6, random_state=0).data
    >>> display = TopicTreeDisplay.from_estimator(TopicTree(n_components=(2, 6)).fit(X))
    >>> [len(labels) for labels in display.labels]
    [2, 6]
    """

    __module__ = "sklearn_topics.plot"

    def __init__(
        self, *, labels: list[list[str]], shares: list[np.ndarray], parents: list[np.ndarray]
    ) -> None:
        self.labels = labels
        self.shares = shares
        self.parents = parents

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any = None,
        *,
        n_levels: int | None = None,
        feature_names: Any = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot a fitted tree.

        Parameters
        ----------
        model : estimator
            A fitted ``TopicTree``, or a Pipeline or fitted search that holds one.
        X : array-like, sparse matrix or iterable of str, optional
            The documents whose tokens are shared out. By default, those of the fit.
        n_levels : int, optional
            How many levels to draw, from the coarsest. By default, all.
        feature_names : array-like of str, optional
            The words, if the model does not know them.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        TopicTreeDisplay
        """
        levels, parents = unwrap_levels(model, feature_names)
        if not parents:
            raise TypeError(f"Found no TopicTree of several levels in this {type(model).__name__}.")
        n_levels = len(levels) if n_levels is None else check_integer(n_levels, "n_levels", 1)
        levels = levels[:n_levels]
        return cls(
            labels=[topic_labels(level) for level in levels],
            shares=[t.topic_shares if X is None else Documents(t, X).shares for t in levels],
            parents=parents[: n_levels - 1],
        ).plot(ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or in a new figure, and return the display."""
        n_levels, n_leaves = len(self.labels), len(self.labels[-1])
        if n_leaves > _MOST_LEAVES:
            raise ValueError(
                f"{n_leaves:,} topics are too many to draw; the limit is {_MOST_LEAVES}. Draw "
                "fewer levels with n_levels, or print the tree."
            )
        ax = get_axes(ax, _INCHES_PER_LEVEL * n_levels, 0.8 + _INCHES_PER_LEAF * n_leaves)
        rows, branches = self._rows(), np.arange(len(self.labels[0]))
        largest = max(self.shares[0].max(), 1e-12)
        for level, (labels, shares) in enumerate(zip(self.labels, self.shares, strict=True)):
            branches = branches[self.parents[level - 1]] if level else branches
            colours = np.take(PALETTE, branches, mode="wrap")
            ax.scatter(
                np.full(len(labels), level), rows[level], 8 + 260 * shares / largest, colours
            )
            for topic, (label, row) in enumerate(zip(labels, rows[level], strict=True)):
                is_leaf = level == n_levels - 1
                ax.annotate(
                    f"{topic}  {shorten(label)}",
                    (level, row),
                    (11, 0 if is_leaf else 2),
                    textcoords="offset points",
                    va="center" if is_leaf else "bottom",
                    size="small",
                    **LITERAL,
                )
                if level:
                    # The line runs under the parent's label, and only then turns to the child.
                    start = rows[level - 1][self.parents[level - 1][topic]]
                    x = level - np.array([1, 0.15, 0.15, 0])
                    ax.plot(x, [start, start, row, row], c=colours[topic], lw=1, zorder=0)
        ax.set(xlim=(-0.06, n_levels - 0.15), ylim=(n_leaves - 0.3, -1))
        ax.set_axis_off()
        self.ax_, self.figure_ = ax, ax.figure
        return self

    def _rows(self) -> list[np.ndarray]:
        """Each topic's height: the finest ones in the outline's order, and parents amid theirs."""
        lineage = [np.arange(len(self.labels[-1]))]
        for parents in self.parents[::-1]:
            lineage.append(parents[lineage[-1]])
        leaves = np.argsort(np.lexsort(lineage))
        return [np.bincount(owners, leaves) / np.bincount(owners) for owners in lineage[::-1]]
