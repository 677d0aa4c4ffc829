"""`survpath profiles`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from survpath import formatting, tables
from survpath.cli.figures import ENDINGS, figure_file, page_options
from survpath.cli.number_options import number_option
from survpath.cli.numbers import about
from survpath.cli.options import AsJson, Source, comma_list, fit_map, supplied_by
from survpath.cli.output import ending, show, show_json, show_table, waiting, write_file
from survpath.cohort.cohort import Cohort
from survpath.cohort.column_values import Values, values_of
from survpath.cohort.patient import cohort_patient
from survpath.concepts.findings import checked_columns
from survpath.concepts.implications import profile_rules
from survpath.concepts.lattice import MAX_CONCEPTS, ConceptLattice
from survpath.concepts.matching import matching_profiles
from survpath.concepts.profiles import MIN_SIZE, Profile, Profiles
from survpath.concepts.ranking import Order, rank_profiles
from survpath.concepts.reading import read_context
from survpath.errors import DataError
from survpath.paths.base import Map
from survpath.report.exhibits import profile_tables
from survpath.report.exhibits import profiles as shown
from survpath.report.exhibits.base import Exhibit
from survpath.report.export import TABLE_FORMATS, FigureOptions, export
from survpath.report.files.context_files import CONTEXT_FORMATS, context_file
from survpath.tables import Column, Table
from survpath.typed import read_number, read_numbers

_Plain = dict[str, Any]
# Sentences, a table, and the same as numbers.
_Answer = tuple[list[str], Table, _Plain]
_NAMES = tables.Format(lambda names: ", ".join(names) or "(none)", is_text=True)


@supplied_by(fit_map, "fitted", later=True)
@supplied_by(page_options, "drawn_with")
def profiles(
    drawn_with: FigureOptions,
    fitted: Callable[[], Map],
    source: Source,
    at_slice: Annotated[
        int | None, number_option("--slice", help="The slice. Default: 1, or the patient's.", whole=True)
    ] = None,
    columns: Annotated[list[str] | None, Option(help="Columns that give findings. Default: the variables.")] = None,
    bands: Annotated[list[str] | None, Option(help="A column's cuts, such as Age=50,70.")] = None,
    min_size: Annotated[
        int | None, number_option(help="Fewest patients. Default: 30, or 0 with --context.", whole=True)
    ] = None,
    order: Annotated[Order, Option(help="Rank by size, or by the best or worst survival.")] = "size",
    search: Annotated[str, Option(help="Only profiles with these findings, with commas between.")] = "",
    top: Annotated[int, number_option(help="Rows to list.", whole=True, min=1)] = 15,
    finding: Annotated[list[str] | None, Option(help="Show the profile with this finding, as it is listed.")] = None,
    rules: Annotated[bool, Option("--rules", help="List the findings that always come together.")] = False,
    patient: Annotated[str | None, Option(help="List the profiles that best match the patient with this id.")] = None,
    context: Annotated[bool, Option("--context", help="The source is a formal context: CSV, or .cxt.")] = False,
    limit: Annotated[int, number_option(help="With --context, the most concepts.", whole=True)] = MAX_CONCEPTS,
    save_context: Annotated[Path | None, Option(help="Write who has which finding: .csv or .cxt.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the table: .csv, .xlsx or .docx.")] = None,
    figure: Annotated[Path | None, Option(help=f"Draw the profile's neighbours: {ENDINGS}.")] = None,
    encoding: Annotated[str | None, Option()] = None,
    as_json: AsJson = False,
) -> None:
    """List the combinations of findings that occur together, and how their patients fared.

    It ranks the profiles, unless --finding, --rules or --patient asks for something else.
    """
    is_context = context or source[0].lower().endswith(".cxt")
    if is_context and len(source) > 1:
        raise DataError("A formal context is one file. Give only that.")
    if bool(finding) + rules + (patient is not None) > 1:
        raise DataError("Ask for one thing at a time: --finding, --rules or --patient.")
    files, head = {}, {}
    if is_context:
        if finding or patient is not None or figure or bands or columns or at_slice or search or order != "size":
            raise DataError("A context has no outcomes or columns to scale. It takes --min-size, --limit and --rules.")
        frame, cautions = read_context(source[0], encoding=encoding), []
        with waiting("Finding concepts"):
            words, table, numbers = _of_context(ConceptLattice.from_context(frame, min_size or 0, limit), rules, top)
    else:
        model = fitted()
        size = MIN_SIZE if min_size is None else min_size
        scale: _Plain = {"columns": comma_list(columns), "bands": _bands(model.cohort, bands or [])}
        with waiting("Finding profiles"):
            among = Profiles(model, 1 if at_slice is None else at_slice, **scale)
            if patient is not None:
                among, (words, table, numbers) = _matches(among, patient, at_slice, top, size, scale)
            elif finding:
                words, table, numbers = _one(among.profile(finding))
            elif rules:
                words, table, numbers = _rules(among, size, top)
            else:
                words, table, numbers = _ranked(among, size, order, search, top)
        frame, cautions = among.context, [*model.phrases.cautions, *among.notes]
        head = {**about(model), "slice": among.slice, "cuts": among.cuts, "notes": among.notes}
        if figure:
            drawn = shown.profile_exhibits(among.profile(finding or []))["neighbours"]()
            files[figure] = figure_file(drawn, figure, "--figure", drawn_with)
    if save_context:
        files[save_context] = context_file(frame, ending(save_context, "--save-context", CONTEXT_FORMATS))
    if output:
        exhibit = Exhibit("Profiles", table, " ".join(words), tuple(cautions))
        files[output] = export(exhibit, ending(output, "--output", TABLE_FORMATS))
    for path, content in files.items():
        write_file(path, content, source)
    if as_json:
        show_json(head | {"summary": words} | numbers)
        return
    show("\n".join([*words, *cautions, ""]))
    if len(table):
        show_table(table.without("implied"))


def _ranked(among: Profiles, size: int, order: Order, search: str, top: int) -> _Answer:
    ranking = rank_profiles(among, size)
    listed = ranking.listed(order, search, top)
    words = [ranking.finding, shown.ranking_caption(ranking, order), *ranking.cautions]
    rows = [_numbers(each.profile) | {"z": each.z, "p": each.p} for each in listed]
    numbers = {"searched": len(ranking.lattice), "min_size": ranking.lattice.min_size, "profiles": rows}
    return words, profile_tables.ranking_table(among, listed), numbers


def _one(profile: Profile) -> _Answer:
    broader, narrower = profile.broader(), profile.narrower()
    names = [
        profile.words,
        *(f"Remove: {each.words}" for each in broader),
        *(f"Add: {each.words}" for each in narrower),
    ]
    table = profile_tables.survival_table(profile.among, [profile, *broader.values(), *narrower.values()], names)
    sides = {"broader": list(map(_numbers, broader.values())), "narrower": list(map(_numbers, narrower.values()))}
    words = [shown.summary(profile), *shown.remarks(profile), shown.figures_caption(profile.among)]
    ratio = profile.hazard_ratio
    numbers = _numbers(profile) | {"hazard_ratio": None}
    if ratio.status == "estimated":
        horizon = profile.among.model.phrases.horizon
        figure = formatting.hazard_ratio(ratio)
        words.insert(1, f"Unadjusted hazard ratio to {horizon}, against everyone else: {figure}.")
        numbers["hazard_ratio"] = {"value": ratio.value, "lower": ratio.lower, "upper": ratio.upper}
    return words, table, {"profile": numbers, **sides}


def _rules(among: Profiles, size: int, top: int) -> _Answer:
    found = profile_rules(among, size)
    rows = [
        {"if": [f.key for f in each.profile.findings], "then": [f.key for f in each.findings], "n": len(each.profile)}
        for each in found.rules[:top]
    ]
    return [found.finding, *found.cautions], profile_tables.rule_table(found.rules[:top]), {"rules": rows}


def _matches(
    among: Profiles, patient: str, number: int | None, top: int, size: int, scale: _Plain
) -> tuple[Profiles, _Answer]:
    model = among.model
    found = matching_profiles(model, cohort_patient(model.cohort, patient), number, count=top, min_size=size, **scale)
    words = f"This patient fully meets no profile of at least {formatting.count(size, 'patient')}."
    if found:
        among = found[0].profile.among
        words = (
            f"Profiles at {among.everyone.clock} that this patient fully meets, as known at their last visit. "
            f"The patient is in the cohort, so may be among those counted. {shown.figures_caption(among)}"
        )
    rows = [_numbers(each.profile) | {"similarity": each.similarity} for each in found]
    return among, ([words], profile_tables.match_table(among, found), {"profiles": rows})


def _of_context(lattice: ConceptLattice, rules: bool, top: int) -> _Answer:
    base = lattice.implications()
    if rules:
        columns = [
            Column("premise", "Premise", _NAMES),
            Column("conclusion", "Conclusion", _NAMES),
            Column("support", "Support", tables.COUNT),
        ]
        rows = [each._asdict() for each in base[:top]]
    else:
        columns = [Column("attributes", "Attributes", _NAMES), Column("objects", "Objects", tables.COUNT)]
        largest = [lattice[number] for number in (-lattice.sizes).argsort(kind="stable")[:top].tolist()]
        rows = [{"attributes": each.attributes, "objects": len(each.objects)} for each in largest]
    counts = {
        "object": len(lattice.objects),
        "attribute": len(lattice.attributes),
        "concept": len(lattice),
        "edge": len(lattice.edges),
        "implication": len(base),
    }
    words = ", ".join(formatting.count(n, noun) for noun, n in counts.items())
    numbers: _Plain = {f"{noun}s": n for noun, n in counts.items()}
    return [words], Table(columns, [row.values() for row in rows]), numbers | {"top": rows}


def _numbers(profile: Profile) -> _Plain:
    curve, small = profile.group.curve, profile.group.is_small
    observed = curve.estimate_at(profile.among.model.settings.horizon)
    return {
        "words": profile.words,
        "findings": [each.key for each in profile.findings],
        "implied": [each.key for each in profile.implied],
        "n": curve.n,
        profile.group.cohort.endpoint.count_key: curve.n_events,
        "survival": None if small else profile.survival._asdict(),
        "median": None if small else profile.median._asdict(),
        "observed": None if small else {"survival": observed._asdict(), "median": curve.median_estimate._asdict()},
    }


def _bands(cohort: Cohort, typed: list[str]) -> dict[str, list[float]]:
    if bad := [each for each in typed if "=" not in each]:
        raise DataError(f"--bands takes NAME=CUTS, such as Age=50,70, not {bad[0]!r}.")
    pairs = [(name.strip(), cuts.strip()) for name, _, cuts in (each.rpartition("=") for each in typed)]
    checked_columns(cohort, [name for name, _ in pairs])
    return {name: _cuts(values_of(cohort, name), cuts) for name, cuts in pairs}


def _cuts(column: Values, typed: str) -> list[float]:
    """Bare commas divide cuts, as in 50,70. But 1,804 is one cut, where the column's values reach so high."""
    if re.search(r"[\s;]", typed):
        return read_numbers(typed, column.label.unit)
    thousands = re.fullmatch(r"([1-9]\d{0,2})(,\d{3})+(\.\d+)?", typed)
    if not thousands or read_number(typed) >= column.distinct.max(initial=0):
        return [read_number(cut) for cut in typed.split(",") if cut]
    if len(thousands[1]) > 1:
        raise DataError(
            f"“{typed}” could be one cut of {column.label.text} or several. "
            f"Write {typed.replace(',', '')}, or “{typed.replace(',', ', ')}” in quotes."
        )
    return [read_number(typed)]
