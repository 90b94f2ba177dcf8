"""One look for every figure: fit to print, and readable without colour vision."""

from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib import font_manager
from matplotlib.figure import Figure

# Okabe and Ito's palette. Lines differ in dashes and markers too.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
)
GREY, BLACK = "#777777", "#000000"
_COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, GREY, SKY, BLACK)
_DASHES = ("-", "--", "-.", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)), ":", (0, (8, 2)))
_MARKERS = "os^Dv"
_CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
)


def use_style() -> None:
    """Set the style for the figures that follow."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    sns.set_theme("paper", "ticks", list(_COLOURS))
    mpl.rcParams.update(
        {
            "font.family": ["DejaVu Sans", *(font for font in _CJK_FONTS if font in installed)],
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.grid": True,
            "grid.color": "#e8e8e8",
            "legend.frameon": False,
            "pdf.fonttype": 42,
        }
    )


def panels(rows: int = 1, columns: int = 1, height: float = 3.2, **sharing: Any) -> tuple[Any, Any]:
    """Return a figure as wide as a page's text, and its axes."""
    figure = Figure(figsize=(7.2, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **sharing)


def line(index: int, *, marker: bool = False) -> dict[str, Any]:
    """Return the look of the series with this index."""
    look = {"color": _COLOURS[index % len(_COLOURS)], "linestyle": _DASHES[index % len(_DASHES)]}
    return look | ({"marker": _MARKERS[index % len(_MARKERS)], "markersize": 3} if marker else {})


def legend_below(figure: Figure, columns: int = 3) -> None:
    """Put one legend under the panels, with each label once."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)


def literal(text: str, otherwise: str) -> str:
    """Return ``text`` as a label that is not read as maths; ``otherwise`` if no font has it."""
    paths = (font_manager.findfont(family) for family in mpl.rcParams["font.family"])
    drawable = set().union(*(font_manager.get_font(path).get_charmap() for path in paths))
    return text.replace("$", r"\$") if set(map(ord, text)) <= drawable else otherwise
