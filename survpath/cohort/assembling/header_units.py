"""Split the unit off a header such as "Tumour size (mm)", so that a card reads "Tumour size > 45 mm"."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from survpath.cohort.assembling.lab_units import spelling
from survpath.cohort.cohort import Label
from survpath.cohort.column_values import has_two_values
from survpath.cohort.reading.table import loose

_LONGEST = 200  # characters
_OPENING, _CLOSING = r"(\[\uff08", r")\]\uff09"  # Chinese has brackets of its own
_BRACKETED = re.compile(rf"(?P<text>.*?[^\s,_])[\s,_]*[{_OPENING}](?P<unit>[^{_OPENING}{_CLOSING}]+)[{_CLOSING}]")
_AMOUNT = r"[kmunp]?(?:g|mol|eq|iu|u|kat)|copies|cells|ml|mm|[x×*]?10[\^*e]?\d+|"
_RATE = re.compile(rf"(?:{_AMOUNT})(?:/(?:[dmu]?l|k?g|m?mol|(?:1\.73)?m\^?2|(?:24)?h|min|day))+")
# As written, since "MM" is a myeloma. A lone "(year)" marks a date, and "(s)" a plural.
_PLAIN = re.compile(
    r"[mc]m\^?[23²³]?|[mc]m|m\^?[2²]|cc|m[lL]|[kmµμp]?g|f[lL]|c?Gy|%|mm ?Hg|kPa|bpm|°[CF]|sec|ms"
    r"|(?i:seconds|minutes|hours|days|weeks|months|(pack-)?years|yrs)|岁|周岁|天|秒"
)


def with_header_units(labels: Mapping[str, Label], tables: Iterable[pd.DataFrame]) -> dict[str, Label]:
    """Only amounts change, and not those that their units alone tell apart. No column is renamed."""
    owners = {name: table for table in tables for name in table}
    whole = {name: labels.get(name, Label(name)) for name in owners}
    split = {
        name: apart for name, label in whole.items() if (apart := _split(label)) and _is_amount(owners[name][name])
    }
    if not split:
        return dict(labels)
    uses = Counter(key for name, label in (whole | split).items() for key in {loose(name), loose(label.text)})
    return {**labels, **{name: label for name, label in split.items() if uses[loose(label.text)] == 1}}


def _split(label: Label) -> Label | None:
    if label.unit or len(label.text) > _LONGEST or not (found := _BRACKETED.fullmatch(label.text)):
        return None
    unit = found["unit"].strip()
    is_unit = _PLAIN.fullmatch(unit) or _RATE.fullmatch(spelling(unit)) or label.text.casefold().endswith("time (s)")
    return replace(label, text=found["text"], unit=unit) if is_unit else None


def _is_amount(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and not has_two_values(column.to_numpy())
