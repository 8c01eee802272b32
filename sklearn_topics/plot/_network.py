"""The network of topics and the documents that use them."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._core._validation import check_integer, check_number
from .._fitted._documents import Documents
from .._fitted._measures import as_distributions
from .._fitted._unwrap import unwrap
from .._fitted._words import topic_labels
from ._layout import fit_circles, map_topics
from ._map import get_map_axes
from ._style import LITERAL, PALETTE, shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))  # turns a spiral so that no two dots line up


class TopicNetworkDisplay:
    """Documents as dots, linked to the topics that they use.

    Topics lie as on the topic map. A document with one topic lies in the cloud around it, and
    one with several between them, in the colour of the largest.

    Parameters
    ----------
    links : ndarray of shape (n_documents, n_topics)
        The weight of each link, and 0 where there is none. Every document has a link.
    positions : ndarray of shape (n_topics, 2)
        The topics' places, before room is made for their clouds.
    labels : list of str
        The topics.

    Attributes
    ----------
    documents_ : matplotlib.collections.PathCollection
    edges_ : matplotlib.collections.LineCollection
    ax_ : matplotlib.axes.Axes
    figure_ : matplotlib.figure.Figure

    Examples
    --------
    >>> from sklearn_topics import GibbsLDA
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(n_topics=4, random_state=0).data
    >>> model = GibbsLDA(4, random_state=0).fit(X)
    >>> TopicNetworkDisplay.from_estimator(model, X, max_documents=200).links.shape
    (200, 4)
    """

    __module__ = "sklearn_topics.plot"

    def __init__(self, *, links: np.ndarray, positions: np.ndarray, labels: list[str]) -> None:
        self.links = links
        self.positions = positions
        self.labels = labels

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        *,
        threshold: float = 0.25,
        max_documents: int = 1500,
        feature_names: Any = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot documents among a model's topics.

        Parameters
        ----------
        model : estimator
            A fitted topic model, or a Pipeline or fitted search that holds one.
        X : documents
            Whatever ``model`` takes. Empty documents are left out.
        threshold : float, default=0.25
            A document is linked to its largest topic, and to any with at least this share of it.
        max_documents : int, default=1500
            Of more documents than this, a sample is drawn, the same each time.
        feature_names : array-like of str, optional
            The words, if the model does not know them.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        TopicNetworkDisplay
        """
        check_number(threshold, "threshold", 0, 1)
        check_integer(max_documents, "max_documents", 1)
        topics = unwrap(model, feature_names)
        documents = Documents(topics, X)
        rows = np.flatnonzero(documents.mixtures.any(axis=1))
        if len(rows) == 0:
            raise ValueError("No document in X has a word that the model knows.")
        sample = np.sort(np.random.default_rng(0).permutation(rows)[:max_documents])
        shares = documents.mixtures[sample]
        # The background is the largest part of most documents, and would attract them all.
        has_subject = ~np.isin(topics.main_topics(shares), topics.background_topics)
        shares[np.ix_(has_subject, topics.background_topics)] = 0
        linked = shares >= np.minimum(threshold, shares.max(axis=1, keepdims=True))
        positions = map_topics(topics, documents.shares).positions
        return cls(links=shares * linked, positions=positions, labels=topic_labels(topics)).plot(ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or in a new figure, and return the display."""
        n_topics = len(self.labels)
        ax = get_map_axes(ax, n_topics)
        from matplotlib.collections import LineCollection
        from matplotlib.patheffects import withStroke

        hubs, dots = _lay_out(self.links, self.positions)
        colours = _colour_neighbours_apart(hubs)
        documents, topics = np.nonzero(self.links)
        segments = list(np.stack([dots[documents], hubs[topics]], axis=1))
        self.edges_ = LineCollection(segments, colors=colours[topics], linewidths=0.4, alpha=0.2)
        ax.add_collection(self.edges_)
        main_colours = colours[self.links.argmax(axis=1)]
        self.documents_ = ax.scatter(
            dots[:, 0], dots[:, 1], s=7, c=main_colours, linewidths=0, zorder=2
        )
        crowded = n_topics > 30
        paper = ax.get_facecolor()
        ax.scatter(
            hubs[:, 0],
            hubs[:, 1],
            s=150 if crowded else 270,
            color=paper,
            edgecolors=list(colours),
            zorder=3,
        )
        text = {"ha": "center", "size": 7 if crowded else 9, "zorder": 4, **LITERAL}
        for topic, (hub, label) in enumerate(zip(hubs, self.labels, strict=True)):
            ax.annotate(str(topic), hub, va="center_baseline", weight="bold", **text)
            ax.annotate(
                shorten(label.split(", ")[0], 14) if n_topics > 10 else shorten(label),
                hub,
                (0, -8 if crowded else -11),
                textcoords="offset points",
                va="top",
                path_effects=[withStroke(linewidth=3, foreground=paper)],
                **text,
            )
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _lay_out(links: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the topics and of the documents."""
    pulls = as_distributions(links)
    sizes = pulls.mean(axis=0)
    # Every topic needs room for its label.
    hubs, radii = fit_circles(positions, (sizes + sizes.mean()) / 2, 0.5)
    # Within each topic's cloud, dots follow a sunflower's spiral, which spaces them evenly.
    main = pulls.argmax(axis=1)
    offsets = np.zeros((len(links), 2))
    for topic in np.unique(main):
        members = np.flatnonzero(main == topic)
        turns = np.arange(len(members))
        reach = radii[topic] * np.sqrt(0.1 + 0.55 * (turns + 1) / len(members))
        angles = GOLDEN_ANGLE * turns
        offsets[members] = reach[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    return hubs, pulls @ hubs + offsets * pulls.max(axis=1, keepdims=True)


def _colour_neighbours_apart(positions: np.ndarray) -> np.ndarray:
    """Give each topic the colour whose nearest other use is farthest away."""
    nearest_use = np.full((len(PALETTE), len(positions)), np.inf)
    choices = []
    for topic, position in enumerate(positions):
        choice = nearest_use[:, topic].argmax()
        nearest_use[choice] = np.minimum(nearest_use[choice], np.hypot(*(positions - position).T))
        choices.append(choice)
    return np.take(PALETTE, choices)
