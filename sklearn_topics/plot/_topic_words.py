"""How one topic's words change over time, and differ between two groups."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._core._validation import check_integer, did_you_mean
from .._core.linalg._ranking import largest
from .._fitted._documents import Documents
from .._fitted._unwrap import unwrap
from .._fitted._words import topic_labels
from ..inspection._group_words import WordUsage
from ..inspection._groups import Groups, read_groups
from ._groups import check_group_count, group_names, group_positions
from ._style import (
    GREY,
    LITERAL,
    MARKERS,
    PALETTE,
    add_colour_bar,
    add_legend,
    as_percent,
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

QUANTITY = "Share of the topic's tokens"
# A period with fewer of the topic's tokens is a gap: a word of 2% would be expected only once.
_FEWEST_TOKENS = 50


class WordsOverTimeDisplay:
    """The words of one topic over time.

    Up to six words are drawn as lines. More are drawn as a heat map, in which each word's colour
    is relative to its own peak.

    Parameters
    ----------
    weights : DataFrame
        Words by periods: each word's share of the topic's tokens. A missing value is a gap.
    title : str, default=""
        The heading.

    Attributes
    ----------
    lines_ : list of matplotlib.lines.Line2D
        Each word's line; empty for a heat map.
    image_ : matplotlib.image.AxesImage or None
        The heat map.
    ax_ : matplotlib.axes.Axes
    figure_ : matplotlib.figure.Figure

    Examples
    --------
    >>> from sklearn_topics import PLSA, TopicModel
    >>> texts = ["telegram"] * 60 + ["fax"] * 40 + ["email"] * 20
    >>> years = [1900] * 40 + [1980] * 40 + [2020] * 40
    >>> model = TopicModel(PLSA(1)).fit(texts)
    >>> WordsOverTimeDisplay.from_estimator(model, texts, years, topic=0).weights.round(1)
              1900  1980  2020
    telegram   1.0   0.5   0.0
    fax        0.0   0.5   0.5
    email      0.0   0.0   0.5
    """

    __module__ = "sklearn_topics.plot"

    def __init__(self, *, weights: "pd.DataFrame", title: str = "") -> None:
        self.weights = weights
        self.title = title

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        groups: Any,
        *,
        topic: int | str,
        words: Sequence[str] | None = None,
        top_n: int = 24,
        freq: str | None = None,
        bins: Any = None,
        modality: str | None = None,
        feature_names: Any = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot the weights that :func:`~sklearn_topics.inspection.words_by_group` gives.

        A period in which the topic has fewer than 50 tokens, and under a tenth of its most, is
        left as a gap.

        Parameters
        ----------
        model : estimator
            A fitted topic model, or a Pipeline or fitted search that holds one.
        X : documents
            Whatever ``model`` takes.
        groups : array-like of shape (n_documents,) or str
            Each document's date or number, or the name of a column of ``X``.
        topic : int or str
            The topic's number or name.
        words : sequence of str, optional
            The words to follow. By default, the topic's heaviest and those that change most.
        top_n : int, default=24
            How many words to choose, if none are given.
        freq, bins, modality, feature_names
            As in :func:`~sklearn_topics.inspection.words_by_group`.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        WordsOverTimeDisplay
        """
        import pandas as pd

        top_n = check_integer(top_n, "top_n", 1)
        documents = Documents(unwrap(model, feature_names), X)
        number = documents.topics.topic_number(topic)
        found = read_groups(documents, groups, freq, bins, ~documents.is_empty)
        check_group_count(int(np.count_nonzero(found.sizes)))
        usage = WordUsage(documents, found, modality)
        if words is None:
            columns = _changing_words(usage, found, number, top_n)
        else:
            columns = _find_words([words] if isinstance(words, str) else words, usage.words)

        counts, totals = np.zeros((len(columns), len(found.names))), np.zeros(len(found.names))
        for group, rows in found.members():
            own = usage.of_topic(number, rows)
            counts[:, group], totals[group] = own[columns], own.sum()
        is_shown = totals > min(_FEWEST_TOKENS * usage.token_weight, totals.max() / 10)
        weights = counts / np.where(is_shown, totals, np.nan)
        if words is None:
            # In the order of their mean dates, the rows of a heat map form a staircase.
            shown = np.nan_to_num(weights) + 1e-12
            order = np.argsort(shown @ np.arange(len(totals)) / shown.sum(axis=1), kind="stable")
            columns, weights = columns[order], weights[order]
        table = pd.DataFrame(weights, usage.words[columns], found.names)
        return cls(weights=table, title=_title(documents, number)).plot(ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or in a new figure, and return the display."""
        weights, words, periods = self.weights.to_numpy(), self.weights.index, self.weights.columns
        positions = group_positions(periods)
        self.lines_, self.image_ = [], None
        if len(words) > len(PALETTE) or positions is None:
            ax = get_axes(ax, heat_map_inches(len(periods)) + 3.5, heat_map_inches(len(words)) + 1)
            peaks = np.nan_to_num(weights).max(axis=1, keepdims=True)
            relative = weights / np.where(peaks > 0, peaks, 1)
            self.image_ = draw_heat_map(ax, relative, words, group_names(periods), vmin=0, vmax=1)
            add_colour_bar(ax, self.image_, "Weight, relative to its peak", format=as_percent)
        else:
            ax = get_axes(ax, 9, 4.2)
            self.lines_ = draw_series(ax, positions, weights, QUANTITY)
            add_legend(ax, self.lines_, words)
        ax.set_title(self.title, loc="left", **LITERAL)
        self.ax_, self.figure_ = ax, ax.figure
        return self


class WordContrastDisplay:
    """The words that most set two groups apart within one topic, with each group's weight.

    Parameters
    ----------
    weights : DataFrame
        Words by two groups: each word's share of the tokens that the group spends on the topic.
    title : str, default=""
        The heading.

    Attributes
    ----------
    lines_ : list of matplotlib.lines.Line2D
        Each group's markers.
    ax_ : matplotlib.axes.Axes
    figure_ : matplotlib.figure.Figure

    Examples
    --------
    >>> from sklearn_topics import PLSA, TopicModel
    >>> texts = ["tax relief", "tax fairness"] * 20
    >>> model = TopicModel(PLSA(1)).fit(texts)
    >>> sides = ["right", "left"] * 20
    >>> WordContrastDisplay.from_estimator(model, texts, sides, topic=0).weights.round(1)
              left  right
    fairness   0.5    0.0
    relief     0.0    0.5
    """

    __module__ = "sklearn_topics.plot"

    def __init__(self, *, weights: "pd.DataFrame", title: str = "") -> None:
        self.weights = weights
        self.title = title

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        groups: Any,
        *,
        topic: int | str,
        between: Sequence[Any] | None = None,
        top_n: int = 10,
        freq: str | None = None,
        bins: Any = None,
        modality: str | None = None,
        feature_names: Any = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot the words that :func:`~sklearn_topics.inspection.words_by_group` finds distinctive.

        Parameters
        ----------
        model : estimator
            A fitted topic model, or a Pipeline or fitted search that holds one.
        X : documents
            Whatever ``model`` takes.
        groups : array-like of shape (n_documents,) or str
            Each document's group, or the name of a column of ``X``.
        topic : int or str
            The topic's number or name.
        between : pair of groups, optional
            The two to compare, if there are more. A period is named by its start.
        top_n : int, default=10
            The words for each group.
        freq, bins, modality, feature_names
            As in :func:`~sklearn_topics.inspection.words_by_group`.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        WordContrastDisplay
        """
        import pandas as pd

        top_n = check_integer(top_n, "top_n", 1)
        documents = Documents(unwrap(model, feature_names), X)
        number = documents.topics.topic_number(topic)
        pair = _two_of(read_groups(documents, groups, freq, bins, ~documents.is_empty), between)
        usage = WordUsage(documents, pair, modality)
        counts = np.array([usage.of_topic(number, rows) for _, rows in pair.members()])
        totals = counts.sum(axis=1)
        if totals.min() < usage.smallest_count:
            raise ValueError(f"The group {pair.names[totals.argmin()]} never uses topic {topic}.")
        every = np.arange(counts.shape[1])
        first, second = (usage.top(number, every, own, top_n, "distinctiveness") for own in counts)
        columns = np.r_[first, second[::-1]]
        table = pd.DataFrame(counts[:, columns].T / totals, usage.words[columns], pair.names)
        return cls(weights=table, title=_title(documents, number)).plot(ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or in a new figure, and return the display."""
        weights, heights = self.weights.to_numpy().T, np.arange(len(self.weights))
        ax = get_axes(ax, 8, 1.4 + 0.24 * max(len(heights), 4))
        ax.hlines(heights, *weights, color=GREY, lw=1.3)
        self.lines_ = [
            ax.plot(own, heights, marker, color=colour, ms=5.5, clip_on=False)[0]
            for own, marker, colour in zip(weights, MARKERS, PALETTE, strict=False)
        ]
        ax.set_yticks(heights, [shorten(word) for word in self.weights.index], **LITERAL)
        ax.set(xlabel=QUANTITY, xlim=(0, None))
        ax.xaxis.set_major_formatter(as_percent)
        ax.set_title(self.title, loc="left", **LITERAL)
        style_chart(ax, grid="x")
        stripe_rows(ax, len(heights))
        add_legend(ax, self.lines_, group_names(self.weights.columns))
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _title(documents: Documents, topic: int) -> str:
    return f"Topic {topic}: {shorten(topic_labels(documents.topics)[topic], 60)}"


def _changing_words(usage: WordUsage, groups: Groups, topic: int, top_n: int) -> np.ndarray:
    """The topic's heaviest words for a quarter of the places, then those that change most."""
    used = np.flatnonzero(usage.overall[topic] >= usage.smallest_count)
    if not len(used):
        raise ValueError(f"These documents never use topic {topic}.")
    change = np.zeros(len(used))
    for _, rows in groups.members():
        own = usage.of_topic(topic, rows)
        change += usage.distinctiveness(topic, used, own[used], own.sum()) ** 2
    change[largest(usage.overall[topic, used], -(-top_n // 4))] = np.inf
    return used[largest(change, top_n)]


def _find_words(words: Sequence[str], known: np.ndarray) -> np.ndarray:
    column_of = {word: column for column, word in enumerate(known)}
    if not len(words):
        raise ValueError("words is empty; give None to have them chosen.")
    for word in words:
        if word not in column_of:
            raise ValueError(f"The model does not know {word!r}.{did_you_mean(word, known)}")
    return np.array([column_of[word] for word in words])


def _two_of(groups: Groups, between: Sequence[Any] | None) -> Groups:
    """The same with only these two groups."""
    filled = np.flatnonzero(groups.sizes)
    names = groups.names[filled]
    chosen = np.arange(len(names))
    if between is not None:
        chosen = names.get_indexer([between] if np.isscalar(between) else list(between))
    if len(chosen) != 2 or chosen.min() < 0 or chosen[0] == chosen[1]:
        raise ValueError(
            f"between must name two of the groups {names.astype(str).tolist()!r:.200}, got "
            f"{between!r}."
        )
    first, second = filled[chosen]
    codes = np.select([groups.codes == first, groups.codes == second], [0, 1], -1)
    return Groups(codes, names[chosen])
