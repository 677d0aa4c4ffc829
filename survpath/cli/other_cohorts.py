"""The options of `survpath validate` that bring in other cohorts and match their columns."""

import re
from collections.abc import Sequence
from pathlib import Path

from survpath.cli.options import Request
from survpath.cohort.cohort import Cohort
from survpath.cohort.examples import EXAMPLES
from survpath.cohort.sets import with_held_out
from survpath.errors import DataError
from survpath.report.document.python_lines import call
from survpath.typed import NumberRule
from survpath.validate.column_matching import Match
from survpath.workspace import archive
from survpath.workspace.studies import load_study

# They name columns or patients that another cohort need not have.
_OWN_OPTIONS = ("variables", "treatments", "settled", "randomised", "leave_out", "known_at_visit")


def read_other(given: str, request: Request) -> tuple[Cohort, str]:
    """An example, a study, or a file that is read as the main one was; with the Python that loads it."""
    if given.casefold() in EXAMPLES:
        return Request(given, {}).load(), call("sp.load", given)
    if given.endswith(archive.SUFFIX) or not Path(given).exists():
        cohort, source = load_study(given), call("sp.load_study", Path(given).name)
        return with_held_out(cohort), f"{source}.sets.everyone" if cohort.sets else source
    options = {name: value for name, value in request.options.items() if name not in _OWN_OPTIONS}
    return Request(given, options).load(), call("sp.load", Path(given).name, **options)


def read_matches(columns: Sequence[str], levels: Sequence[str]) -> dict[str, Match]:
    """From such items as "Size=size_cm*10" and "AFP=", and such as "Sex:F=Female"."""
    matches = {}
    for item in columns:
        found = re.fullmatch(r"(.+?)=(.*?)(?:\*([\d.,]+))?", item.strip())
        if found is None:
            raise DataError(f"--match takes items such as AFP=afp_ngml or Size=size_cm*10, not {item!r}.")
        name, column, factor = found.groups()
        times = float(NumberRule(above=0).read(factor)) if factor else None
        matches[name.strip()] = Match(column=column.strip() or None, factor=times)
    for item in levels:
        found = re.fullmatch(r"(.+?):(.+?)=(.+)", item.strip())
        if found is None:
            raise DataError(f"--match-level takes items such as Sex:F=Female, not {item!r}.")
        name, theirs, ours = (part.strip() for part in found.groups())
        match = matches.get(name) or Match(column=name)
        matches[name] = match.model_copy(update={"levels": match.levels | {theirs: ours}})
    return matches
