"""A report as one HTML file that needs nothing else."""

import re
from pathlib import Path

from survpath.report.document.headings import CLOSING
from survpath.report.document.parts import Document
from survpath.report.export import export, legend_text
from survpath.report.files.templates import rendered
from survpath.resampling.runner import Progress

_TEMPLATE = Path(__file__).with_name("templates") / "report.html"
_LONG_TABLE = 23  # rows, with the header; a longer one may run over a page


def to_html(document: Document, progress: Progress | None = None) -> str:
    """`progress` counts the figures, which take most of the time."""
    pictures = {}
    for done, item in enumerate(document.figures):
        if progress:
            progress(done, len(document.figures))
        pictures[item] = _inline(export(item.exhibit, "svg", item.drawn_with).decode())
    return rendered(
        _TEMPLATE,
        document=document,
        closing=CLOSING,
        pictures=pictures,
        legend_text=legend_text,
        long_table=_LONG_TABLE,
    )


def _inline(svg: str) -> str:
    """Without the XML heading, or the ids that every figure would repeat."""
    return re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
