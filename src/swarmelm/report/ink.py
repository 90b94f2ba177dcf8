"""A figure without colour, or without transparency, that still shows what it showed."""

import copy
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgba_array
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch
from matplotlib.text import Text

from swarmelm.report.style import MARKERS

_LUMA = [0.299, 0.587, 0.114]  # ITU-R BT.601
_GREYS = LinearSegmentedColormap.from_list("greys", ["0.92", "0"])
_HATCHES = ("////", "....", "\\\\\\\\", "xxxx", "----", "oo", "||||", "++", "**")
_COLOURS = ("markerfacecolor", "markeredgecolor", "facecolor", "edgecolor", "color")


def _colours(figure: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Yield every artist with its visible colours, by property, as rows of RGBA."""
    artists = figure.findobj()
    for axis in figure.findobj(Axis):  # A tick that is out of use now may be in the file.
        artists += [part for tick in axis.majorTicks + axis.minorTicks for part in tick.findobj()]
    for text in figure.findobj(Text):
        artists += filter(None, [text.get_bbox_patch(), getattr(text, "arrow_patch", None)])
    for artist in artists:
        found: Any = {name: getattr(artist, f"get_{name}", list)() for name in _COLOURS}
        shown = {name: c for name, c in found.items() if to_rgba_array(c)[:, 3].any()}
        yield artist, {name: to_rgba_array(c, artist.get_alpha()) for name, c in shown.items()}


def _series(figure: Any) -> Iterator[tuple[Any, tuple[Any, ...], list[str]]]:
    """Yield what the panels and legends draw: the artist, its form, and its colours."""
    drawn = [a for axes in figure.axes for a in (*axes.lines, *axes.collections, *axes.patches)]
    for legend in figure.findobj(Legend):
        drawn += [key for key in legend.findobj() if key is not legend.legendPatch]
    form: Any
    colours: Any
    for a in drawn:
        named = not (a.get_label() or "_").startswith("_")
        if isinstance(a, Line2D) and {a.get_linestyle(), a.get_marker()} - {"None", "none", ""}:
            form = "mark", a.get_linestyle(), a.get_linewidth(), a.get_marker()
            colours = [a.get_color()]
        elif isinstance(a, PathCollection) and a.get_array() is None:
            form, colours = ("mark", str(a.get_paths()[:1]), None, "o"), a.get_facecolor()
        elif isinstance(a, Patch) or (isinstance(a, PolyCollection) and named):
            form, colours = ("fill", a.get_hatch(), None, None), a.get_facecolor()
        else:
            continue
        rgba = to_rgba_array(colours)
        if named or np.ptp(rgba[:, :3], axis=1).any():  # A grey without a name is a guide.
            yield a, form, [to_hex(colour) for colour in rgba]


def _mark_lookalikes(figure: Any) -> None:
    """Give a marker or a hatching of its own to each colour that shares its form with another."""
    series, sharing = list(_series(figure)), defaultdict[Any, dict[str, None]](dict)
    for _, form, colours in series:
        sharing[form] |= dict.fromkeys(colours)
    taken = {form[3] for form in sharing}
    spare = {"fill": cycle(_HATCHES), "mark": cycle(sorted(MARKERS, key=taken.__contains__))}
    new: dict[str, dict[str, str]] = {"fill": {}, "mark": {}}
    for (kind, *_), (_, *others) in sharing.items():
        new[kind] |= {colour: next(spare[kind]) for colour in others if colour not in new[kind]}
    for artist, (kind, *_), colours in series:
        marks = [new[kind].get(colour, "") for colour in colours]
        if not any(marks):
            continue
        if kind == "fill":
            artist.set(hatch=marks[0], edgecolor="black")
        elif isinstance(artist, Line2D):
            if artist.get_marker() == "None" and artist.get_markevery() is None:
                artist.set(markevery=0.1, markersize=4)
            artist.set_marker(marks[0])
        else:
            shapes = (MarkerStyle(mark or "o") for mark in marks)
            artist.set_paths([s.get_path().transformed(s.get_transform()) for s in shapes])


def make_grey(figure: Any) -> None:
    """Turn each colour into its grey, after marking the series that only colour told apart."""
    _mark_lookalikes(figure)
    for artist, colours in _colours(figure):
        if (values := getattr(artist, "get_array", lambda: None)()) is not None:
            # The lighter end stays the lighter, so that text written on the colours stays legible.
            low, high = artist.get_cmap()([0.0, 1.0])[:, :3] @ _LUMA
            artist.set_cmap(_GREYS if low > high else _GREYS.reversed())
            if values.ndim == 3:  # A picture in RGB.
                artist.set(array=values[..., :3].data @ _LUMA, cmap="gray", norm="linear")
        for name, rgba in colours.items():
            # A thin line stands out by its hue, and needs a darker grey to make up for it.
            thin = isinstance(artist, Line2D | LineCollection) and np.ptp(rgba[:, :3])
            rgba[:, :3] = (rgba[:, :3] @ _LUMA)[:, None] * (0.6 if thin else 1)
            artist.set(**{name: rgba.squeeze().tolist()})


def make_opaque(figure: Any) -> None:
    """Blend each colour with white. A band goes to the back, and its outline shows through."""
    for axes in figure.axes:
        for area in (*axes.patches, *axes.collections):
            face = to_rgba_array(area.get_facecolor())
            if isinstance(area, Patch | PolyCollection) and len(face) and 0 < face[0, 3] < 1:
                outline = axes.add_artist(copy.copy(area))
                outline.set(facecolor="none", edgecolor=face[0], alpha=0.45, linewidth=0.4)
                area.set_zorder(0.4)
    for artist, colours in _colours(figure):
        if any((rgba[:, 3] < 1).any() for rgba in colours.values()):
            artist.set_alpha(None)
            for name, rgba in colours.items():
                artist.set(**{name: (1 - rgba[:, 3:] * (1 - rgba[:, :3])).squeeze().tolist()})
