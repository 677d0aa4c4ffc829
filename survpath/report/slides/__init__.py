"""PowerPoint files. Importing this package imports python-pptx and matplotlib, so do it where it is used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from survpath.report.charts.kinds import ForestChart, MapChart
from survpath.report.exhibits.base import Exhibit
from survpath.report.figures import draw_within, is_readable_within, legend_of, maps, rows
from survpath.report.figures.lettering import NOTE, Line, Style
from survpath.report.figures.print_figure import file_bytes, print_style
from survpath.report.files.figure_options import FigureOptions, chosen
from survpath.report.slides import forest_parts, map_parts, map_shapes
from survpath.report.slides.deck import CONTENT, TITLE, TITLE_SIZE, Area, Deck, Slide

_FOOT, _MARK = Style(10, NOTE.colour), Style(12, "#8c1515", bold=True)
_REMARK = Style(16, NOTE.colour)
_TALLEST_FOOT = 115.0
_BESIDE = 270.0  # the width of a step's words beside a figure
_SLACK = 0.96  # another machine may wrap a little sooner
_PICTURE_DPI = 192
_CONTINUED = "The legend and cautions follow on a slide of their own."


@dataclass(frozen=True)
class Step:
    """A slide of a tour. `marked` are the ids of the nodes that it is about, and `cautions` add to its exhibit's.

    `instead` says why it has no exhibit.
    """

    title: str
    words: str = ""
    exhibit: Exhibit | None = None
    marked: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    instead: str = ""


def exhibit_slides(exhibit: Exhibit, options: FigureOptions) -> bytes:
    """A map in shapes, on as many slides as it needs. Any other figure as a picture, with its legend as text."""
    title = chosen(options.title, exhibit.title)
    deck, chart = Deck(title), exhibit.content
    with print_style():
        foot = _Foot(_legend(exhibit, options) if options.legend else exhibit.marks, exhibit.marks)
        if isinstance(chart, MapChart):
            _add_map(deck, title, map_parts.parts_of(chart, foot.above), foot)
        else:
            _add_pictures(deck, title, exhibit, options.model_copy(update={"title": ""}), foot, foot.above)
        foot.overflow(deck, title)
    return deck.to_bytes()


def tour_slides(title: str, steps: Sequence[Step]) -> bytes:
    """A slide a step, unless its map, its forest plot or its cautions need more."""
    deck = Deck(title)
    with print_style():
        for step in steps:
            _add_step(deck, step)
    return deck.to_bytes()


class _Foot:
    """Notes at the foot of a slide. Too many get slides of their own, but the mark on simulated data always stays."""

    def __init__(self, notes: Sequence[str], marks: Sequence[str]) -> None:
        self.marks = [Line(mark, _MARK) for mark in marks]
        self.notes = [note for note in dict.fromkeys(notes) if note not in marks]
        self.lines = [Line(" ".join(self.notes), _FOOT)]
        self.overflows = _height(self.lines, CONTENT.width) > _TALLEST_FOOT
        if self.overflows:
            self.lines = [Line(_CONTINUED, _FOOT)]
        height = _height([*self.lines, *self.marks], CONTENT.width)
        self.area = CONTENT.without(top=CONTENT.height - height)
        self.above = CONTENT.without(bottom=height + 4)

    def overflow(self, deck: Deck, title: str) -> None:
        if not self.overflows:
            return
        pages: list[list[Line]] = [[]]
        for line in (Line(note, Style(14)) for note in self.notes):
            if pages[-1] and _height([*pages[-1], line, *self.marks], CONTENT.width) > CONTENT.height:
                pages.append([])
            pages[-1].append(line)
        for lines in pages:
            deck.slide(_title(f"{title}: legend and cautions")).text(CONTENT, [*lines, *self.marks], at_top=True)


def _add_step(deck: Deck, step: Step) -> None:
    exhibit, options = step.exhibit, FigureOptions()
    marks = (exhibit.marks if exhibit else []) or Exhibit("", None, cautions=step.cautions).marks
    notes = [*(_legend(exhibit, options) if exhibit else []), *step.cautions]
    foot = _Foot([note for note in notes if note not in step.words], marks)
    if exhibit and isinstance(exhibit.content, MapChart):
        _add_map_step(deck, step, exhibit.content, foot)
    elif exhibit:
        beside, area = foot.above._replace(width=_BESIDE - 20), foot.above.without(left=_BESIDE if step.words else 0)
        if step.title.endswith(exhibit.title):
            options = FigureOptions(title="")
        for slide in _add_pictures(deck, step.title, exhibit, options, foot, area):
            if step.words:
                slide.text(beside, [_largest(step.words, beside, (18, 16, 14, 12, 10))], at_top=True)
    else:
        slide = _new_slide(deck, step.title, foot)
        slide.text(foot.above, [_largest(step.words, foot.above, (22, 16)), Line(step.instead, _REMARK)], at_top=True)
    foot.overflow(deck, step.title)


def _add_map_step(deck: Deck, step: Step, chart: MapChart, foot: _Foot) -> None:
    """The whole map if it fits at all, and else the parts that hold the step's nodes."""
    phrases, marked = chart.model.phrases, [node for node in chart.nodes if node.id in step.marked]
    paths = " ".join(f"Outlined, {node.name}: {phrases.sentence(node)}" for node in marked)
    words = [_largest(step.words, CONTENT._replace(height=58), (16, 14, 12)), Line(paths, Style(12))]
    area = foot.above.without(top=_height(words, CONTENT.width) + 4)
    whole = map_parts.whole(chart, area)
    parts = [whole] if whole else map_parts.parts_of(chart, area)
    if marked and not whole:
        holding = {next(i for i, part in enumerate(parts) if node in part.layout.corners) for node in marked}
        parts = [parts[index] for index in sorted(holding)]
        for part in parts:
            part.onward.clear()
    for slide in _add_map(deck, step.title, parts, foot, area, step.marked):
        if step.words or paths:
            slide.text(CONTENT._replace(height=area.top - CONTENT.top), words, at_top=True)


