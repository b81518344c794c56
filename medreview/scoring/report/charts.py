"""A figure as an SVG chart for a paper: black on white, with text that stays text."""

import re
import warnings
from base64 import b64encode
from io import StringIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Drawing

from medreview.scoring.figure import CellGrid, Figure, RunPlot, Scatter
from medreview.scoring.report.plots import accuracy_axis, label_places, plot_of, x_axis

# Okabe and Ito's, which colour-blind readers can tell apart.
_COLOURS = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#0072b2", "#d55e00", "#b8a800", "#999999")
_MARKERS = "o^sDv"
_LONGEST_NAME = 48
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "medreview",  # The same figures give the same file.
    "text.parse_math": False,  # A $ in a name is a dollar.
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e6ea",
}


def is_chart(figure: Figure) -> bool:
    return not isinstance(figure, CellGrid) or figure.style != "table"


def as_svg(figure: Figure) -> str:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The viewer's own fonts draw the text.
        drawing = Drawing(figsize=(5, 3.4), dpi=72)
        FigureCanvasSVG(drawing)
        axes = drawing.add_axes((0, 0, 1, 1))  # The page grows around it, to hold the labels.
        axes.set_title(
            _name(re.sub("^By ", "Accuracy by ", figure.title), 90),
            loc="left",
            fontweight="bold",
            fontsize=10,
        )
        if isinstance(figure, RunPlot):
            _draw_runs(axes, figure)
        elif isinstance(figure, Scatter):
            drawing.set_size_inches(3.6, 3.6)
            _draw_scatter(axes, figure)
        elif figure.style == "bars":
            drawing.set_size_inches(4, 0.1 + len(figure.rows) * (0.06 + 0.2 * len(figure.columns)))
            _draw_bars(axes, figure)
        else:
            drawing.set_size_inches(0.52 * len(figure.columns), 0.27 * len(figure.rows))
            _draw_heat(axes, figure)
        text, about = StringIO(), {"Date": None, "Description": _name(figure.note, 2000)}
        drawing.savefig(text, format="svg", bbox_inches="tight", metadata=about)
    return text.getvalue()


def chart_address(figure: Figure) -> str:
    """For a page that needs no other file."""
    return f"data:image/svg+xml;base64,{b64encode(as_svg(figure).encode()).decode()}"


def _name(text: str, longest: int = _LONGEST_NAME) -> str:
    """XML can hold no control character. Runs often differ only at the end of their names."""
    text = "".join(each if each.isprintable() else " " for each in text)
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"


def _unit(grid: CellGrid) -> tuple[int, str]:
    """What the values are multiplied by, and what they then are."""
    texts = [cell.text for row in grid.cells for cell in row if cell.value is not None]
    if all("points" in text for text in texts):
        return 100, "points"
    return (100, "%") if all("%" in text for text in texts) else (1, "")


def _draw_bars(axes: Axes, grid: CellGrid) -> None:
    (scale, unit), height = _unit(grid), 0.76 / len(grid.columns)
    keys = {}
    for at, name in enumerate(grid.columns):
        for row, cells in enumerate(grid.cells):
            cell, y = cells[at], row + (at + 0.5) * height - 0.38
            if cell.value is not None:
                keys[name] = axes.barh(y, scale * cell.value, height, color=_COLOURS[at % len(_COLOURS)])
            if cell.low is not None and cell.high is not None:
                axes.plot([scale * cell.low, scale * cell.high], [y, y], "k|-", lw=0.9, ms=4, clip_on=False)
            axes.text(1.02, y, _name(cell.text), transform=axes.get_yaxis_transform(), va="center", size=8)
    axes.set_yticks(range(len(grid.rows)), list(map(_name, grid.rows)))
    axes.set(xlim=(scale * grid.minimum * 1.05, scale * grid.maximum), ylim=(len(grid.rows) - 0.5, -0.5))
    measure = _name(grid.columns[0], 64) if len(grid.columns) == 1 else ""
    if unit.split()[-1:] == measure.lower().split()[:1]:  # The column says it already.
        unit = ""
    has_intervals = any(cell.low is not None for row in grid.cells for cell in row)
    intervals = "with 95% confidence intervals" if has_intervals else ""
    axes.set_xlabel(", ".join(filter(None, (measure, unit, intervals))))
    axes.axvline(0, color="black", lw=0.8)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    if len(grid.columns) > 1:
        _legend(axes, keys)


