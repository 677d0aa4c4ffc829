"""Make another cohort fit to test on: the model's endpoint and columns, and none of the model's own patients."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import Values, values_of
from survpath.cohort.derived.deriving import derived_where_possible, with_derived_extras
from survpath.validate.applying import own_patients
from survpath.validate.column_matching import Match, matched
from survpath.validate.matching_endpoint import under_matching_endpoint
from survpath.validate.shared_patients import Overlap, overlap


class Prepared(NamedTuple):
    cohort: Cohort
    cautions: list[str]
    overlap: Overlap


def prepared(
    made_from: Cohort, other: Cohort, needed: Iterable[str], matches: Mapping[str, Match], what: str = "map"
) -> Prepared:
    """`needed` are the columns of `made_from` that will be read."""
    other, on_endpoint = under_matching_endpoint(other, made_from.endpoint, what)
    other, on_columns = matched(other, columns_among(made_from, [*needed, *matches]), matches)
    found = overlap(made_from, other)
    if found.shared.all():
        raise own_patients(what)
    if found.count:
        other = other.keep(~found.shared, "Also among those who made the model")
    other = with_derived_extras(derived_where_possible(other, made_from.derived), made_from)
    return Prepared(other, [*on_endpoint, *on_columns], found)


def columns_among(cohort: Cohort, names: Iterable[str]) -> dict[str, Values]:
    """Those of these columns that it has, but for dates."""
    own = {*cohort.variables, *cohort.treatments, *cohort.extras}
    found = {name: values_of(cohort, name) for name in names if name in own}
    return {name: column for name, column in found.items() if column.kind != "date"}
