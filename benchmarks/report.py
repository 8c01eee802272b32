"""Saved rows as tables for the terminal and the manual, and as a plot of quality against time."""

import math
import platform
import re
import tomllib
from collections import defaultdict
from dataclasses import asdict
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path

import joblib

from sklearn_topics import _kernels

from .bench import read_json, update_json
from .rows import Row

# The figures of quality that have a column each.
FIGURES = {
    "perplexity": "Perplexity",
    "NPMI": "NPMI",
    "AMI": "Labels (AMI)",
    "seed agreement": "Seeds",
}
COLUMNS = ("Work", "Setting", "Ours", "Peer", "Ratio (spread)", *FIGURES.values(), "Quality")
# For those who run the benchmarks. The manual leaves them out.
TARGET_COLUMNS = ("Target", "Verdict")
SMALLER_UNITS = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))


def save(results, suite, title, row):
    """Add a row to the saved ones, in place of any earlier measurement of it."""
    entry = {"suite": suite, "title": title, "machine": describe_machine(), "row": asdict(row)}
    update_json(results / "rows.json", {f"{title} | {row.work} | {row.setting}": entry})


def write(results):
    """Write each suite's table and the plot from all saved rows, and return the tables."""
    entries = read_json(results / "rows.json").values()
    suites = defaultdict(list)
    for entry in entries:
        suites[entry["suite"]].append(entry)
    for name, own in suites.items():
        (results / f"{name}.rst").write_text(_table(own, COLUMNS), "utf-8")
    if find_spec("matplotlib"):
        _plot([Row.from_json(entry["row"]) for entry in entries], results)
    return "\n".join(_table(own, COLUMNS + TARGET_COLUMNS) for own in suites.values())


def describe_machine():
    info = Path("/proc/cpuinfo")
    model = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    return (
        f"version {project['project']['version']} on {joblib.cpu_count()} cores of "
        f"{model[1] if model else platform.machine()} "
        f"({_kernels.instruction_set}), {platform.system()}, Python {platform.python_version()}"
    )


def cells(row):
    ratio = ""
    if row.ours.values and row.peer.values:
        low, high = map(_round, row.spread)
        ratio = f"{_round(row.ratio)}×" + (f" ({low}–{high})" if low != high else "")
    return (
        row.work,
        row.setting,
        _cost(row.ours),
        ": ".join(filter(None, (row.peer.label, _cost(row.peer)))),
        ratio,
        *(_compared(row, figure) for figure in FIGURES),
        ", ".join(_other_figures(row)),
        "" if row.target is None else f"{_round(row.target)}×",
        row.verdict,
    )


def notes(row):
    remarks = [row.note, *row.ours.notes, *row.peer.notes]
    for side, whose in ((row.ours, "Ours"), (row.peer, "The peer")):
        if len(side.values) == 1 and side.unit == "s":
            remarks.append(f"{whose} was timed once")
    return list(dict.fromkeys(filter(None, remarks)))


def _round(value, digits=3):
    return f"{float(f'{value:.{digits}g}'):,g}"


def _cost(measurement):
    if not measurement.values:
        return ""
    value, scale, unit = measurement.typical, 1, measurement.unit
    if unit == "s":
        scale, unit = next((pair for pair in SMALLER_UNITS if value >= pair[0]), SMALLER_UNITS[-1])
    return f"{_round(value / scale)} {unit}"


def _compared(row, figure):
    """Our figure, then the peer's."""
    if figure not in row.ours.quality:
        return ""
    values = [side.quality.get(figure, math.nan) for side in (row.ours, row.peer)]
    return " vs ".join(_round(v, 4 if v > 1 else 3) for v in values if not math.isnan(v))


def _other_figures(row):
    """Those without a column. The judge's diversity and zeros show only if they have a goal."""
    minor = {"diversity", "zeros"} - {goal.figure for goal in row.goals}
    for figure in row.ours.quality:
        if figure not in FIGURES and figure not in minor:
            yield f"{figure} {_compared(row, figure)}"


def _table(entries, columns):
    """A reStructuredText table, which reads well as plain text too, and its numbered notes."""
    title, rows = entries[-1]["title"], [Row.from_json(entry["row"]) for entry in entries]
    machines = "; and with ".join(dict.fromkeys(entry["machine"] for entry in entries))
    numbers, lines = {}, [columns]
    for row in sorted(rows, key=lambda row: [other.work for other in rows].index(row.work)):
        marks = [str(numbers.setdefault(note, len(numbers) + 1)) for note in notes(row)]
        work, setting, *rest = cells(row)[: len(columns)]
        lines.append((work, f"{setting} [{', '.join(marks)}]" if marks else setting, *rest))
    columns = [column for column in zip(*lines, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    rule = "  ".join("=" * width for width in widths)
    header, *body = (
        "  ".join(map(str.ljust, line, widths)).rstrip() for line in zip(*columns, strict=True)
    )
    footer = [f"{number}. {note.rstrip('.')}." for note, number in numbers.items()]
    opening = [f".. rubric:: {title}", "", f"Measured with {machines}.", ""]
    return "\n".join([*opening, rule, header, rule, *body, rule, "", *footer]).rstrip() + "\n"


def _plot(rows, results):
    """A panel per setting, with a point for each fit that the judge saw."""
    from matplotlib.figure import Figure

    panels = defaultdict(dict)
    for row in rows:
        for side in (row.ours, row.peer):
            if side.values and side.unit == "s" and {"perplexity", "NPMI"} <= side.quality.keys():
                panels[row.setting][side.label] = side
    peers = {row.peer.label for row in rows}
    panels = {setting: fits for setting, fits in panels.items() if peers & fits.keys()}
    if not panels:
        return
    labels = sorted({label for fits in panels.values() for label in fits})
    # Nine shapes against ten colours give every label its own pair.
    markers = dict(zip(labels, cycle("os^DvP*X<")))
    figure = Figure(figsize=(8, 1 + 2 * len(panels)), layout="constrained")
    grid = figure.subplots(len(panels), 2, squeeze=False)
    handles = {}
    for axes, (setting, fits) in zip(grid, sorted(panels.items()), strict=True):
        for ax, name in zip(axes, ("perplexity", "NPMI"), strict=True):
            for label, fit in fits.items():
                style = {"marker": markers[label], "color": f"C{labels.index(label)}", "s": 50}
                handles[label] = ax.scatter(fit.typical, fit.quality[name], **style)
            ax.set(xscale="log", xlabel="seconds", ylabel=name, title=setting, ymargin=0.15)
        axes[0].invert_yaxis()
    figure.suptitle("Up and to the left is better")
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(results / "quality_against_time.png", dpi=110)
