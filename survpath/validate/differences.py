"""Which models are set against which. Both scores come from the same bootstrap samples, so the interval is paired."""

from collections.abc import Iterable

STAGING = "staging:"  # starts the key of a user's staging system
OUR_MODELS = ("path", "tiers", "points", "prognosis")


def is_staging(model: str) -> bool:
    return model.startswith(STAGING)


def beside(model: str, staging: str) -> str:
    """The key of a model's scores on the visits that have a stage. They serve only for its differences."""
    return f"{model} beside {staging}"


def compared_pairs(models: Iterable[str], subject: str) -> list[tuple[str, str]]:
    """Each of our models against each staging system, and then the subject against the rest."""
    keys = sorted(models, key=lambda model: model != subject)
    against_staging = [(ours, other) for other in filter(is_staging, keys) for ours in keys if ours in OUR_MODELS]
    against_rest = [(subject, other) for other in keys if other != subject]
    return list(dict.fromkeys([*against_staging, *against_rest]))
