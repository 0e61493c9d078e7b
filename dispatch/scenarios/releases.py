"""What each release of Kueue accepts, and its nearest configuration to each strategy that it does not ship."""

import re

from queues.manifests.schema.configuration import ORDERED

Release = tuple[int, ...]

MODELLED_VERSION = "0.19.2"
MODELLED: Release = (0, 19)
INCREMENTAL_SINCE: Release = (0, 13)
USAGE_SHARING_SINCE: Release = (0, 15)
STEP_SIZE_SINCE: Release = (0, 19)

BY_USAGE = "UsageBasedAdmissionFairSharing"
PER_FLAVOR = "StrictFIFOPerFlavor"
WEIGHTED_SHARE = "WeightedShare"
PROPOSED = (PER_FLAVOR, WEIGHTED_SHARE)


def release(version: str) -> Release:
    return tuple(int(part) for part in re.findall(r"\d+", version)[:3])


def in_place_of(strategy: str, theirs: Release) -> str:
    """`strategy` is a queueing strategy, an admission mode or a dispatcher's name."""
    if strategy == PER_FLAVOR:
        return "BestEffortFIFO, or one ClusterQueue per flavor in a cohort"
    if strategy == WEIGHTED_SHARE:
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
