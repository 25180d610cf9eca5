"""The report's charts."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from wildact.report.content import Chart, Number
from wildact.report.drawing import PALETTE

type Curve = tuple[NDArray, NDArray]  # recall, precision

_INK, _MUTED, _RULE, _ACCENT = "#1c2430", "#5b6675", "#dde2e8", "#2563a8"
MOST_CURVES = len(PALETTE)
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a class may be called $5
    "svg.fonttype": "none",  # names stay text, in whichever of the reader's fonts has the letters
    "svg.hashsalt": "wildact",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 8.5,
    "text.color": _INK,
    "axes.labelcolor": _MUTED,
    "axes.edgecolor": _RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "grid.color": _RULE,
    "grid.linewidth": 0.6,
    "xtick.color": _INK,
    "ytick.color": _INK,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
}
_LONGEST_LABEL = 26
_MOST_NUMBERED, _MOST_NAMED = 14, 40  # classes in a confusion matrix
_DOTS_PER_INCH = 170


@contextmanager
def chart_style() -> Iterator[None]:
    """Draw every chart within this, so that the user's own matplotlib settings change nothing."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield


def chart(name: str, title: str, figure: Figure, note: str = "") -> Chart:
    bounds = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer()).padded(0.06)
    svg, png = io.BytesIO(), io.BytesIO()
    # Without a layout engine, savefig draws once instead of twice.
    figure.set_layout_engine(None)
    figure.savefig(svg, format="svg", bbox_inches=bounds, metadata={"Date": None, "Creator": None})
    figure.savefig(png, dpi=_DOTS_PER_INCH, bbox_inches=bounds, pil_kwargs={"compress_level": 3})
    return Chart(name, title, svg.getvalue(), png.getvalue(), note)


def score_bars(names: Sequence[str], measures: Mapping[str, Sequence[Number]]) -> Figure:
    """A panel for each measure, with a dot and an interval for each experiment."""
    figure = Figure((3.2 * len(measures), 0.3 + 0.28 * len(names)))
    panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    for axes, (measure, scores) in zip(panels, measures.items(), strict=True):
        rows = range(len(scores))
        ends = np.array([(score.low, score.high) for score in scores], float)
        axes.hlines(rows, *ends.T, color=_ACCENT, alpha=0.3, linewidth=5)
        axes.plot([score.value for score in scores], rows, "o", markersize=5, clip_on=False)
        axes.set(xlim=(0, 100), ylim=(len(names) - 0.5, -0.5), xlabel=f"{measure} (%)")
        axes.set_yticks(rows, map(_label, names))
        axes.grid(axis="x")
    return figure


def confusion_matrix(classes: Sequence[str], counts: NDArray) -> Figure:
    """Shaded by the share of each row, on a curve that keeps rare mistakes visible."""
    side = 3.4 if len(classes) <= _MOST_NUMBERED else 4.6
    axes = _axes(side, side)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    blues = LinearSegmentedColormap.from_list("blues", ["#f4f7fa", "#6ea2d8", "#17406f"])
    axes.imshow(shares, blues, PowerNorm(0.6, 0, 1), interpolation="none")
    axes.set(xlabel="predicted", ylabel="label", frame_on=False)
    named = [_label(name) for name in classes] if len(classes) <= _MOST_NAMED else []
    size = min(8.5, 0.8 * 72 * side / len(classes))
    axes.set_yticks(range(len(named)), named, size=size)
    axes.set_xticks(
        range(len(named)), named, size=size, rotation=45, ha="right", rotation_mode="anchor"
    )
    if len(classes) <= _MOST_NUMBERED:
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.45 else _INK
            text = str(counts[row, column])
            axes.text(column, row, text, ha="center", va="center", color=colour, in_layout=False)
    return axes.figure


def precision_recall_curves(named: Mapping[str, Curve], others: Sequence[Curve]) -> Figure:
    """At most MOST_CURVES named curves, over any number of grey ones."""
    axes = _axes(3.6, 3.4)
    for curve in others:
        axes.plot(*curve, drawstyle="steps-pre", color=_MUTED, alpha=0.18, linewidth=0.7)
    lines = [axes.plot(*curve, drawstyle="steps-pre", linewidth=1.5)[0] for curve in named.values()]
    axes.set(xlim=(0, 1.01), ylim=(0, 1.02), xlabel="recall", ylabel="precision")
    axes.grid()
    _legend(axes, lines, list(named))
    return axes.figure


def histogram(values: Mapping[str, Sequence[float]], measure: str, counting: str) -> Figure:
    """Positive values on a logarithmic axis, stacked by name."""
    axes = _axes(3.8, 2.4)
    everything = np.concatenate(list(values.values()))
    low, high = everything.min() / 1.25, everything.max() * 1.25
    axes.hist(list(values.values()), np.geomspace(low, high, 26), stacked=True, rwidth=0.9)
    axes.set(xscale="log", xlabel=measure, ylabel=counting)
    ticks = [float(f"{tick:.2g}") for tick in np.geomspace(low * 1.05, high / 1.05, 5)]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.grid(axis="y")
    _legend(axes, axes.containers, list(values))
    return axes.figure


def learning_curve(minutes: Sequence[float], scores: Sequence[float]) -> Figure:
    axes = _axes(3.6, 2.4)
    axes.plot(minutes, 100 * np.array(scores), "o-", markersize=5, clip_on=False)
    axes.set(xlim=(0, 1.05 * max(minutes)), ylim=(0, 100))
    axes.set(xlabel="annotated minutes trained on", ylabel="held-out frame F1 (%)")
    axes.grid()
    return axes.figure


def _axes(width: float, height: float) -> Any:
    """Axes of this size in inches. `chart` takes in their labels, which lie outside."""
    return Figure((width, height)).add_axes((0, 0, 1, 1))


def _legend(axes: Axes, handles: Sequence[Any], names: Sequence[str]) -> None:
    labels = [_label(name) for name in names]
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.2)


def _label(name: str) -> str:
    """Control characters would make the SVG unreadable."""
    text = "".join(letter if letter.isprintable() else " " for letter in name)
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"
