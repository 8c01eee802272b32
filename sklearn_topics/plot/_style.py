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
GREY = "#8a94a3"
# Users' words are shown as they are: "$5 to $10" is not a formula.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
MAX_LABEL_LENGTH = 32
MAX_TICKS = 120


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


def draw_heat_map(
    ax: Axes, values: np.ndarray, rows: Iterable[Any], columns: Iterable[Any], **image_options: Any
) -> AxesImage:
    image = ax.imshow(
        values, **{"cmap": "Blues", "aspect": "auto", "interpolation": "none", **image_options}
    )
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
