"""What a status column's codes mean."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from survpath.cohort.assembling import vocabulary
from survpath.cohort.assembling.columns import heading
from survpath.cohort.assembling.vocabulary import endpoint_in, says
from survpath.cohort.endpoint import CENSORED, DEATH, KINDS_OF_DEATH, Kind
from survpath.cohort.reading.numbers import NO_VALUE
from survpath.cohort.reading.option_names import called
from survpath.cohort.reading.options import Options
from survpath.cohort.reading.questions import Ambiguity, Choice
from survpath.cohort.reading.table import Table, as_text, listed, recode, text_column
from survpath.errors import DataError
from survpath.formatting import listing
from survpath.stats.arrays import Bools, Floats

_DEAD = frozenset(
    {"dead", "died", "death", "deceased", "expired", "event", "死亡", "verstorben", "décédé", "fallecido"}
)
_ALIVE = frozenset(
    {"alive", "living", "censored", "censor", "survived", "no event", "lost", "lost to follow-up", "lost to follow up"}
    | {"存活", "生存", "失访", "lebend", "vivant", "vivo", "ltfu", "perdu de vue", "perdido", "zensiert"}
)
# Oncology's abbreviations: dead of disease, of other causes, with disease; alive with, or with no evidence of, disease.
_DEAD_IN_SHORT, _ALIVE_IN_SHORT = frozenset({"dod", "doc", "dooc", "dood", "dwd"}), frozenset({"awd", "ned"})
_DYING = re.compile(
    r"\b(dead|died|deaths?|deceased|mortality|suicide|other causes?"
    r"|(ver|ge)storben|tot|d[ée]c[ée]d[ée]e?|décès|mort[eoa]?"
    r"|fallecid[oa]|muert[oa]|[ée]xitus|[óo]bito|falecid[oa]|decedut[oa]|overleden|zmarła?|zgon|avliden|умер(ла)?)\b"
    r"|死亡|死于|사망"
)
_LIVING = re.compile(
    r"\b(alive|living|lebend|lebt|am leben|vivante?|en vie|viv[oa]|vivente|in leven|levend|żyje|levande|жива?)\b"
    r"|存活|生存|생존"
)
_DOUBT_BEFORE = re.compile(r"(\b(not?|nicht|pas|nie|не|if|before|until|presumed|possibly|free of)|未|无)[ -]*$")
_DOUBT_AFTER = re.compile(r"[ -]*(free$|or\b|\?)")
_WITHOUT = re.compile(
    r"\b(not?|non|without|kein\w*|ohne|sans|sin|other|unrelated|andere\w*|autres?|otras?)\b|free|未|无|非|其他"
)
_OF_THE_DISEASE = re.compile(r"cancer|cáncer|tumou?r|(of|from) (the )?disease|^disease|\bdod\b|specific|krebs|癌|肿瘤")
_LABELLED = re.compile(r"(\d+)\s*[:=\-]\s*(\D.*)")
_YES = frozenset(
    {"1", "true", "t", "yes", "y", "是", "有", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "si", "sì", "sim"}
)
_TICKS = frozenset({"x", "y", "+", "†", "✓"})
_NO = frozenset({"0", "false", "f", "no", "n", "否", "无", "falsch", "nein", "nee", "faux", "non", "falso", "não"})


def endpoint_kind(table: Table, options: Options) -> Kind:
    """As the user said, or else as the outcome's headers or the words of its event say."""
    if options.endpoint_kind:
        return options.endpoint_kind
    roles = (options.event, options.time, options.death_date)
    headings = [heading(table, name) for role in roles for name in table.matches(role)]
    events = [code for code in options.event_value if not _is_death(code)]
    return next(filter(None, map(endpoint_in, [*headings, *events])), "overall")


