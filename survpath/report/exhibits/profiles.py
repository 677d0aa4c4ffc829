"""The figures and tables of a profile, of a ranking, and of the rules."""

import math
from dataclasses import replace

import numpy as np

from survpath import formatting
from survpath.compare.association import ArmAssociation
from survpath.concepts.findings import in_words
from survpath.concepts.implications import Rules
from survpath.concepts.profiles import CHOSEN_TREATMENT, Profile, Profiles
from survpath.concepts.ranking import Order, Ranking
from survpath.report.charts.curve_chart import Series, survival_chart, survival_series
from survpath.report.charts.palette import GROUP_COLOURS
from survpath.report.charts.profile_chart import MOST_NARROWER, lattice_chart, neighbour_chart
from survpath.report.exhibits import profile_tables
from survpath.report.exhibits.base import Exhibit, Exhibits, with_cautions
from survpath.report.exhibits.treatment import arm_exhibits

MOST_DRAWN = 48
SHRUNK = (
    "Estimates allow for the search among profiles: what was observed is drawn towards what a model of all the "
    "patients expects."
)
_DRAWN_STEPS = 300


def summary(profile: Profile) -> str:
    """Who they are and how they fared, in one sentence."""
    group = profile.group
    if not len(group):
        return f"No patient has all these findings at {group.clock}. Remove one."
    outlook = formatting.mid_sentence(profile.outlook)
    if not profile.chosen:
        return f"All {formatting.count(len(group), 'patient')} at {group.clock}: {outlook}."
    among = f"{len(group):,} of {len(profile.among.everyone):,} patients at {group.clock}"
    return f"{profile.words}: {among}, {outlook}."


def remarks(profile: Profile) -> list[str]:
    """What must stand beside the summary."""
    if not profile.chosen or profile.group.is_small:
        return []
    among = profile.among
    found = []
    if profile.implied:
        found.append(f"{profile_tables.ALSO}: {in_words(profile.implied, among.cohort)}.")
    observed = profile.group.curve.at(among.model.settings.horizon)
    if profile.is_shrunk and not math.isnan(observed):
        found.append(
            "This estimate allows for the search among profiles. The Kaplan-Meier figure of these patients alone, "
            f"which a comparison or a map of them shows, is {formatting.percent(observed)}."
        )
    if any(among.is_chosen_treatment(each.column) for each in profile.findings):
        found.append(CHOSEN_TREATMENT)
    return found


def profile_exhibits(profile: Profile) -> Exhibits:
    """A profile among its neighbours, and its curves, figures, patients and treatment mix."""
    among, group = profile.among, profile.group

    def neighbours() -> Exhibit:
        hidden = len(profile.narrower()) - MOST_NARROWER
        rest = f" The {hidden:,} smallest narrower profiles are not drawn." if hidden > 0 else ""
        return Exhibit("This profile and its neighbours", neighbour_chart(profile), _colour_key(among) + rest)

    def figures() -> Exhibit:
        caption = figures_caption(among) if profile.is_shrunk else _clock(among)
        if profile.is_shrunk:
            caption += " The hazard ratio is not adjusted for other findings."
        return Exhibit(f"{_title(among)} in figures", profile_tables.profile_table(profile), caption)

    exhibits: Exhibits = {
        "neighbours": neighbours,
        "profile-curves": lambda: _curves(profile),
        "profile-survival": figures,
        "profile-patients": lambda: Exhibit(
            "Patients",
            profile_tables.patient_table(group) if len(group) else None,
            f"As known at {group.clock}, and from then.",
        ),
    }
    if among.cohort.treatments.size:
        exhibits["treatment-mix"] = lambda: Exhibit("Treatment mix", profile_tables.treatment_mix(profile))
    return with_cautions(exhibits, [summary(profile), *remarks(profile), *_cautions(among)])


def profile_arm_exhibits(profile: Profile, result: ArmAssociation) -> Exhibits:
    return with_cautions(arm_exhibits(result), [summary(profile), *_cautions(profile.among), result.assignment])


