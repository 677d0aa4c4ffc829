"""What a cohort's survival figures count, and the words for them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import pandas as pd

from survpath import formatting

Kind = Literal["overall", "cause-specific", "progression-free", "relapse-free", "event-free"]
KINDS_OF_DEATH = ("overall", "cause-specific")
# In `visits["cause"]`. The first stands for the endpoint's own event; any other value is a competing cause.
DEATH, CENSORED = "death", "censored"
_MAY_BE_A_DEATH = re.compile("died|dead|death|mortality|cause", re.IGNORECASE)


class _Event(NamedTuple):
    one: str
    several: str
    past: str
    present: str


class _State(NamedTuple):
    short: str
    plain: str
    freedom: str  # the noun where death is no part of the event


_EVENTS: dict[Kind, _Event] = {
    "overall": _Event("death", "deaths", "died", "dies"),
    "cause-specific": _Event("death", "deaths", "died", "dies"),
    "progression-free": _Event(
        "progression or death", "progressions or deaths", "progressed or died", "progresses or dies"
    ),
    "relapse-free": _Event("relapse or death", "relapses or deaths", "relapsed or died", "relapses or dies"),
    "event-free": _Event("event", "events", "had an event", "has an event"),
}
_WHERE_DEATH_COMPETES: dict[Kind, _Event] = {
    "progression-free": _Event("progression", "progressions", "progressed", "progresses"),
    "relapse-free": _Event("relapse", "relapses", "relapsed", "relapses"),
}
_STATES: dict[Kind, _State] = {
    "progression-free": _State("progression-free", "without the disease getting worse", "freedom from progression"),
    "relapse-free": _State("free of relapse", "without the disease coming back", "freedom from relapse"),
    "event-free": _State("event-free", "without an event", "freedom from the event"),
}


def usual_name(kind: Kind) -> str:
    """Such as "Progression-free survival"."""
    return f"{formatting.sentence_case(kind)} survival"


@dataclass(frozen=True)
class Endpoint:
    """What is counted, and how to say it. Only under overall survival may a share be called "alive".

    Attributes
    ----------
    event_name
        The status's own words for the event under study, if it had any.
    competing
        The other causes. A Kaplan-Meier curve stops following a patient at any of them.
    kind
        With competing causes, "overall" becomes "cause-specific".
    name
        What the user calls it; by default, its kind's usual name.
    """

    event_name: str = ""
    competing: tuple[str, ...] = ()
    kind: Kind = "overall"
    name: str = ""

    def __post_init__(self) -> None:
        if self.competing and self.kind == "overall":
            object.__setattr__(self, "kind", "cause-specific")
        if not self.name:
            object.__setattr__(self, "name", usual_name(self.kind))

    @classmethod
    def of(cls, event_name: str, causes: Iterable[str], kind: Kind = "overall", name: str = "") -> Self:
        """From the values of `visits["cause"]`. An event that is not simply every death needs a name."""
        competing = tuple(sorted(set(causes) - {DEATH, CENSORED}))
        unnamed = cls("", competing, kind)
        if not event_name and not unnamed.counts_deaths:
            event_name = formatting.sentence_case(unnamed.event)
        if not event_name and (unnamed.death_competes or (kind == "cause-specific" and not competing)):
            event_name = "Death of the cause studied"
        return cls(event_name, competing, kind, name)

    @property
    def ratio_name(self) -> str:
        """What its hazard ratio is called."""
        return "cause-specific hazard ratio" if self.competing else "hazard ratio"

    @property
    def counts_deaths(self) -> bool:
        """Whether its event is a death, of any cause or of one."""
        return self.kind in KINDS_OF_DEATH

    @property
    def death_competes(self) -> bool:
        """Whether one of the competing causes may be a death."""
        return any(_MAY_BE_A_DEATH.search(cause) for cause in self.competing)

    @property
    def is_one_cause(self) -> bool:
        """Whether it counts one cause among several, which must then be named wherever it is counted."""
        return bool(self.competing) or self.kind == "cause-specific"

    @property
    def survival(self) -> str:
        """The noun, as in "longer survival" or "median progression-free survival"."""
        if self.counts_deaths:
            return "cause-specific survival" if self.is_one_cause else "survival"
        if self.death_competes:
            return _STATES[self.kind].freedom
        # A name such as "Disease-free survival" fits every sentence; "Time to progression" would not.
        name = self.name if self.name.casefold().endswith("-free survival") else usual_name(self.kind)
        is_ordinary_word = name[1:].islower()
        return formatting.lower_first(name) if is_ordinary_word else name

    @property
    def title(self) -> str:
        """The noun as a heading."""
        return formatting.sentence_case(self.survival)

    @property
    def median(self) -> str:
        """Such as "Median progression-free survival"."""
        return f"Median {self.survival}"

    @property
    def state(self) -> str:
        """What a share is of, as on an axis: "Alive (%)"."""
        return "Cause-specific survival" if self.kind == "cause-specific" else formatting.sentence_case(self.free)

    @property
    def free(self) -> str:
        """What a patient is who is still followed: "alive", "progression-free" or "free of relapse"."""
        return "alive" if self.counts_deaths else _STATES[self.kind].short

    @property
    def plainly_free(self) -> str:
        """The same for a patient to read, such as "living without the disease getting worse"."""
        return "alive" if self.counts_deaths else f"living {_STATES[self.kind].plain}"

    @property
    def event(self) -> str:
        """The noun, such as "death" or "progression or death"."""
        return self._event.one

    @property
    def events(self) -> str:
        """Its plural, such as "progressions or deaths"."""
        return self._event.several

    @property
    def happened(self) -> str:
        """The verb, such as "died" or "progressed or died"."""
        return self._event.past

    @property
    def happens(self) -> str:
        """Its present tense, such as "progresses or dies"."""
        return self._event.present

    @property
    def cause(self) -> str:
        """The event under study, in a list of causes."""
        return self.event_name or formatting.sentence_case(self.event)

    @property
    def count_key(self) -> str:
        """What a count of its events is called in a DataFrame or in JSON."""
        return "deaths" if self.counts_deaths else "events"

    @property
    def definition(self) -> str:
        """For a caption or the methods. Empty for overall survival, which needs none."""
        if self.kind == "overall":
            return ""
        counted = f"only “{self.cause}”" if self.is_one_cause else self._all_that_counts
        if self.competing:
            others = formatting.listing([f"“{cause}”" for cause in self.competing], "or")
            counted += f", and stops following a patient at {others}"
        if self.counts_deaths:
            return f"Cause-specific survival counts {counted}. It is not the share who are alive."
        return f"{self.name} counts {counted}. Visits from the day of the event on are not used."

    def count(self, n: int) -> str:
        """Such as "1 death" or "12 progressions or deaths"."""
        return formatting.count(n, self.event, self.events)

    def causes_in_words(self, causes: pd.Series) -> pd.Series:
        """`visits["cause"]` for a table that someone reads, where "death" must not stand for another event."""
        if self.counts_deaths:
            return causes
        return causes.astype(object).where(causes != DEATH, self.event).astype("category")

    def heading(self, when: str) -> str:
        """Such as "Alive at 1 year"."""
        return f"{self.state} at {when}"

    @property
    def _event(self) -> _Event:
        if self.death_competes and self.kind in _WHERE_DEATH_COMPETES:
            return _WHERE_DEATH_COMPETES[self.kind]
        return _EVENTS[self.kind]

    @property
    def _all_that_counts(self) -> str:
        if self.kind != "event-free":
            return f"{self.event}, whichever comes first"
        return "the first event" if self.cause.casefold() == self.event else f"“{self.cause}”"
