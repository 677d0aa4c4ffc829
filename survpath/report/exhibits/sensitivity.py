"""A map's forks under other choices of analysis."""

from functools import partial
from typing import Any

from survpath import formatting, tables
from survpath.report.exhibits.base import Exhibit, Exhibits, with_cautions
from survpath.tables import Cell, Column, Table
from survpath.validate.sensitivity import ForkTrials, Sensitivity, Trial

_TITLE = "The forks under other choices"
_RATIO = Column("hazard_ratio", "Worst side against best (95% CI)", tables.RATIO_CI)
_VERDICTS = {
    "holds": "Holds",
    "other wins": "Separates",
    "weaker": "Weaker",
    "does not separate": "Does not separate",
    "too few": "Too few patients",
    "unchanged": "Same data",
}
_KEY = (
    "Each fork is decided again for its own node, on the map's cutoffs. “Holds”: the same variable wins. "
    "“Separates”: the fork still passes the map's test, but another variable wins. “Weaker”: its sides differ by a "
    "plain log-rank test, but not by the map's own. “Does not separate”: they do not clearly differ. "
    "The patients are largely the same, so a fork that holds may still be chance."
)


def sensitivity_exhibits(result: Sensitivity) -> Exhibits:
    """The verdicts ("sensitivity"), and the patients and hazard ratios behind them ("sensitivity-ratios")."""
    exhibits: Exhibits = {"sensitivity": partial(_verdicts, result), "sensitivity-ratios": partial(_ratios, result)}
    return with_cautions(exhibits, result.cautions)


def _verdicts(result: Sensitivity) -> Exhibit:
    if not result.variants:
        return Exhibit(_TITLE, None, result.finding)
    columns = [Column("fork", "Fork"), Column("from", "From"), *(Column(*named) for named in result.variants.items())]
    rows = [[_name(fork), fork.source, *map(_verdict, fork.trials.values())] for fork in result.forks]
    caption = [_KEY]
    if any(fork.forced for fork in result.forks):
        caption.append("A fork chosen by hand holds if its sides differ by a plain log-rank test.")
    if result.idle:
        idle = formatting.listing([f"“{formatting.lower_first(name)}”" for name in result.idle])
        caption.append(f"No fork's data change with {idle}.")
    return Exhibit(_TITLE, Table(columns, rows), " ".join(caption))


def _ratios(result: Sensitivity) -> Exhibit:
    title = "Each fork's hazard ratio under other choices"
    if not result.variants:
        return Exhibit(title, None)
    columns = [
        Column("fork", "Fork"),
        Column("patients", "Patients", tables.COUNT),
        _RATIO,
        Column("verdict", "Verdict"),
    ]
    rows: list[list[Any]] = []
    for fork in result.forks:
        rows.append(
            [
                f"{_name(fork)}, from {formatting.lower_first(fork.source)}",
                fork.patients,
                fork.ratio or tables.TOO_FEW,
                "As fitted",
            ]
        )
        rows += [
            [Cell(result.variants[key], indented=True), trial.patients, trial.ratio or tables.TOO_FEW, _verdict(trial)]
            for key, trial in fork.trials.items()
            if trial.verdict != "unchanged"
        ]
    caption = "The map chose its forks for their difference, so these hazard ratios are flattered."
    return Exhibit(title, Table(columns, rows), caption)


def _name(fork: ForkTrials) -> str:
    return f"{fork.heading}: {fork.label}{' (by hand)' if fork.forced else ''}"


def _verdict(trial: Trial) -> str:
    words = _VERDICTS[trial.verdict]
    return f"{words}; {trial.winner} wins" if trial.winner else words
