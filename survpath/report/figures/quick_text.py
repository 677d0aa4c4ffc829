"""Text that is quick to draw in pixels: a line is one path, of outlines that are read once.

matplotlib lays each line out twice and then draws it glyph by glyph, which would be most of the time that a PNG takes.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

_SHARE_BEFORE = {"left": 0.0, "center": 0.5, "right": 1.0}  # of a line's width, before the point that places it
_OUTLINES: dict[str, Any] = {}  # by font and glyph


class QuickText(Text):
    """`width` is that of its words in type of size 1. Once restyled, it is drawn as any other text."""

    def __init__(self, x: float, y: float, words: str, width: float, **look: Any) -> None:
        super().__init__(x, y, words, clip_on=False, **look)
        self._measured_width, self._measured_as = width, self._lettering()

    def draw(self, renderer: RendererBase) -> None:
        if not isinstance(renderer, RendererAgg) or self._lettering() != self._measured_as:
            super().draw(renderer)
            return
        unit = text_to_path.FONT_SCALE
        placing = (
            Affine2D()
            .translate(-_SHARE_BEFORE[self.get_horizontalalignment()] * self._measured_width * unit, 0)
            .scale(float(renderer.points_to_pixels(float(self.get_fontsize()))) / unit)
            .rotate_deg(self.get_rotation())
            .translate(*self.get_transform().transform(self.get_position()))
        )
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        pen.set_snap(False)
        outline = _outline(self.get_text(), tuple(self.get_fontfamily()), self.get_fontweight())
        renderer.draw_path(pen, outline, placing, to_rgba(self.get_color(), self.get_alpha()))

    def _lettering(self) -> tuple[Any, ...]:
        """All that `draw` takes for granted."""
        font = self.get_fontfamily(), self.get_fontweight(), self.get_fontstyle()
        placing = self.get_verticalalignment(), self.get_rotation(), self.get_visible(), self.get_clip_on()
        return self.get_text(), font, placing, self.get_bbox_patch(), bool(self.get_path_effects())


@lru_cache(maxsize=1024)
def _outline(words: str, families: tuple[str, ...], weight: Any) -> Path:
    wanted = [FontProperties(family=[family], style="normal", weight=weight) for family in families]
    font = font_manager.get_font([font_manager.findfont(each) for each in wanted])
    font.set_size(text_to_path.FONT_SCALE, text_to_path.DPI)
    placed, _, _ = text_to_path.get_glyphs_with_font(font, words, _OUTLINES)
    corners = [_OUTLINES[glyph][0].reshape(-1, 2) + np.array([x, y]) for glyph, x, y, _ in placed]
    codes = [_OUTLINES[glyph][1] for glyph, *_ in placed]
    return Path(np.concatenate([np.empty((0, 2)), *corners]), np.concatenate([[], *codes]).astype(Path.code_type))
