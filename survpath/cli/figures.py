"""The options that say how figures are drawn, shared by the commands."""

from pathlib import Path
from typing import Annotated

from typer import Option

from survpath.cli.number_options import number_option
from survpath.cli.options import supplied_by
from survpath.cli.output import ending, show
from survpath.report.charts.figure_colours import PALETTES
from survpath.report.exhibits.base import Exhibit
from survpath.report.export import FIGURE_FORMATS, FigureOptions, export, legend_text

ENDINGS = ", ".join(f".{kind}" for kind in FIGURE_FORMATS)


def page_options(
    width: Annotated[
        str | None,
        Option(help="The width of figures: single (89 mm), medium (120 mm), double (183 mm) or slide (16:9)."),
    ] = None,
    no_legend: Annotated[
        bool, Option("--no-legend", help="Give the caption and cautions as text, and not on the picture.")
    ] = False,
    dpi: Annotated[
        int | None, number_option(help="The resolution. Default: 300 for PNG and 600 for TIFF.", whole=True)
    ] = None,
) -> FigureOptions:
    return FigureOptions.checked(width=width, legend=not no_legend, dpi=dpi)


@supplied_by(page_options, "page")
def curve_options(
    page: FigureOptions,
    colours: Annotated[
        str | None, Option(help=f"The groups' colours: {', '.join(PALETTES)}, or your own, such as 'navy,#c44e00'.")
    ] = None,
    no_bands: Annotated[bool, Option("--no-bands", help="Leave the 95% bands off the curves.")] = False,
    at_risk: Annotated[str | None, Option(help="The table under the curves: compact or none.")] = None,
    annotate: Annotated[str | None, Option(help="Write on the plot: test, ratio or both.")] = None,
    medians: Annotated[bool, Option("--medians", help="Draw lines to the curves' medians.")] = False,
    axis_unit: Annotated[str | None, Option(help="The unit of the time axes: days, months or years.")] = None,
    x_max: Annotated[float | None, number_option(help="Where the time axes end, in their unit.")] = None,
) -> FigureOptions:
    marks = {"colours": colours, "bands": not no_bands, "at_risk": at_risk, "annotate": annotate, "medians": medians}
    return FigureOptions.checked(**dict(page) | marks | {"unit": axis_unit, "x_max": x_max})


def figure_file(exhibit: Exhibit, path: Path, option: str, options: FigureOptions) -> bytes:
    """A legend that is left off the picture is printed."""
    content = export(exhibit, ending(path, option, FIGURE_FORMATS), options)
    if not options.legend:
        show(f"Legend of {path}: {legend_text(exhibit, options)}", err=True)
    return content