def read_causes(table: Table, name: str, options: Options, ids: pd.Series) -> pd.Series:
    """Each row's "death", "censored" or competing cause, as a category with NaN at a gap."""
    column = _status_texts(table, name)
    codes = [code for code in column.cat.categories if not _spellings(code) & NO_VALUE]
    if len(codes) > 20:
        raise DataError(f"Column {name!r} has {len(codes):,} values, too many for a status. Check the event column.")

    causes: dict[str, str] = {}
    for wanted, cause in options.competing.items():
        causes |= dict.fromkeys(_matching(wanted, codes), cause)
    deaths = [code for wanted in options.event_value for code in _matching(wanted, codes)]
    if both := [code for code in deaths if code in causes]:
        raise DataError(
            f"{listed(both)} of column {name!r} is in both "
            f"{called('event_value')} and {called('competing')}. Choose one."
        )
    for option, wanted_codes in (("event_value", options.event_value), ("competing", options.competing)):
        absent = [wanted for wanted in wanted_codes if not _matching(wanted, codes)]
        # A cohort may have no deaths, but then everyone has the same status.
        if absent and (len(codes) > 1 or any(map(_is_death, codes))):
            raise DataError(
                f"{called(option)} is {listed(absent)}, but column {name!r} holds {listed(codes)}. Use one of them."
            )

    rest = [code for code in codes if code not in causes and code not in deaths]
    if not options.event_value:
        deaths = _recognise_events(name, column, rest, ids, endpoint_kind(table, options) in KINDS_OF_DEATH)
    elif any(_spellings(code) & _DEAD for code in deaths):
        unlisted = column.isin([code for code in rest if _spellings(code) & _DEAD]).to_numpy()
        if unlisted.any():
            raise _who_died(name, column, codes, ids, f"has another word for death, {column[unlisted].iloc[0]!r}")
    # A death that the user did not count must not pass for a patient who was last seen alive.
    if other_deaths := [code for code in rest if code not in deaths and _is_death(code)]:
        causes |= {code: _words(code) if _words(code) != DEATH else "other death" for code in other_deaths}
        table.notes.append(
            f"In {name!r}, {listed(other_deaths)} does not count as the event, so it is a competing cause and "
            "survival is cause-specific."
        )
    censored = [code for code in rest if code not in deaths and code not in other_deaths]
    causes |= dict.fromkeys(censored, CENSORED) | dict.fromkeys(deaths, DEATH)
    if len(censored) > 1 or (not options.event_value and not set(map(_canonical, codes)) <= {"0", "1"}):
        table.notes.append(
            f"In {name!r}, death is {listed(sorted(deaths)) or 'absent'} and "
            f"censored is {listed(sorted(censored)) or 'absent'}."
        )
    read = recode(column.cat.codes, [causes.get(code) for code in column.cat.categories])
    is_for_the_dead = {_canonical(code) for code in codes} <= _TICKS or says(name, vocabulary.CAUSE)
    if deaths and not censored and is_for_the_dead and says(name, vocabulary.DEATH):
        return _alive_where_blank(read, table, name, ids)
    return read


def _alive_where_blank(causes: pd.Series, table: Table, name: str, ids: pd.Series) -> pd.Series:
    """The dead may have an x under "Deceased", or a "Cause of death", and the living nothing."""
    is_blank = ~ids.isin(ids[causes.notna().to_numpy()]).to_numpy()
    if is_blank.any():
        table.notes.append(f"Patients with nothing in {name!r} were taken to be alive.")
    return causes.cat.add_categories([CENSORED]).mask(is_blank, CENSORED)


def says_status(table: Table, name: str) -> bool:
    """Whether the column's own words are those of life and death."""
    codes = _status_texts(table, name).cat.categories
    return any(map(_is_death, codes)) and any(map(_is_life, codes))


def deaths_in(table: Table, name: str) -> Floats:
    """By the column's own words: 1 for a death, 0 for a life, and NaN for anything else."""
    column = _status_texts(table, name)
    meanings = [1.0 if _is_death(code) else 0.0 if _is_life(code) else np.nan for code in column.cat.categories]
    return np.asarray(np.array([*meanings, np.nan])[column.cat.codes.to_numpy()])


def flags_in(table: Table, name: str) -> Floats | None:
    """1 for yes and 0 for no. None if the column holds anything else."""
    column = _status_texts(table, name)
    spellings = [_spellings(code) for code in column.cat.categories]
    meanings = [1.0 if each & _YES else 0.0 if each & _NO else np.nan for each in spellings]
    if any(np.isnan(meaning) and not each & NO_VALUE for meaning, each in zip(meanings, spellings, strict=True)):
        return None
    return np.asarray(np.array([*meanings, np.nan])[column.cat.codes.to_numpy()])


def deaths_of_the_disease(table: Table, name: str) -> Bools | None:
    """Where a column tells the deaths from the disease from other deaths, its rows that have the first kind."""
    column = _status_texts(table, name)
    codes = list(column.cat.categories)
    deaths = [code for code in codes if _is_death(code)] if says_status(table, name) else codes
    own = [code for code in deaths if _is_of_the_disease(code)]
    # Among many causes, "Lung cancer" may be this disease or another.
    is_clear = len(own) == 1 < len(deaths)
    return np.asarray(column.isin(own)) if is_clear else None


