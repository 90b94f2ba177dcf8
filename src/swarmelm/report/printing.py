"""A figure as the file that a publisher asks for. Every change is made to a copy."""

import copy
import copyreg
import io
import re
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.category import UnitData
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator

from swarmelm.report.ink import make_grey, make_opaque
from swarmelm.report.look import Look
from swarmelm.report.style import columns_that_fit, legend_below, wrap

__all__ = ["figure_bytes"]

# Whole fonts, text as text, the exact size, and nothing that differs from run to run.
_SETTINGS: Any = {
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "swarmelm",
    "savefig.bbox": None,
}
_OPTIONS: dict[str, Any] = {
    "pdf": {"metadata": dict.fromkeys(["Creator", "Producer", "CreationDate"])},
    "svg": {"metadata": dict.fromkeys(["Creator", "Date"])},
    "eps": {"metadata": {"Creator": "swarmelm"}},
    "tiff": {"pil_kwargs": {"compression": "tiff_lzw"}},
    "png": {"metadata": {"Software": None}},
}

# An axis of categories holds an itertools.count, which Python 3.14 cannot copy.
copyreg.pickle(UnitData, lambda units: (UnitData, (list(vars(units)["_mapping"]),)))


def figure_bytes(figure: Figure, format: str, look: Look = Look()) -> bytes:  # noqa: B008
    """Return a figure's file. Its fonts and style are those of ``use_style`` when it was drawn."""
    (format,) = Look(formats=[format]).formats
    figure = copy.deepcopy(figure)
    plt.close(figure)  # The copy of a pyplot figure would be shown as one more.
    with plt.rc_context(_SETTINGS), io.BytesIO() as buffer:
        if look.width:
            width, height = figure.get_size_inches()
            # The height changes less than the width, since the text does not shrink with it.
            figure.set_size_inches(look.width, height * (look.width / width) ** 0.5)
            if not figure.get_constrained_layout():  # A colour bar made without it cannot get it.
                bars = any(axes.get_label() == "<colorbar>" for axes in figure.axes)
                figure.set_layout_engine("tight" if bars else "constrained")
        if look.width or look.font_size:
            _stack(figure)
        _fit_text(figure)
        if look.grey:
            make_grey(figure)
        if format == "eps":
            make_opaque(figure)
        figure.savefig(buffer, format=format, dpi=look.dpi, **copy.deepcopy(_OPTIONS[format]))
        content = buffer.getvalue()
    if format == "eps" and re.search(rb"/sfnts\s*\[\s*<4f54544f", content):  # "OTTO"
        raise ValueError("EPS can embed only TrueType fonts: choose a .ttf font, or another format")
    return re.sub(rb"%%CreationDate: .*\n", b"", content, count=1) if format == "eps" else content


def _stack(figure: Any) -> None:
    """Move the columns of a plain grid that do not fit under those that do."""
    cells = [(axes, spec) for axes in figure.axes if (spec := axes.get_subplotspec())]
    grids = {spec.get_gridspec() for _, spec in cells}
    if len(grids) != 1 or any(spec.num1 != spec.num2 for _, spec in cells):
        return
    (grid,), room = grids, columns_that_fit(figure.get_figwidth())
    if grid.ncols <= room:
        return
    tiers = -(-grid.ncols // room)
    across, ratios = -(-grid.ncols // tiers), np.tile(grid.get_height_ratios(), tiers)
    stacked = figure.add_gridspec(len(ratios), across, height_ratios=ratios)
    leftmost: dict[int, Any] = {}
    for axes, spec in cells:
        row, (tier, column) = spec.rowspan[0], divmod(spec.colspan[0], across)
        axes.set_subplotspec(stacked[tier * grid.nrows + row, column])
        first = leftmost.setdefault(row, axes)
        if column == 0 and axes.yaxis.get_label_position() == "left":
            axes.tick_params(labelleft=True)
            axes.set_ylabel(axes.get_ylabel() or first.get_ylabel())
    # The tiers share one legend, and a page of 9 inches if that leaves each row 11 ems.
    height, least = figure.get_figheight(), 11 * plt.rcParams["font.size"] / 72
    figure.set_figheight(min(height * (0.3 + 0.7 * tiers), max(height, 9, least * len(ratios))))


def _fit_text(figure: Any) -> None:
    """Refit the legend, thin out crowded ticks, and wrap each title and label to its panel."""
    if any(legend.get_window_extent().width > figure.bbox.width for legend in figure.legends):
        legend_below(figure, 5)
    for text in figure.texts:
        wrap(text, 0.96 * figure.bbox.width)
    # Wrapped text leaves the panels less room, so a second pass follows.
    for _ in range(2):
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        for axes in figure.axes:
            wrap(axes.title, axes.bbox.width)
            wrap(axes.xaxis.label, axes.bbox.width)
            wrap(axes.yaxis.label, axes.bbox.height)
            widest = max((t.get_window_extent().width for t in axes.get_xticklabels()), default=0)
            bins, ticks = axes.bbox.width // (1.2 * widest + 1), axes.xaxis.get_major_locator()
            if isinstance(ticks, AutoLocator) and bins < min(9, axes.xaxis.get_tick_space()):
                ticks.set_params(nbins=max(2, bins))
