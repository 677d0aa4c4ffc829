"""A report as a Word manuscript: the text, the tables, the legends and the figures, and then the supplement.

Numbers and citations are Word's own fields, so they follow when an author deletes or moves a figure.
"""

from itertools import count

from survpath.cohort.simulation_marks import SIMULATED
from survpath.errors import DataError
from survpath.report.document.headings import CHECKLIST, FOR_THE_AUTHORS, METHODS, REPRODUCTION
from survpath.report.document.parts import Document, Item, Paragraph, Part
from survpath.report.export import export, legend_text
from survpath.report.files.word_file import PROSE, UPRIGHT, WordFile, field, paragraph, run
from survpath.report.files.word_tables import WordTable
from survpath.resampling.runner import Progress

_TALLEST, _TALLEST_OVER_A_LEGEND = 232, 200  # mm


def to_word(document: Document, progress: Progress | None = None) -> bytes:
    """`progress` counts the figures, which take most of the time."""
    return _Manuscript(document, progress).written()


class _Manuscript:
    def __init__(self, document: Document, progress: Progress | None) -> None:
        self._document = document
        self._file = WordFile(document.title, PROSE, SIMULATED if document.is_simulated else "")
        self._progress = progress or (lambda _done, _total: None)
        self._figures = len(document.figures)
        self._drawn, self._bookmarks = count(1), count()

    def written(self) -> bytes:
        self._progress(0, self._figures)
        self._text()
        self._tables("Tables", list(self._document.items("Table", supplementary=False)))
        self._main_figures(list(self._document.items("Figure", supplementary=False)))
        self._supplementary_figures(list(self._document.items("Figure", supplementary=True)))
        self._tables("Supplementary tables", list(self._document.items("Table", supplementary=True)))
        self._tables(CHECKLIST, [self._document.checklist])
        self._reproduction()
        return self._file.to_bytes()

    def _text(self) -> None:
        document, file = self._document, self._file
        file.write("Title", [document.title])
        file.write("Subtitle", [document.stamp])
        self._for_the_authors([*document.cautions, *(f"Left out: {line}" for line in document.left_out)])
        file.write("Heading1", [METHODS])
        for heading, paragraphs in document.methods.items():
            file.write("Heading2", [heading])
            file.write("BodyText", paragraphs)
        file.write("Heading1", ["Results"])
        for part in document.results:
            self._result(part)

    def _result(self, part: Part) -> None:
        file = self._file
        file.write("Heading2", [part.title])
        file.add("".join(paragraph("BodyText", _running(each)) for each in part.paragraphs))
        own = [each for each in part.cautions if each not in self._document.cautions]
        self._for_the_authors([part.advice, *own, *part.notes])

    def _for_the_authors(self, lines: list[str]) -> None:
        if any(lines):
            self._file.write("CautionHeading", [FOR_THE_AUTHORS])
            self._file.write("Caution", list(filter(None, lines)))

    def _tables(self, heading: str, items: list[Item]) -> None:
        for item in items:
            table = WordTable(item.cells)
            if item is items[0]:
                self._file.new_page(table.page)
                self._file.write("Heading1", [heading])
            self._file.turn_to(table.page)
            self._caption(item)
            table.add_to(self._file, item.full_title, item.exhibit.notes)

    def _main_figures(self, items: list[Item]) -> None:
        self._file.new_page(PROSE)
        self._file.write("Heading1", ["Figure legends"])
        legends = [self._legend(item) for item in items]
        self._file.new_page(UPRIGHT)
        self._file.write("Heading1", ["Figures"])
        for item, legend in zip(items, legends, strict=True):
            self._file.add(paragraph("Caption", _running([item])))
            self._picture(item, legend)

    def _supplementary_figures(self, items: list[Item]) -> None:
        """A supplement is published as it is sent, so each legend stands with its figure."""
        if items:
            self._file.new_page(UPRIGHT)
            self._file.write("Heading1", ["Supplementary figures"])
        for item in items:
            legend = legend_text(item.exhibit, item.drawn_with)
            self._caption(item)
            self._picture(item, legend)
            self._file.write("Legend", [legend])

    def _reproduction(self) -> None:
        reproduction, file = self._document.reproduction, self._file
        file.new_page(UPRIGHT)
        file.write("Heading1", [REPRODUCTION])
        file.write("Legend", [*(f"{name}: {value}" for name, value in reproduction.facts), *reproduction.needs])
        file.write("Code", reproduction.code.splitlines())

    def _legend(self, item: Item) -> str:
        legend = legend_text(item.exhibit, item.drawn_with)
        self._caption(item)
        self._file.write("Legend", [legend])
        return legend

    def _caption(self, item: Item) -> None:
        """Its label is the bookmark that citations repeat."""
        bookmark, series = next(self._bookmarks), "".join(item.series.split())
        label = run(item.series) + field(f"SEQ {series} \\* ARABIC", str(item.number))
        start = f'<w:bookmarkStart w:id="{bookmark}" w:name="{item.anchor}"/>'
        title = run(f". {item.full_title}")
        self._file.add(paragraph("Caption", f'{start}{label}<w:bookmarkEnd w:id="{bookmark}"/>{title}'))

    def _picture(self, item: Item, legend: str) -> None:
        try:
            png = export(item.exhibit, "png", item.drawn_with)
        except DataError as error:  # a map of thousands of nodes must not cost the whole paper
            self._for_the_authors([str(error)])
        else:
            tallest = _TALLEST_OVER_A_LEGEND if item.is_supplementary else _TALLEST
            description = f"{item.full_title}. {legend}".strip()
            self._file.picture(png, description, tallest, keep_with_next=item.is_supplementary)
        self._progress(next(self._drawn), self._figures)


def _running(text: Paragraph) -> str:
    return "".join(run(each) if isinstance(each, str) else field(f"REF {each.anchor} \\h", each.label) for each in text)