def event_name(table: Table, options: Options, causes: pd.Series) -> str:
    """Where causes compete, the status's own words for the one under study; empty if it has only codes."""
    if options.event is None or set(causes.cat.categories) <= {DEATH, CENSORED}:
        return ""
    codes = _status_texts(table, options.event)[(causes == DEATH).to_numpy()].dropna().unique()
    worded = [_words(code) for code in codes if not _spellings(code) & NO_VALUE]
    return listing(sorted(words for words in worded if any(map(str.isalpha, words))), "or")


def _is_death(code: str) -> bool:
    """Of any kind: "Dead", "Died of other cause" or "DOD"."""
    return bool(_spellings(code) & (_DEAD | _DEAD_IN_SHORT)) or _says_only(code, _DYING, _LIVING)


def _is_of_the_disease(code: str) -> bool:
    return bool(_OF_THE_DISEASE.search(_canonical(_words(code)))) and not _WITHOUT.search(_canonical(code))


def _is_life(code: str) -> bool:
    return bool(_spellings(code) & (_ALIVE | _ALIVE_IN_SHORT)) or _says_only(code, _LIVING, _DYING)


def _says_only(code: str, meaning: re.Pattern[str], opposite: re.Pattern[str]) -> bool:
    """A doubt counts only next to the word: "not dead" and "death-free", but not "died free of disease"."""
    words = _canonical(code).replace("_", " ")
    found = meaning.search(words)
    if found is None or opposite.search(words):
        return False
    return not (_DOUBT_BEFORE.search(words[: found.start()]) or _DOUBT_AFTER.match(words[found.end() :]))


def _words(code: str) -> str:
    """ "Dead" for "1: Dead"."""
    labelled = _LABELLED.fullmatch(code)
    return labelled[2] if labelled else code


def _status_texts(table: Table, name: str) -> pd.Series:
    """A code that the file labels becomes "1: Dead"."""
    column = text_column(table.cells[name])
    worded = {as_text(code): word for code, word in table.labels[name].values.items()} if name in table.labels else {}
    texts = [f"{code}: {worded[code]}" if code in worded else code for code in column.cat.categories]
    return recode(column.cat.codes, list(texts))


def _who_died(
    name: str, column: pd.Series, codes: list[str], ids: pd.Series, doubt: str, is_death: bool = True
) -> Ambiguity:
    return Ambiguity(
        f"Column {name!r} {doubt}. Set {called('event_value')} to the code of {'death' if is_death else 'the event'}, "
        f"and {called('competing')} to that of any competing cause.",
        f"Which values of {name} mean that the patient {'died' if is_death else 'had the event'}?",
        "event_value",
        tuple(Choice(code, code, ids[column == code].nunique()) for code in sorted(codes)),
        several=True,
        is_about_death=is_death,
    )


def _recognise_events(name: str, column: pd.Series, codes: list[str], ids: pd.Series, is_death: bool) -> list[str]:
    """The codes of the event, where every code has only one possible meaning."""
    flags_are_clear = not says(name, vocabulary.ALIVE)  # under such a header, "yes" is more likely to mean alive
    events, unknown = [], []
    for code in codes:
        spellings = _spellings(code)
        # In "1: Relapse" the word decides whether that is a death, and not the number.
        by_number = len(spellings) == 1 or not is_death
        flags = {text for text in spellings if flags_are_clear and (by_number or not text.isdigit())}
        of_a_relapse = not is_death and endpoint_in(code) is not None
        if _is_death(code) or flags & _YES or (of_a_relapse and not _WITHOUT.search(_canonical(code))):
            events.append(code)
        elif not (of_a_relapse or flags & _NO or (_is_life(code) and (is_death or _canonical(code) in _ALIVE))):
            unknown.append(code)
    if unknown:
        doubt = f"holds {listed(sorted(codes))}, which leaves it open who {'died' if is_death else 'had the event'}"
        raise _who_died(name, column, codes, ids, doubt, is_death)
    return events


def _matching(wanted: str, codes: Iterable[str]) -> list[str]:
    text = _canonical(wanted)
    same = next((flags for flags in ({"1", "true"}, {"0", "false"}) if text in flags), {text})
    return [code for code in codes if same & _spellings(code)]


def _spellings(code: str) -> set[str]:
    """ "1:DECEASED" answers to "1:deceased", "1" and "deceased"."""
    labelled = _LABELLED.fullmatch(code)
    return {_canonical(text) for text in (code, *(labelled.groups() if labelled else ()))}


def _canonical(text: str) -> str:
    whole = re.fullmatch(r"\+?0*(\d+)(?:[.,]0*)?", text)
    return whole[1] if whole else " ".join(text.casefold().split())
