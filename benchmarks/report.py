"""Saved rows as tables for the terminal and the manual, and as a plot of quality against time."""

import math
import platform
import re
from collections import defaultdict
from dataclasses import asdict
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path

import joblib

from sklearn_topics import _kernels

from .bench import read_json, update_json
from .rows import Row

COLUMNS = ("Work", "Setting", "Ours", "Peer", "Ratio (spread)", "Target", "Quality", "Verdict")
SMALLER_UNITS = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))


def save(results, title, row):
    """Add a row to the saved ones, in place of any earlier measurement of it."""
    entry = {"title": title, "machine": describe_machine(), "row": asdict(row)}
    update_json(results / "rows.json", {f"{title} | {row.work} | {row.setting}": entry})


def write(results):
    """Write tables.rst and quality_against_time.png from all saved rows, and return the tables."""
    entries = read_json(results / "rows.json").values()
    suites = defaultdict(list)
    for entry in entries:
        suites[entry["title"]].append(Row.from_json(entry["row"]))
    machines = "; and on ".join(dict.fromkeys(entry["machine"] for entry in entries))
    parts = [f"Measured on {machines}."] if entries else []
    text = "\n\n".join(parts + [_table(title, rows) for title, rows in suites.items()]) + "\n"
    (results / "tables.rst").write_text(text, "utf-8")
    if find_spec("matplotlib"):
        _plot([row for rows in suites.values() for row in rows], results)
    return text


def describe_machine():
    info = Path("/proc/cpuinfo")
    model = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return (
        f"{joblib.cpu_count()} cores of {model[1] if model else platform.machine()} "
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
        "" if row.target is None else f"{_round(row.target)}×",
        ", ".join(_qualities(row)),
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


def _qualities(row):
    """Our figure, then the peer's: those with goals, or else the main ones."""
    figures = [goal.figure for goal in row.goals] or [
        figure for figure in row.ours.quality if figure not in ("diversity", "zeros")
    ]
    for figure in dict.fromkeys(figures):
        if figure in row.ours.quality:
            values = [side.quality.get(figure, math.nan) for side in (row.ours, row.peer)]
            shown = [_round(v, 4 if v > 1 else 3) for v in values if not math.isnan(v)]
            yield f"{figure} {' vs '.join(shown)}"


def _table(title, rows):
    """A reStructuredText table, which reads well as plain text too, and its numbered notes."""
    numbers, lines = {}, [COLUMNS]
    for row in sorted(rows, key=lambda row: [other.work for other in rows].index(row.work)):
        marks = [str(numbers.setdefault(note, len(numbers) + 1)) for note in notes(row)]
        work, setting, *rest = cells(row)
        lines.append((work, f"{setting} [{', '.join(marks)}]" if marks else setting, *rest))
    columns = [column for column in zip(*lines, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    rule = "  ".join("=" * width for width in widths)
    header, *body = (
        "  ".join(map(str.ljust, line, widths)).rstrip() for line in zip(*columns, strict=True)
    )
    footer = [f"{number}. {note.rstrip('.')}." for note, number in numbers.items()]
    return "\n".join([f".. rubric:: {title}", "", rule, header, rule, *body, rule, "", *footer])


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
