"""Titles as people type them."""

import io
import unicodedata
from xml.etree import ElementTree

import numpy as np
import pytest
from pypdf import PdfReader

import rasterizer as rz
from rasterizer.drawing.lettering import can_letter, lettered, spelled

GREEK = [chr(code) for code in [*range(0x391, 0x3AA), *range(0x3B1, 0x3CA)] if code != 0x3A2]
RUSSIAN = [*map(chr, [*range(0x410, 0x450), 0x401, 0x451])]
CYRILLIC = [*map(chr, [*range(0x400, 0x460), 0x490, 0x491])]


@pytest.mark.parametrize("letter", [*map(chr, range(33, 127)), *"ßµΩø", *GREEK, *CYRILLIC])
def test_each_sign_has_strokes_of_its_own(letter):
    strokes = lettered(letter, capitals=False)
    assert (strokes[:, 0] != strokes[:, 1]).any(axis=1).all()  # A vector format drops a dot.
    assert np.array_equal(strokes, lettered("?")) == (letter == "?")


def test_what_has_no_glyph_takes_its_likeness():
    assert spelled("1½\N{DOUBLE PRIME} \N{EN DASH} Œil “é”") == "1 1/2'' - OEil \"e\""


def test_a_title_that_is_spelled_longer_stays_in_its_cell():
    drawing = rz.sheet(rz.box(), page=rz.Page("A4", title="½ … ¾ ™"))
    (note,) = (n for n in drawing.notes if n.layer == "title" and "½" in n.meaning.text)
    across = note.spans.points[:, 0] - note.meaning.start[0]
    assert 0 < across.min() < across.max() < note.meaning.length


@pytest.mark.parametrize("alphabet", [GREEK, RUSSIAN])
def test_no_two_letters_of_an_alphabet_are_alike(alphabet):
    assert len({lettered(each, capitals=False).tobytes() for each in alphabet}) == len(alphabet)


def test_a_file_name_from_macos_keeps_its_letters():
    assert spelled(unicodedata.normalize("NFD", "Гайка Βίδα 나사")) == "Гайка Βιδα 나 사 "


@pytest.mark.parametrize("title", ["Кронштейн 7", "Βάση στήριξης", "支架 <𠮷> & 7"])
def test_a_title_in_any_script_reaches_svg_and_pdf(title, caplog):
    drawing = rz.sheet(rz.box(), page=rz.Page("A4", title=title))
    texts = [each.text for each in ElementTree.fromstring(drawing.svg()).iterfind(".//{*}text")]
    assert texts == [title] * ("支" in title)
    assert bool(caplog.messages) == ("支" in title) != can_letter(title)
    assert title in PdfReader(io.BytesIO(drawing.encode("pdf"))).pages[0].extract_text()
