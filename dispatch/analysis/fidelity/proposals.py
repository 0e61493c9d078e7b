"""For each strategy that Kueue does not ship: the nearest configuration that a given release accepts."""

from dispatch.analysis.fidelity.versions import MODELLED, Release, release
from queues.manifests.schema.configuration import ORDERED

STEP_SIZE_SINCE: Release = (0, 19)
USAGE_SHARING_SINCE: Release = (0, 15)


def in_place_of(strategy: str, theirs: Release) -> str:
    """`strategy` is a queueing strategy, an admission mode or a dispatcher's name."""
    if strategy == "StrictFIFOPerFlavor":
        return "BestEffortFIFO, or one ClusterQueue per flavor in a cohort"
    if strategy == "WeightedShare":
        if theirs < USAGE_SHARING_SINCE:
            return "the queue as it is, or one for each team in a cohort; admission fair sharing is on only from 0.15"
        return "UsageBasedAdmissionFairSharing with the same weights"
    if strategy != ORDERED:
        return "all-at-once dispatch"
    if theirs < STEP_SIZE_SINCE:
        return "all-at-once dispatch, as stepSize and list order need 0.19"
    return "the incremental dispatcher with stepSize: 1, whose wait is fixed at five minutes"


def nearest(strategy: str, version: str | None) -> str:
    """As a sentence. Where nothing says which release runs, it is taken to be the modelled one."""
    named = version or f"{'.'.join(map(str, MODELLED))} (assumed)"
    return f"Nearest in Kueue {named}: {in_place_of(strategy, release(version or '') or MODELLED)}."
