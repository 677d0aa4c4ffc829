"""What the user and the log are told of an error."""

import logging
import traceback

from survpath.errors import DataError


def explained(error: Exception, otherwise: str = "Something went wrong; the server's log says where.") -> str:
    """A fault of ours is logged by its place but not its message, which could quote patient data."""
    if isinstance(error, DataError):
        return str(error)
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("survpath").error("%s in a request\n%s", type(error).__name__, frames)
    return otherwise
