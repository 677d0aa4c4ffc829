"""What may be changed in an exported figure. None of it changes a statistic."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from survpath import formatting
from survpath.errors import DataError, first_problem
from survpath.report.charts.axis import Axis, Unit
from survpath.report.charts.figure_colours import read_colours

Width = Literal["single", "medium", "double", "slide"]
POINTS_PER_MM = 72 / 25.4
WIDTHS_MM: dict[Width, float] = {"single": 89, "medium": 120, "double": 183}
_USUAL_DPI = {"png": 300, "tiff": 600}  # journals ask 600 of line drawings with shading
_SLIDE_DPI = 144  # 1,920 by 1,080 pixels
_Words = Annotated[str, Field(max_length=300)]
_IN_WORDS = {
    "x_label": "horizontal axis label",
    "y_label": "vertical axis label",
    "unit": "time unit",
    "x_max": "end of the time axis",
    "y_min": "lowest value",
    "y_max": "highest value",
    "names": "name of a group",
    "at_risk": "table of patients at risk",
    "annotate": "test or ratio",
    "dpi": "resolution",
}


class FigureOptions(BaseModel):
    """None keeps a chart's own choice, and "" leaves a title or label out. A chart ignores what it has no use for.

    Attributes
    ----------
    width
        A journal's column: "single" (89 mm), "medium" (120 mm) or "double" (183 mm). Or "slide": 16:9, in large type.
    x_max, y_min, y_max
        As drawn: in the time axis's unit, and in percent for shares.
    names
        New names for the groups drawn, in their order; an empty or missing one keeps the old.
    legend
        False leaves the caption and cautions off the picture, all but the mark on simulated data.
    colours
        "standard", "bold", "muted" or "greyscale", or a colour for each group, such as ["#0072b2", "darkred"].
    at_risk
        The table under curves: "compact" has one row a group, and "none" leaves it out.
    annotate
        Write the result's "test", its "ratio" or "both" on the plot.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    width: Width | None = None
    title: _Words | None = None
    x_label: _Words | None = None
    y_label: _Words | None = None
    unit: Unit | None = None
    x_max: float | None = Field(default=None, ge=0.01, le=100_000)
    y_min: float | None = Field(default=None, ge=0, le=1_000_000_000)
    y_max: float | None = Field(default=None, gt=0, le=1_000_000_000)
    names: tuple[_Words, ...] = ()
    legend: bool = True
    colours: str | tuple[str, ...] | None = None
    bands: bool = True
    at_risk: Literal["compact", "none"] | None = None
    annotate: Literal["test", "ratio", "both"] | None = None
    medians: bool = False
    dpi: int | None = Field(default=None, ge=72, le=1200)

    @field_validator("colours")
    @classmethod
    def _read_colours(cls, given: str | tuple[str, ...] | None) -> str | tuple[str, ...] | None:
        return None if given is None else read_colours(given)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build options, or raise a DataError that names the first bad one."""
        if isinstance(values.get("colours"), str | list | tuple):
            read_colours(values["colours"])  # for its own message
        try:
            options = cls(**values)
        except ValidationError as error:
            (name, *_), given, reason = first_problem(error)
            if name not in cls.model_fields:
                raise DataError(
                    f"A figure has no option {name!r}. Choose from: {', '.join(cls.model_fields)}."
                ) from None
            raise DataError(f"The figure's {_IN_WORDS.get(name, name)} cannot be {given}: {reason}.") from None
        if options.y_max is not None:
            options._y_range(options.y_max)
        return options

    @property
    def full_table(self) -> bool:
        """Whether curves that count deaths and censorings may show them. A slide has no room."""
        return self.at_risk is None and self.width != "slide"

    def resolution(self, file_format: str) -> int:
        return self.dpi or (_SLIDE_DPI if self.width == "slide" else _USUAL_DPI.get(file_format, 300))

    def value_axis(self, usual: Axis) -> Axis:
        """A chart's own vertical axis as it is printed, with the range and label that were asked for."""
        axis = usual
        if self.y_min is not None or self.y_max is not None:
            factor = 100 if usual.measure == "share" else 1
            low, high = self._y_range(round(factor * usual.high, 9))
            axis = Axis.between(usual.label, low / factor, high / factor, usual.measure)
        axis = axis.with_unit_in_label()
        return replace(axis, label=chosen(self.y_label, axis.label))

    def bottom_axis(self, usual: Axis) -> Axis:
        """A chart's own horizontal axis, with the label that was asked for."""
        return replace(usual, label=chosen(self.x_label, usual.label))

    def renamed(self, names: Sequence[str]) -> list[str]:
        """The groups' names, with those that were given in their place."""
        result = list(names)
        for index, given in enumerate(self.names[: len(names)]):
            if given.strip():
                result[index] = given.strip()
        return result

    def _y_range(self, usual_top: float) -> tuple[float, float]:
        low, high = self.y_min or 0.0, self.y_max or usual_top
        if high - low < max(1e-4 * high, 1e-6):  # or its ticks would read alike
            raise DataError(
                f"The vertical axis cannot run from {formatting.number(low)} to {formatting.number(high)}. "
                "Choose a lowest value below the highest."
            )
        return low, high


def chosen(given: str | None, usual: str) -> str:
    """An empty string is a choice too: to leave the words out."""
    return usual if given is None else given
