"""Check that the options make sense together, and spell each column as the table of visits does."""

from collections import Counter
from dataclasses import replace

from survpath.cohort.assembling.columns import holds_dates
from survpath.cohort.assembling.roles import named_twice, no_outcome
from survpath.cohort.reading.option_names import called
from survpath.cohort.reading.options import ANY_DEATH, STARTS, Options
from survpath.cohort.reading.table import Table
from survpath.errors import DataError

_MAY_BE_SHARED = ("time_from", "origin")  # a column may say where things start, whatever else it does


def resolved(table: Table, options: Options) -> Options:
    has_dates = options.death_date is not None or options.last_contact is not None
    if options.time is None and not has_dates:
        raise no_outcome(list(table.cells))
    if has_dates and not {"visit", "time_from"} & options.roles.keys():
        if options.origin in (None, *STARTS):
            raise DataError(
                f"Dates of death and last contact need a date to count from. Name its column as {called('visit')}."
            )
        options = replace(options, time_from=options.origin)

    roles = {option: table.find(name, option) for option, name in options.roles.items()}
    lists: dict[str, tuple[str, ...]] = {}
    for option, names in (("variables", options.variables), ("treatments", options.treatments)):
        if names is not None:
            lists[option] = tuple(dict.fromkeys(table.find(name, option) for name in names))
    uses = [*roles.items(), *((option, name) for option, names in lists.items() for name in names)]
    if roles.get("time_from") == roles.get("visit", ""):
        roles["time_from"] = "visit"
    for name, times in Counter(name for option, name in uses if option not in _MAY_BE_SHARED).items():
        if times > 1:
            raise named_twice(name, [option for option, used in uses if used == name])

    trust = tuple(name if name == ANY_DEATH else table.find(name, "trust") for name in options.trust)
    statuses = [name for name in trust if name in table.cells and name not in roles.values()]
    if options.event is None and statuses and not holds_dates(table.cells[statuses[0]]):
        roles["event"] = statuses[0]  # a status that is trusted over the dates is the status
    changes = {
        **roles,
        **lists,
        "trust": trust,
        "known_at_visit": tuple(table.find(name, "known_at_visit") for name in options.known_at_visit),
        "labels": {table.find(name, "labels"): label for name, label in options.labels.items()},
    }
    return replace(options, **changes)  # type: ignore[arg-type]
