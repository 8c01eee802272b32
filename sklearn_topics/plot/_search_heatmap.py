"""A search over two parameters, as a heat map."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._core._validation import check_option
from ._search_results import SearchResults, is_cost, score_label
from ._style import ORANGE, add_colour_bar, draw_heat_map, get_axes

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MAX_WRITTEN_SIDE = 12  # cells along a side; with more, their numbers would not fit
# Perplexities this many times the best are all equally bad, and would hide the rest's differences.
WORST_COLOURED_RATIO = 2


class SearchHeatmapDisplay:
    """One score over two searched parameters. Darker is better, and the winner is outlined.

    Parameters
    ----------
    scores : DataFrame
        The score for each pair of values. The names of its index and columns label the axes.
    score_name : str
        The score.
    chosen : tuple of (int, int), optional
        The row and column to outline.

    Attributes
    ----------
    image_ : matplotlib.image.AxesImage
    ax_ : matplotlib.axes.Axes
    figure_ : matplotlib.figure.Figure

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn_topics import ARTMTransformer
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(n_documents=200, n_topics=4, random_state=0).data
    >>> grid = {"n_components": [2, 4, 8], "tau_phi": [0, -0.1]}
    >>> search = GridSearchCV(ARTMTransformer(random_state=0), grid, cv=2).fit(X)
    >>> SearchHeatmapDisplay.from_estimator(search).scores.shape
    (2, 3)
    """

    __module__ = "sklearn_topics.plot"

    def __init__(
        self, *, scores: "pd.DataFrame", score_name: str, chosen: tuple[int, int] | None = None
    ) -> None:
        self.scores = scores
        self.score_name = score_name
        self.chosen = chosen

    @classmethod
    def from_estimator(
        cls,
        search: Any,
        *,
        x: str = "n_components",
        y: str | None = None,
        score: str | None = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot a fitted search. Where more parameters vary, they are held at the winner's values.

        Parameters
        ----------
        search : GridSearchCV or RandomizedSearchCV
            A fitted search over at least two parameters.
        x : str, default="n_components"
            The parameter of the columns. The prefix of a Pipeline's step may be left out.
        y : str, optional
            The parameter of the rows. By default, the other one that takes the most values.
        score : str, optional
            The name of one of the search's scorers. By default, the first.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        SearchHeatmapDisplay
        """
        import pandas as pd

        results = SearchResults(search)
        score = check_option(score or next(iter(results.means)), "score", results.means)
        x = results.parameter(x)
        others = [name for name in results.parameters if name != x]
        if not others:
            raise ValueError(
                f"The search varies only {x}. Use TopicCountDisplay for one parameter."
            )
        y = results.parameter(y or max(others, key=lambda name: len(results.levels(name)[0])))
        (rows, in_rows), (columns, in_columns) = results.levels(y), results.levels(x)
        cells = in_rows * len(columns) + in_columns
        shown = results.scores_of(score, cells, len(rows) * len(columns))
        scores = pd.DataFrame(
            shown["mean"].to_numpy().reshape(len(rows), len(columns)),
            pd.Index(rows, dtype="object", name=y),
            pd.Index(columns, dtype="object", name=x),
        )
        chosen = (
            None if results.winner is None else divmod(int(cells[results.winner]), len(columns))
        )
        return cls(scores=scores, score_name=score, chosen=chosen).plot(ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or in a new figure, and return the display."""
        values = np.ma.masked_invalid(self.scores.to_numpy(np.float64))
        n_rows, n_columns = values.shape
        ax = get_axes(ax, min(3.2 + 0.8 * n_columns, 14), min(2 + 0.5 * n_rows, 12))
        from matplotlib.patches import Rectangle

        colours: dict[str, Any] = {}
        if is_cost(self.score_name) and values.count():
            worst = min(values.max(), WORST_COLOURED_RATIO * values.min())
            colours = {"cmap": "Blues_r", "vmax": worst}
        rows, columns = (map(_show, labels) for labels in self.scores.axes)
        self.image_ = draw_heat_map(ax, values, rows, columns, **colours)
        if max(values.shape) <= MAX_WRITTEN_SIDE:
            for (row, column), value in np.ma.ndenumerate(values):
                is_dark = np.mean(self.image_.to_rgba(value)[:3]) < 0.55
                text = f"{value:,.0f}" if 100 <= abs(value) < 1e6 else f"{value:#.3g}"
                colour = "white" if is_dark else "black"
                ax.text(column, row, text, color=colour, ha="center", va="center")
        if self.chosen is not None:
            corner = self.chosen[1] - 0.5, self.chosen[0] - 0.5
            ax.add_patch(Rectangle(corner, 1, 1, fill=False, color=ORANGE, lw=3, clip_on=False))
        ax.set(xlabel=self.scores.columns.name, ylabel=self.scores.index.name)
        add_colour_bar(ax, self.image_, score_label(self.score_name))
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _show(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
