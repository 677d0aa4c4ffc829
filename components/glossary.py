"""One sentence for each statistical term."""

from typing import Any

from dash import html

TERMS = {
    "adjust": "Corrects p-values for trying many variables and many cutoffs, so that chance rarely makes a fork.",
    "alpha": "A variable competes for a fork only if its p-value is below this.",
    "at risk": "Patients still alive and in follow-up at that time.",
    "censored": "Follow-up ended while the patient was alive; they count for as long as they were seen.",
    "corrected p": "The p-value after allowing for the number of variables, and at the first visit of cutoffs, tried.",
    "cox": "A model that weighs variables together; the figure is the log-likelihood that a variable adds to it.",
    "gaps": "Whether a patient with no visit in a window leaves the map, or goes on with their latest values.",
    "hazard ratio": "How many times higher the rate of death is in one group than in the other, with its 95% interval.",
    "horizon": "The time after a node's visit at which survival is read, and for which cutoffs are chosen.",
    "kaplan-meier": "The share still alive over time, allowing for lost follow-up; the band is its 95% interval.",
    "max_branches": "A category with more levels than this has levels of similar survival merged.",
    "max_correlation": "Of two variables that are correlated at least this much, only the stronger competes.",
    "median": "The time by which half the patients had died, counted from this node's visit, with its 95% interval.",
    "min_node": "A fork must leave at least this many patients on each side.",
    "min_split": "A path ends when fewer patients than this reach the next slice.",
    "p": "The log-rank p-value: how often chance alone would separate survival this much.",
    "period": "The time from one slice to the next; choose the usual time between visits.",
    "roc": "For each possible cutoff, the share of deaths by the horizon that lie above it, against that of survivors.",
    "slices": "How many time slices, the columns of the map, to fit.",
    "survival": "The Kaplan-Meier estimate of the share alive this long after the node's visit, with its 95% interval.",
    "window": "How many periods before and after a slice's day a visit may lie and still count for it.",
}


def term(label: str, key: str) -> html.Span:
    """A label that explains itself on hover and on keyboard focus."""
    tip: dict[str, Any] = {"data-tip": TERMS[key]}
    return html.Span(label, className="term", tabIndex=0, **tip)
