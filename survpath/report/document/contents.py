"""What a report holds, in order. The dashboard's list and the file are both made from these sections."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from survpath import formatting
from survpath.paths.base import Map
from survpath.paths.risk.model import RiskMap
from survpath.report.document.answers import Answer, Result, answer_of
from survpath.report.document.check_answers import Check, check_answer, check_kind
from survpath.report.document.headings import PATIENTS, THE_MAP
from survpath.report.exhibits.base import Exhibit, map_exhibits
from survpath.report.exhibits.cohort import cohort_exhibits
from survpath.report.questions import Question, TreatmentQuestion
from survpath.tables import Column, Table
from survpath.validate.stability import Stability

# These repeat what another exhibit of their section already prints.
_REPEATS = ("forest-table", "overview-table", "differences-chart", "subgroups-chart")
_BY_SET = "sets-baseline"


@dataclass(frozen=True, eq=False)
class Section:
    """An answer, with the exhibits that a report shows of it. `kind` is that of its question or check."""

    kind: str
    answer: Answer
    exhibits: dict[str, Exhibit]
    result: object = None

    @classmethod
    def of(cls, kind: str, answer: Answer, result: object = None) -> "Section":
        built = {key: build() for key, build in answer.exhibits.items() if key not in _REPEATS}
        return cls(kind, answer, built, result)


@dataclass(eq=False)
class Contents:
    """What follows a map in its report. `left_out` says, in a line each, what was asked for and could not be given."""

    model: Map
    sections: list[Section] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def add_question(self, question: Question) -> list[Section]:
        """The sections that it adds. If it raises, nothing is added."""
        results: list[Result] = [question.answer(self.model)]
        if isinstance(question, TreatmentQuestion) and not self._has_overview(question):
            results.append(question.overview(self.model))
        answers = [answer_of(result, self.model) for result in results]
        if not isinstance(question, TreatmentQuestion):  # only its title tells two adjustments of the same groups apart
            answers = [replace(answers[0], title=question.title(self.model))]
        sections = [Section.of(*each) for each in zip([question.kind, "overview"], answers, results, strict=False)]
        self.questions.append(question)
        self.results += results
        self.sections += sections
        return sections

    def add_check(self, check: Check) -> list[Section]:
        section = Section.of(check_kind(check), check_answer(check, self.model.cohort), check)
        self.checks.append(check)
        self.sections.append(section)
        return [section]

    def in_order(self) -> list[Section]:
        """Every section, from the patients on. The characteristics by set join theirs, as a paper's first table."""
        patients, *rest = *self._opening(), *self.sections
        for position, section in enumerate(rest):
            if by_set := section.exhibits.get(_BY_SET):
                patients.exhibits[_BY_SET] = replace(by_set, cautions=())
                rest[position] = replace(section, exhibits={k: v for k, v in section.exhibits.items() if k != _BY_SET})
                break
        return [patients, *rest]

    def _opening(self) -> list[Section]:
        patients = Answer(PATIENTS, _size(self.model), [], cohort_exhibits(self.model))
        return [Section.of("patients", patients), Section.of("map", _the_map(self.model, self.checks))]

    def _has_overview(self, question: TreatmentQuestion) -> bool:
        """Each treatment's overview comes once, after its first question."""
        earlier = [each for each in self.questions if isinstance(each, TreatmentQuestion)]
        return any((each.treatment, each.against) == (question.treatment, question.against) for each in earlier)


def _size(model: Map) -> str:
    cohort = model.cohort
    ended = f"{cohort.n_events:,} {cohort.endpoint.happened}"
    if cohort.endpoint.is_one_cause:
        causes = cohort.visits["cause"].iloc[cohort.first_row[:-1]].value_counts()
        others = [f"“{cause}” for {causes[cause]:,}" for cause in cohort.endpoint.competing]
        ended = "follow-up ended in " + formatting.listing(
            [f"“{cohort.endpoint.cause}” for {cohort.n_events:,}", *others]
        )
    visits = formatting.count(len(cohort.visits), "visit")
    who = "derivation set" if cohort.sets else "cohort"
    return f"The {who} had {formatting.count(cohort.n_patients, 'patient')} with {visits}; {ended}."


def _the_map(model: Map, checks: Sequence[Check]) -> Answer:
    stability = next((check for check in checks if isinstance(check, Stability)), None)
    of_map = map_exhibits(model, stability=stability)
    forks = [node for node in model.tree if len(node.children) > 1]
    shape = f"The map had {formatting.count(len(model.tree), 'node')} and {formatting.count(len(forks), 'fork')}."
    shown = {"map": of_map["map"]}
    if isinstance(model, RiskMap):
        scored = formatting.count(len(model.card.variables), "variable")
        tiers = formatting.count(len(model.card.tiers), "tier")
        shape = f"A points card of {scored} sorted each visit into {tiers}. A node was a tier at one slice."
        shown["points-card"] = of_map["points-card"]
    elif forks:
        sides = [f"“{model.phrases.rule(way)}”" for way in forks[0].branches]
        shape += f" The first separated {formatting.listing(sides)}."

    def nodes() -> Exhibit:
        whole = of_map["nodes"]()
        assert isinstance(whole.content, Table)
        # Whole paths would fill pages; the parent's name says the same.
        table = whole.content.without("id", "path")
        sources = [", ".join(source.name for source in node.incoming) for node in model.tree]
        table = table.with_column(Column("from", "From"), sources, position=1)
        table = table.with_column(Column("rule", "Rule"), map(model.phrases.named_rule, model.tree), position=3)
        return replace(whole, content=table)

    return Answer(THE_MAP, shape, [], {**shown, "nodes": nodes})
