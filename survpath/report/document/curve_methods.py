"""How a node's survival was estimated, which is the same for both kinds of map."""

from survpath import formatting
from survpath.cohort.endpoint import Endpoint
from survpath.cohort.group import FEWEST_FOR_ESTIMATES


def curve_methods(endpoint: Endpoint) -> str:
    return (
        f"{formatting.sentence_case(endpoint.survival)} was estimated by the Kaplan-Meier method with log-log 95% "
        "intervals, from the visit that put the patient in the node or group. Groups of under "
        f"{FEWEST_FOR_ESTIMATES} patients were given no estimates."
    )
