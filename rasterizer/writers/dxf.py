"""A drawing as DXF, in millimetres: with a layer for each kind of line, and real dimensions."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import ezdxf
import numpy as np
from ezdxf.enums import MTextEntityAlignment, TextEntityAlignment
from ezdxf.filemanagement import new
from ezdxf.lldxf.const import VALID_DXF_LINEWEIGHTS

from rasterizer.drawing.artwork import Artwork
from rasterizer.drawing.layers import plot
from rasterizer.drawing.notes import Diameter, Linear, Note, Pixel, Text
from rasterizer.drawing.plotting import Polylines
from rasterizer.drawing.regions import profile_of
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import F64x2
from rasterizer.scene.style import Pen
from rasterizer.writers.dxf_polylines import entities
from rasterizer.writers.measure import Measure, on_paper

# Which of these two a piece of outline is says nothing to a cutter, and would break up its loops.
_LAYERS = {"silhouette": "outline", "border": "outline", "label": "labels"}
_MILLIMETRES, _BY_BACKGROUND = 4, 7  # DXF's numbers for the unit, and for black or white.


def encode(artwork: Artwork, units_per_mm: float | None = None, threads: int = 1) -> bytes:
    # It is this option that keeps the hour and a random number out of the file.
    ezdxf.options.write_fixed_meta_data_for_testing = True  # type: ignore[attr-defined]
    writer = _Writer(on_paper(artwork, units_per_mm))
    for layer, width, lines in _by_layer(artwork):
        writer.polylines(layer, width, lines)
    for loops in profile_of(artwork, threads):
        writer.polylines("profile", artwork.style.width, loops)
    firsts: dict[Text | Linear | Diameter, Note] = {}  # A dimension's lines come before its text.
    for note in artwork.notes:
        if note.meaning is not None:
            firsts.setdefault(note.meaning, note)
    for meaning, note in firsts.items():
        writer.meaning(note.layer, meaning, note.spans)
    return writer.finished()


def _by_layer(artwork: Artwork) -> Iterator[tuple[str, float, Polylines]]:
    """Each layer gets a pen whose colour is its number, and so stays apart through `plot`."""
    seen, of_spans = artwork.seen, artwork.span_kinds()
    changes = np.append(True, of_spans[1:] != of_spans[:-1])[: len(of_spans)]  # Text sorts slowly.
    kinds, numbers = np.unique(of_spans[changes], return_inverse=True)
    of_kinds = [_LAYERS.get(kind, kind) for kind in kinds.tolist()]
    names = sorted(
        {*of_kinds, *(note.layer for note in artwork.notes)}, key=lambda n: (n == "outline", n)
    )
    numbers = np.array([names.index(name) for name in of_kinds], np.int64)[numbers][
        changes.cumsum() - 1
    ]
    keys = numbers * len(seen.pens) + np.arange(len(seen.pens)).repeat(np.diff(seen.starts))
    order = np.argsort(keys, kind="stable")
    runs, starts = np.unique(keys[order], return_index=True)
    pens = [
        Pen((n, 0, 0, 255), seen.pens[run].width)
        for n, run in zip(*divmod(runs, len(seen.pens) or 1), strict=True)
    ]
    notes = [
        note._replace(
            spans=note.spans._replace(
                pens=(Pen((names.index(note.layer), 0, 0, 255), note.spans.pens[0].width),)
            )
        )
        for note in artwork.notes
        if note.meaning is None
    ]
    sorted_spans = Spans(seen.points, seen.pairs[order], np.append(starts, len(keys)), tuple(pens))
    coded = replace(artwork, seen=sorted_spans, notes=tuple(notes), depths=None)
    for part, work in plot(coded).items():
        for pen, polylines in work:
            yield "hidden" if part == "hidden" else names[pen.color[0]], pen.width, polylines[0][1]


class _Writer:
    def __init__(self, page: Measure) -> None:
        self.page, self.document = page, new("R2010", units=_MILLIMETRES)
        self.space = self.document.modelspace()
        self._spelled: list[str] = []
        self.space.reset_limits((0, 0), page.size)
        self.space.reset_extents((0, 0, 0), (*page.size, 0))
        # ezdxf copies these to the header only if neither corner is the origin.
        self.document.header["$EXTMIN"] = 0, 0, 0
        self.document.header["$EXTMAX"] = *page.size, 0
        self.document.set_modelspace_vport(page.size[1], (page.size[0] / 2, page.size[1] / 2))

    def polylines(self, layer: str, width: float, lines: Polylines) -> None:
        self._on(layer, width)
        handles = self.document.entitydb.handles
        first, owner = int(str(handles), 16), self.space.layout_key
        handles.reset(f"{first + len(lines.visits):X}")
        self._spelled.append(entities(lines, self.page, layer, owner, first))

    def finished(self) -> bytes:
        # ezdxf would list these in the order of a set, which changes from run to run.
        for name in sorted(self.document.entitydb.dxf_types_in_use()):
            self.document.classes.add_class(name)
        self.document.write(text := io.StringIO())
        before, opening, after = text.getvalue().partition("\nSECTION\n  2\nENTITIES\n")
        return "".join([before, opening, *self._spelled, after]).encode()

    def meaning(self, layer: str, meaning: Text | Linear | Diameter, lines: Spans) -> None:
        text, pixel = meaning if isinstance(meaning, Text) else meaning.text, self.page.pixel[0]
        on, height = self._on(layer, text.height / 12), text.height * pixel
        (x, y), (run, rise) = text.start, (0, -text.length) if text.upward else (text.length, 0)
        if isinstance(meaning, Text):
            entity = self.space.add_text(_escaped(text.text), height=height, dxfattribs=on)
            ends = self._at((x, y)), self._at((x + run, y + rise))
            entity.set_placement(*ends, align=TextEntityAlignment.FIT)
            return
        style = {"dimtxt": height, "dimasz": height, "dimexo": height / 3, "dimexe": height / 2}
        style |= {"dimdec": len(text.text.partition(".")[2]), "dimlfac": meaning.per_pixel / pixel}
        style |= {"dimdsep": ord("."), "dimgap": height / 3, "dimtad": 1, "dimcen": 0}
        options: dict[str, Any] = {"dimstyle": "Standard", "override": style, "dxfattribs": on}
        if isinstance(meaning, Linear):
            a, b = self._at(meaning.a), self._at(meaning.b)
            through, angle = self._at(meaning.through), 90 * text.upward
            dimension = self.space.add_linear_dim(through, a, b, angle=angle, **options)
        else:
            style |= {"dimtoh": 1, "dimtad": 0, "dimtofl": 0, "dimtmove": 0}
            count = text.text.partition("\N{DIAMETER SIGN}")[0]
            dimension = self.space.add_diameter_dim(
                self._at(meaning.centre),
                radius=meaning.radius * pixel,
                location=self._at(meaning.elbow),
                text=f"{count}<>",
                **options,
            )
        dimension.render()
        self._redraw(dimension.dimension, text, lines)

    def _redraw(self, dimension: Any, text: Text, lines: Spans) -> None:
        """Give a dimension the look that it has on paper, where room was kept for it. A viewer
        shows this block; CAD makes a new one from the style when the dimension is edited."""
        block, on = dimension.get_geometry_block(), {"layer": dimension.dxf.layer}
        for entity in block.query("* !POINT"):
            block.delete_entity(entity)
        for start, end in lines.points[lines.pairs]:
            block.add_line(self._at(start), self._at(end), on)
        (x, y), along, up = text.start, text.length / 2, text.height / 2
        middle = self._at((x - up, y - along) if text.upward else (x + along, y - up))
        words = text.text.replace("\N{DIAMETER SIGN}", "%%c")
        pixel = self.page.pixel[0]  # Its box is wide enough that no font wraps it.
        size = {"char_height": text.height * pixel, "width": 2 * text.length * pixel}
        figure = block.add_mtext(words, on | size)
        figure.set_location(middle, 90 * text.upward, MTextEntityAlignment.MIDDLE_CENTER)
        dimension.dxf.text_midpoint = middle

    def _at(self, pixel: Pixel | F64x2) -> tuple[float, float]:
        return pixel[0] * self.page.pixel[0], self.page.size[1] - pixel[1] * self.page.pixel[1]

    def _on(self, layer: str, width: float) -> dict[str, Any]:
        """The attributes of an entity on a layer, which takes its first entity's width."""
        if layer not in self.document.layers:
            hundredths = width * self.page.pixel[1] * 100
            weight = min(VALID_DXF_LINEWEIGHTS, key=lambda each: abs(each - hundredths))
            self.document.layers.add(layer, color=_BY_BACKGROUND, lineweight=weight)
        return {"layer": layer}


def _escaped(text: str) -> str:
    """Text with nothing in it that CAD would take for a code: %%c, ^J, \\U+0041 or %<field>%."""
    text = re.sub("%(?=[%<])|(?<=%)%", "%%%", text).replace("^", "^ ")
    return re.sub(r"\\(?=[UMum]\+)", r"\\U+005C", text)
