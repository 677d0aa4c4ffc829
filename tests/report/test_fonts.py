import io

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.text import Text
from PIL import Image

import survpath as sp
from survpath.report.export import FigureOptions, export
from survpath.report.figures import fonts, lettering
from survpath.report.figures.quick_text import QuickText

LIVER = "肝"


def write_font(path):
    """Under a name that no list could have. Its one character is a full square, which no box is."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 800), (800, 800), (800, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder([".notdef", "liver"])
    builder.setupCharacterMap({ord(LIVER): "liver"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "liver": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "liver": (1000, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Ward Nine", "styleName": "Regular", "psName": "WardNine"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


def forget_fonts():
    for cached in (fonts._faces, fonts._family_with, lettering._width, font_manager.fontManager._findfont_cached):
        cached.cache_clear()


@pytest.fixture(params=["known to matplotlib", "installed since"])
def only_chinese_font(request, tmp_path, monkeypatch):
    path = str(tmp_path / "ward.ttf")
    write_font(path)
    kept = [entry for entry in font_manager.fontManager.ttflist if entry.name in (*fonts._LATIN, fonts.BOXES)]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", kept)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [path] * (request.param == "installed since"))
    if request.param == "known to matplotlib":
        font_manager.fontManager.addfont(path)
    forget_fonts()
    yield
    forget_fonts()


def test_a_label_is_drawn_in_whichever_font_has_its_glyphs(exhibits, only_chinese_font):
    exhibit, options = exhibits["arms/balance"](), FigureOptions(title=f"{LIVER} A")
    assert b"WardNine" in export(exhibit, "pdf", options) and b"WardNine" in export(exhibit, "eps", options)
    grey = np.asarray(Image.open(io.BytesIO(export(exhibit, "png", options))).convert("L"))
    assert (grey[22:42, 16:36] < 60).all()
    assert fonts.families_for(f"癌{LIVER}")[1:] == ("Ward Nine", fonts.BOXES)


def test_quick_text_is_where_matplotlib_would_put_it(exhibits, monkeypatch):
    def ink(**options):
        file = io.BytesIO()
        sp.plot(exhibits["eight/curves"], **options).savefig(file, format="png")
        return 255 - np.asarray(Image.open(file).convert("L").reduce(4), float)

    quick = ink()
    monkeypatch.setattr(QuickText, "draw", Text.draw)
    usual = ink()
    assert np.corrcoef(quick.ravel(), usual.ravel())[0, 1] > 0.98
    assert quick.sum() == pytest.approx(usual.sum(), rel=0.03)


def test_restyled_text_is_drawn_as_restyled(exhibits):
    figure = sp.plot(exhibits["arms/balance"])
    before = figure._repr_png_()
    figure.axes[0].texts[0].set_visible(False)
    assert figure._repr_png_() != before