def _add_map(
    deck: Deck,
    title: str,
    parts: list[map_parts.Part],
    foot: _Foot,
    area: Area | None = None,
    marked: Sequence[str] = (),
) -> list[Slide]:
    first = len(deck) + 1
    slides = _new_slides(deck, title, foot, len(parts))
    for slide, part in zip(slides, parts, strict=True):
        map_shapes.draw(slide, part, area or foot.above, first, marked)
    return slides


def _add_pictures(
    deck: Deck, title: str, exhibit: Exhibit, options: FigureOptions, foot: _Foot, area: Area
) -> list[Slide]:
    """One slide, or several for a long forest plot."""
    bare, parts = options.model_copy(update={"legend": False}), [exhibit]
    if isinstance(chart := exhibit.content, ForestChart):
        # New names go by a group's rank in the whole plot.
        named = zip(chart.lines, rows.forest_labels(chart, options), strict=True)
        chart = replace(chart, lines=tuple(replace(line, label=label) for line, label in named))
        bare = bare.model_copy(update={"names": ()})

        def fits(part: ForestChart) -> bool:
            return is_readable_within(replace(exhibit, content=part), bare, (area.width, area.height))

        parts = [replace(exhibit, content=part) for part in forest_parts.parts_of(chart, fits)]
    slides = _new_slides(deck, title, foot, len(parts))
    for slide, part in zip(slides, parts, strict=True):
        _add_picture(slide, part, bare, area)
    return slides


def _add_picture(slide: Slide, exhibit: Exhibit, options: FigureOptions, area: Area) -> None:
    """The mark on simulated data is in the picture too, since that may be copied without the slide's text."""
    figure = draw_within(exhibit, options, (area.width, area.height))
    png = file_bytes(figure, "png", "", options.dpi or _PICTURE_DPI)
    width, height = 72 * figure.get_size_inches()
    slide.picture(Area(area.left + (area.width - width) / 2, area.top, width, height), png, f"Chart: {exhibit.title}")


def _new_slides(deck: Deck, title: str, foot: _Foot, count: int) -> list[Slide]:
    titles = [f"{title} ({number} of {count})".lstrip() for number in range(1, count + 1)] if count > 1 else [title]
    return [_new_slide(deck, each, foot) for each in titles]


def _new_slide(deck: Deck, title: str, foot: _Foot) -> Slide:
    slide = deck.slide(_title(title))
    lines = [*foot.lines, *foot.marks]
    if any(line.words for line in lines):
        slide.text(foot.area, lines).name = "Legend"
    return slide


def _legend(exhibit: Exhibit, options: FigureOptions) -> list[str]:
    if isinstance(exhibit.content, MapChart):
        # Even a map by survival has its rules on slides where heights mean nothing.
        return [maps.key_in_words(replace(exhibit.content, by_survival=False)), *exhibit.notes]
    return legend_of(exhibit, options)


def _title(words: str) -> Line:
    return _largest(words, TITLE, (TITLE_SIZE, 22, 17, 11), bold=True)


def _largest(words: str, area: Area, sizes: Sequence[int], *, bold: bool = False) -> Line:
    """In the largest of the sizes at which they fit, or else the smallest."""
    lines = [Line(words, Style(size, bold=bold)) for size in sizes]
    return next((line for line in lines if _height([line], area.width) <= area.height), lines[-1])


def _height(paragraphs: Sequence[Line], width: float) -> float:
    return sum(len(style.wrap(words, _SLACK * width)) * style.leading for words, style in paragraphs)
