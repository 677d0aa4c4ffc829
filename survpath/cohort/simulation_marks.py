"""The cautions that a result gets when a cohort behind it is `simulated`.

They are worded here alone, because results keep their cautions as plain text, on disk too, and an exhibit must still
know which of them may never be left off a picture.
"""

SIMULATED = "Simulated data: these are not real patients."
SIMULATED_CHECK = "Simulated patients, not real ones."
SIMULATED_PROGNOSIS = "These figures come from simulated patients, and say nothing about real ones."


def made_from_simulated(what: str) -> str:
    """For a "map" or a "prognosis" that is applied to other patients, who may be real."""
    return f"The {what} was made from simulated data."


MARKS = frozenset([SIMULATED, SIMULATED_CHECK, SIMULATED_PROGNOSIS, *map(made_from_simulated, ("map", "prognosis"))])