def lattice_exhibits(among: Profiles, min_size: int = 1, current: Profile | None = None) -> Exhibits:
    """Every profile of at least `min_size` patients, or the largest if they would be too many to draw."""

    def whole() -> Exhibit:
        title = "All profiles"
        lattice = among.lattice_within(min_size, MOST_DRAWN)
        if not len(lattice):
            return Exhibit(title, None, f"There are fewer than {formatting.count(lattice.min_size, 'patient')} here.")
        profiles = [among.described(intent) for intent in lattice.intents]
        caption = _colour_key(among)
        if lattice.min_size > 1:
            caption = f"Only profiles of at least {lattice.min_size:,} patients are drawn. {caption}"
        chart = lattice_chart(lattice, profiles, among.profile() if current is None else current)
        return Exhibit(title if lattice.min_size <= 1 else "The largest profiles", chart, caption)

    return with_cautions({"all-profiles": whole}, _cautions(among))


def figures_caption(among: Profiles) -> str:
    return f"{SHRUNK} {_clock(among)}"


def ranking_title(ranking: Ranking, order: Order) -> str:
    return "The largest profiles" if order == "size" else f"The {order} {ranking.profiles.cohort.endpoint.survival}"


def ranking_caption(ranking: Ranking, order: Order) -> str:
    caption = figures_caption(ranking.profiles)
    return caption if order == "size" else f"Only profiles that differ beyond chance. {caption}"


def ranking_exhibits(ranking: Ranking, order: Order = "size", search: str = "", count: int | None = None) -> Exhibits:
    """The table of `ranking.listed(order, search, count)`."""

    def table() -> Exhibit:
        listed = profile_tables.ranking_table(ranking.profiles, ranking.listed(order, search, count))
        caption = ranking_caption(ranking, order)
        if search:
            caption += f" Only those that match “{search}”."
        if len(listed) == count:
            caption += f" The first {count:,} of {len(ranking.ordered(order, search)):,}."
        return Exhibit(ranking_title(ranking, order), listed, caption)

    return with_cautions({"ranking": table}, [ranking.finding, *ranking.cautions, *_cautions(ranking.profiles)])


def rule_exhibits(among: Profiles, rules: Rules) -> Exhibits:
    exhibit = Exhibit("Findings that come together", None)
    if rules.rules:
        caption = f"At {among.everyone.clock}; the least likely by chance first."
        exhibit = Exhibit(exhibit.title, profile_tables.rule_table(rules.rules), caption)
    return with_cautions({"rules": lambda: exhibit}, [*rules.cautions, *_cautions(among)])


def _curves(profile: Profile) -> Exhibit:
    among, everyone = profile.among, profile.among.everyone
    chart = survival_chart([everyone], [everyone.name], everyone.clock, among.model.settings.horizon)
    series = [replace(each, colour=GROUP_COLOURS[-1]) for each in chart.series]
    caption = ""
    if profile.is_shrunk:
        days, survival, lower, upper = among.shrinkage.curve(np.flatnonzero(profile.members), _DRAWN_STEPS)
        estimated = Series("This profile, allowing for the search", GROUP_COLOURS[0], days, survival, (lower, upper))
        observed = survival_series("This profile, as observed", GROUP_COLOURS[1], profile.group.curve)
        series = [estimated, replace(observed, band=None), *series]
        caption = f"{SHRUNK} The other two curves are Kaplan-Meier estimates, and this profile counts in both."
    elif profile.chosen and profile.group.is_small:
        caption = "This profile has too few patients for a curve."
    return Exhibit(_title(among), replace(chart, series=tuple(series)) if series else None, caption)


def _title(among: Profiles) -> str:
    return formatting.sentence_case(among.cohort.endpoint.survival)


def _clock(among: Profiles) -> str:
    return f"Time counts from {among.everyone.clock}. {among.cohort.endpoint.definition}".rstrip()


def _colour_key(among: Profiles) -> str:
    scale = "Colour runs from red (0%) to blue (100%); grey has no estimate."
    return f"{scale} Figures allow for the search among profiles. {_clock(among)}"


def _cautions(among: Profiles) -> list[str]:
    return [*among.model.phrases.cautions, *among.notes]
