"""What may be changed in an exported figure. None of it changes a statistic."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from survpath import formatting
from survpath.errors import DataError, first_problem
from survpath.report.charts.axis import Axis, Unit

Width = Literal["single", "medium", "double"]
WIDTHS_MM: dict[Width, float] = {"single": 89, "medium": 120, "double": 183}
_Words = Annotated[str, Field(max_length=300)]
_IN_WORDS = {
    "x_label": "horizontal axis label",
    "y_label": "vertical axis label",
    "unit": "time unit",
    "x_max": "end of the time axis",
    "y_min": "lowest value",
    "y_max": "highest value",
    "names": "name of a group",
}


class FigureOptions(BaseModel):
    """None keeps a chart's own choice, and "" leaves a title or label out. A chart ignores what it has no use for.

    Attributes
    ----------
    width
        A journal's column: "single" (89 mm), "medium" (120 mm) or "double" (183 mm).
    x_max, y_min, y_max
        As drawn: in the time axis's unit, and in percent for shares.
    names
        New names for the groups drawn, in their order; an empty or missing one keeps the old.
    legend
        False leaves the caption and cautions off the picture, all but the mark on simulated data.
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

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build options, or raise a DataError that names the first bad one."""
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
