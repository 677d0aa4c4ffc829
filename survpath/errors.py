"""The one error that users can act on."""


class DataError(ValueError):
    """Bad input. The message names the column, row, patient or setting, and the remedy."""
