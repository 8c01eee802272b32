"""The look that the Matplotlib plots share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from .._core._optional import import_optional
from .._fitted._unwrap import FittedTopics

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

# Okabe and Ito's colours, which colour-blind readers can tell apart, but for yellow and black.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
BLUE, ORANGE = PALETTE[:2]
MARKERS = "osD^vP"
GREY = "#8a94a3"
# Users' words are shown as they are: "$5 to $10" is not a formula.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
MAX_LABEL_LENGTH = 32  # characters, about three words
MAX_TICKS = 120  # labels along a heat map; more would make the figure too large to view
_MAX_MARKERS = 30  # on one line; more would hide it


def get_axes(ax: Axes | None, width: float, height: float) -> Axes:
    """The caller's axes, or those of a new figure of this many inches."""
    if ax is not None:
        return ax
    pyplot = import_optional("matplotlib.pyplot", "plot")
    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def get_panels(ax: Any, n_panels: int) -> np.ndarray:
    """Axes for several plots: the caller's sequence, or a division of one."""
    n_columns = 2 if n_panels == 4 else min(n_panels, 3)
    n_rows = -(-n_panels // n_columns)
    panels = np.ravel(ax if ax is not None else get_axes(None, 4.2 * n_columns, 3.2 * n_rows))  # type: ignore[arg-type]
    if len(panels) == n_panels:
        return panels
    if len(panels) != 1:
        raise ValueError(f"ax must be one Axes or {n_panels} of them, got {len(panels)}.")
    whole = panels[0]
    whole.set_axis_off()
    grid = whole.get_subplotspec().subgridspec(n_rows, n_columns)
    return np.array([whole.figure.add_subplot(grid[panel]) for panel in range(n_panels)])


def style_chart(ax: Axes, grid: Literal["x", "y"] = "y") -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["bottom", "left"]].set_color(GREY)
    ax.tick_params(which="both", color=GREY)
    ax.grid(axis=grid, color=GREY, alpha=0.2)
    ax.set_axisbelow(True)


def stripe_rows(ax: Axes, n_rows: int) -> None:
    """Shade every other row of a chart whose rows lie at 0, 1, … from the top."""
    for row in range(0, n_rows, 2):
        ax.axhspan(row - 0.5, row + 0.5, color=GREY, alpha=0.08, lw=0, zorder=0)
    ax.set_ylim(max(n_rows, 1) - 0.5, -0.5)


def add_legend(ax: Axes, handles: Iterable[Any], labels: Iterable[Any]) -> None:
    texts = map(shorten, labels)
    legend = ax.legend(handles, texts, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    for text in legend.get_texts():
        text.set(**LITERAL)


def as_percent(share: float, position: float) -> str:
    return f"{100 * share:.3g}%"


def draw_series(
    ax: Axes, positions: np.ndarray, shares: np.ndarray, quantity: str, bounds: Any = None
) -> list[Any]:
    """A line for each row of ``shares``, broken at NaN, in a band between the two ``bounds``."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    lines = []
    for row, (values, colour) in enumerate(zip(shares, PALETTE, strict=False)):
        if bounds is not None:
            lower, upper = bounds[0][row], bounds[1][row]
            ax.fill_between(positions, lower, upper, color=colour, alpha=0.15, lw=0)
            alone = _is_alone(lower)
            ax.vlines(positions[alone], lower[alone], upper[alone], color=colour, alpha=0.3)
        is_marked = _is_alone(values)
        is_marked[:: -(-len(positions) // _MAX_MARKERS)] = True
        style = MARKERS[row] + "-"
        lines += ax.plot(positions, values, style, color=colour, ms=4, markevery=is_marked)
    if positions.dtype.kind == "M":
        ax.xaxis.set_major_locator(locator := AutoDateLocator())
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    else:
        ax.locator_params(axis="x", integer=positions.dtype.kind != "f")
    ax.set(ylabel=quantity, ylim=(0, None))
    ax.yaxis.set_major_formatter(as_percent)
    style_chart(ax)
    return lines


def _is_alone(values: np.ndarray) -> np.ndarray:
    """Which values lie between two gaps, where no line or band would show them."""
    is_gap = np.r_[True, np.isnan(values), True]
    return is_gap[:-2] & ~is_gap[1:-1] & is_gap[2:]


def draw_heat_map(
    ax: Axes, values: np.ndarray, rows: Iterable[Any], columns: Iterable[Any], **image_options: Any
) -> AxesImage:
    image = ax.imshow(
        values, **{"cmap": "Blues", "aspect": "auto", "interpolation": "none", **image_options}
    )
    image.set_cmap(image.get_cmap().with_extremes(bad=(GREY, 0.3)))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    rows, columns = [shorten(row) for row in rows], [shorten(column) for column in columns]
    size = "medium" if max(len(rows), len(columns)) <= 12 else "small"
    slant: dict[str, Any] = {}
    if len(columns) * max(map(len, columns)) > 50:
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    for axis, labels, options in (ax.xaxis, columns, slant), (ax.yaxis, rows, {}):
        step = -(-len(labels) // MAX_TICKS)
        axis.set_ticks(range(0, len(labels), step), labels[::step], size=size, **options, **LITERAL)
    return image


def heat_map_inches(n_cells: int) -> float:
    """The length that leaves room for a label at each cell."""
    return 1.8 + 0.16 * min(n_cells, MAX_TICKS)


def add_colour_bar(ax: Axes, image: AxesImage, label: str, **options: Any) -> None:
    height = ax.get_position().height * ax.figure.bbox.height / ax.figure.dpi
    colour_bar = ax.figure.colorbar(
        image, ax=ax, label=label, shrink=min(1, 3.5 / height), pad=0.03, **options
    )
    colour_bar.ax.spines[:].set_visible(False)


def shorten(text: Any, length: int = MAX_LABEL_LENGTH) -> str:
    text = str(text)
    return text if len(text) <= length else text[: length - 1].rstrip(", ") + "…"


def choose_topics(fitted: FittedTopics, topics: Any) -> list[int]:
    """The numbers of the topics to draw, from numbers, names or a mask; all of them for None."""
    numbers = fitted.topic_numbers(range(fitted.n_topics) if topics is None else topics)
    if not numbers:
        raise ValueError("topics is empty; give None for all of them.")
    return numbers