def _draw_heat(axes: Axes, grid: CellGrid) -> None:
    scale, unit = _unit(grid)
    values = np.array([[np.nan if cell.value is None else cell.value for cell in row] for row in grid.cells])
    colours, least = ("RdBu", -grid.maximum) if grid.minimum < 0 else ("Blues", 0.0)
    axes.pcolormesh(values, cmap=colours, vmin=least, vmax=grid.maximum, edgecolors="white", lw=1)
    for (row, column), value in np.ndenumerate(values):
        text = grid.cells[row][column].text.split(" (")[0]
        if unit and np.isfinite(value):
            text = f"{scale * value:.1f}"
        ink = "white" if abs(value) > 0.6 * grid.maximum else "black"
        axes.text(column + 0.5, row + 0.5, _name(text), ha="center", va="center", color=ink, size=8)
    names = list(map(_name, grid.columns))
    axes.set_xticks(np.arange(len(names)) + 0.5, names, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(np.arange(len(grid.rows)) + 0.5, [_row_name(grid, at) for at in range(len(grid.rows))])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if unit:
        axes.set_title(f"{axes.get_title('left')} ({unit})", loc="left", fontweight="bold", fontsize=10)


def _row_name(grid: CellGrid, row: int) -> str:
    """With its number of questions, where its cells share one. A map has no room for intervals."""
    sizes = {len(cell.samples) for cell in grid.cells[row] if "/" in cell.text}
    if len(sizes) == 1 and all("/" in cell.text for cell in grid.cells[row]):
        return f"{_name(grid.rows[row])} (n = {sizes.pop():,})"
    return _name(grid.rows[row])


def _draw_runs(axes: Axes, plot: RunPlot) -> None:
    low, high, ticks = x_axis(plot)
    axes.set(xscale="log" if plot.is_log else "linear", xlim=(low, high), ylim=accuracy_axis(plot))
    axes.set_xticks(ticks, list(map(plot.x_text, ticks)))
    axes.minorticks_off()
    axes.set(xlabel=plot.x_label, ylabel="Accuracy, %, with 95% confidence intervals")
    axes.grid()
    values = [(point.x, 100 * (point.accuracy.value or 0)) for point in plot.points]
    for point, (x, y) in zip(plot.points, values, strict=True):
        if point.accuracy.low is not None and point.accuracy.high is not None:
            axes.plot([x, x], [100 * point.accuracy.low, 100 * point.accuracy.high], c=_COLOURS[0], lw=1)
        axes.plot(x, y, "o", color=_COLOURS[4], ms=5, zorder=3, clip_on=False)
    labels = [axes.text(0, 0, _name(point.run), size=8, va="bottom") for point in plot.points]
    sizes = [(box.width, box.height) for box in (label.get_window_extent() for label in labels)]
    places = label_places(axes.transData.transform(values).tolist(), sizes, axes.bbox.bounds)
    for label, place in zip(labels, places, strict=True):
        if place is None:
            label.remove()
        else:
            x, y = axes.transData.inverted().transform(place)
            label.set_position((x, y))


def _draw_scatter(axes: Axes, scatter: Scatter) -> None:
    plot, keys = plot_of(scatter), {}
    axes.plot([0, 100], [0, 100], "--", color="#999999", lw=0.8)
    for at, (run, points) in enumerate(plot.points.items()):
        xs, ys = np.array(points).T
        colour, marker = _COLOURS[at % len(_COLOURS)], _MARKERS[at % len(_MARKERS)]
        keys[run] = axes.scatter(xs, 100 - ys, 14, colour, marker=marker, alpha=0.8, clip_on=False)
    places, texts = zip(*plot.ticks, strict=True)
    axes.set_xticks(places, texts)
    axes.set_yticks(places, texts)
    axes.set(xlim=(0, 100), ylim=(0, 100), xlabel=_name(scatter.x_label), ylabel=_name(scatter.y_label))
    if plot.beyond:
        axes.set_ylabel(f"{axes.get_ylabel()}\n({plot.beyond} beyond the axis are drawn at its edge)")
    axes.grid()
    _legend(axes, keys)


def _legend(axes: Axes, keys: dict[str, Any]) -> None:
    below = -40 / axes.bbox.height  # Clear of the axis's label.
    names = list(map(_name, keys))
    axes.legend(keys.values(), names, loc="upper left", bbox_to_anchor=(0, below), ncols=2, frameon=False)
