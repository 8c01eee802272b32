"""Scores against the number of topics."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ._search_results import SearchResults, score_label
from ._style import BLUE, ORANGE, get_panels, style_chart

if TYPE_CHECKING:
    import pandas as pd


class TopicCountDisplay:
    """Scores against the number of topics, one panel for each, with the chosen number marked.

    Parameters
    ----------
    scores : DataFrame
        Indexed by the number of topics, with a column for each score. A column ``name_se`` is
        the standard error of ``name``, drawn as a band.
    chosen : int, optional
        The number to mark.
    good_range : (int, int), optional
        The numbers that are about as good, to shade.

    Attributes
    ----------
    lines_ : list of matplotlib.lines.Line2D
    axes_ : ndarray of matplotlib.axes.Axes
    figure_ : matplotlib.figure.Figure

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn_topics import GibbsLDA
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(n_documents=300, n_topics=4, random_state=0).data
    >>> search = GridSearchCV(GibbsLDA(random_state=0), {"n_components": [2, 4, 16]}, cv=2).fit(X)
    >>> TopicCountDisplay.from_estimator(search).chosen
    4
    """

    __module__ = "sklearn_topics.plot"

    def __init__(
        self,
        *,
        scores: "pd.DataFrame",
        chosen: int | None = None,
        good_range: tuple[int, int] | None = None,
    ) -> None:
        self.scores = scores
        self.chosen = chosen
        self.good_range = good_range

    @classmethod
    def from_estimator(
        cls, search: Any, *, parameter: str = "n_components", ax: Any = None
    ) -> Self:
        """Plot a fitted search. Where other parameters vary, they are held at the winner's values.

        Parameters
        ----------
        search : GridSearchCV or RandomizedSearchCV
            A fitted search over the number of topics.
        parameter : str, default="n_components"
            The parameter that sets it. The prefix of a Pipeline's step may be left out.
        ax : matplotlib.axes.Axes or sequence of them, optional
            One Axes to divide, or one for each score. By default, a new figure.

        Returns
        -------
        TopicCountDisplay
        """
        import pandas as pd

        results = SearchResults(search)
        counts, cells = results.levels(results.parameter(parameter))
        columns: dict[str, pd.Series] = {}
        for score in results.means:
            shown = results.scores_of(score, cells, len(counts))
            columns |= {score: shown["mean"], f"{score}_se": shown["error"]}
        scores = pd.DataFrame(columns).set_axis(counts)
        return cls(
            scores=scores, chosen=None if results.winner is None else counts[cells[results.winner]]
        ).plot(ax)

    @classmethod
    def from_selection(cls, selection: Mapping[str, Any], *, ax: Any = None) -> Self:
        """Plot the result of :func:`~sklearn_topics.model_selection.select_n_topics`.

        Parameters
        ----------
        selection : Bunch
            That result.
        ax : matplotlib.axes.Axes or sequence of them, optional
            One Axes to divide, or one for each score. By default, a new figure.

        Returns
        -------
        TopicCountDisplay
        """
        scores = selection["scores"].dropna(axis="columns", how="all")
        chosen, good_range = selection["n_components"], selection.get("n_components_range")
        return cls(scores=scores, chosen=chosen, good_range=good_range).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on ``ax``, or in a new figure, and return the display."""
        scores = self.scores
        names = [name for name in scores.columns if not name.endswith("_se")]
        self.axes_ = get_panels(ax, len(names))
        self.figure_ = self.axes_[0].figure
        # A count such as "auto" has no place on a numeric axis.
        is_numeric = scores.index.dtype.kind in "iuf"
        places = scores.index.to_numpy() if is_numeric else np.arange(len(scores))
        self.lines_ = []
        for panel, name in zip(self.axes_, names, strict=True):
            mean, error = scores[name], scores.get(f"{name}_se", 0)
            self.lines_ += panel.plot(places, mean, "o-", color=BLUE, ms=4)
            panel.fill_between(places, mean - error, mean + error, color=BLUE, alpha=0.15, lw=0)
            if self.chosen is not None:
                place = places[scores.index.get_loc(self.chosen)]
                panel.axvline(place, color=ORANGE, ls="--", lw=1.2, label=f"chosen: {self.chosen}")
            if self.good_range is not None and self.good_range[0] < self.good_range[1]:
                panel.axvspan(*self.good_range, color=ORANGE, alpha=0.1, label="about as good")
            if is_numeric and places.max() > 5 * places.min():
                panel.set_xscale("log")
                panel.minorticks_off()
            step = -(-len(places) // 10)
            panel.set_xticks(places[::step], map(str, scores.index[::step]))
            panel.set(xlabel="Number of topics", ylabel=score_label(name))
            style_chart(panel)
        if self.chosen is not None:
            self.axes_[0].legend(frameon=False)
        return self
