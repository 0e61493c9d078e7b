"""For each strategy that Kueue does not ship: the nearest configuration that a given release accepts."""

from dispatch.analysis.versions import MODELLED, release
from queues.manifests.schema.configuration import ORDERED

_UNKNOWN = " The snapshot does not say which release runs, and this needs {}."


def nearest(strategy: str, version: str | None) -> str:
    """`strategy` is a queueing strategy, an admission mode or a dispatcher's name. The answer is a sentence."""
    theirs = release(version) if version else MODELLED
    opening = f"Nearest in Kueue {version}: " if version else "Nearest in Kueue: "
    if strategy == "StrictFIFOPerFlavor":
        return f"{opening}BestEffortFIFO, or one ClusterQueue per flavor in a cohort."
    if strategy == "WeightedShare":
        if theirs < (0, 15):
            return f"{opening}one ClusterQueue per team in a cohort. Admission fair sharing is on by default from 0.15."
        return f"{opening}UsageBasedAdmissionFairSharing with the same weights." + _UNKNOWN.format("0.15") * (
            not version
        )
    if strategy != ORDERED:
        return f"{opening}the all-at-once dispatcher, under which the workers race."
    if theirs >= (0, 19):
        return (
            f"{opening}the incremental dispatcher with stepSize: 1 and the preferred worker listed first; its wait is "
            "fixed at five minutes." + _UNKNOWN.format("0.19") * (not version)
        )
    today = "the incremental dispatcher, three workers at a time by name" if theirs >= (0, 13) else "all at once"
    return f"{opening}{today}. stepSize and list order need 0.19."
