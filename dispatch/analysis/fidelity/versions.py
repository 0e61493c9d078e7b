"""What differs between the modelled Kueue and other releases, gates and our own proposals."""

import re
from collections.abc import Mapping

from dispatch.core.site import Site
from dispatch.scenarios.releases import MODELLED, PROPOSED, Release, release
from queues.manifests.schema.configuration import INCREMENTAL

_ON_BY_DEFAULT = {
    "AdmissionFairSharing",
    "FlavorFungibility",
    "HierarchicalCohorts",
    "LendingLimit",
    "LocalQueueDefaulting",
    "MultiKueue",
    "PartialAdmission",
    "PrioritySortingWithinCohort",
    "TopologyAwareScheduling",
}
_HARMLESS = re.compile("Metric|Visibility|ObjectRetention|TLS|Labels|ManagedBy|Patch")


def deciding_gates(gates: Mapping[str, bool]) -> list[str]:
    """Those that are not known to be harmless or at their default."""
    return [
        f"{name}={str(on).lower()}"
        for name, on in sorted(gates.items())
        if not _HARMLESS.search(name) and not (on and name in _ON_BY_DEFAULT)
    ]


def differences(version: str, site: Site) -> list[str] | None:
    """How that release decides otherwise, of what this cluster uses. None where it is the modelled one."""
    theirs, queues = release(version), site.cluster.queues.values()
    fair = bool(site.cluster.rules.fair_strategies)
    preempts = any(queue.preempts_own or queue.reclaims for queue in queues)
    several_flavors = any(len(group.flavors) > 1 for queue in queues for group in queue.groups)
    changes: list[tuple[Release, bool, str]] = [
        ((0, 15), preempts, "a workload that has preempted does not stay at the head"),
        ((0, 15), any(queue.only_topology_flavors for queue in queues), "unconstrained pods go to the roomiest Nodes"),
        (
            (0, 16),
            site.name == "manager",
            "the first worker to reserve quota wins, and an eviction there does not reach the manager",
        ),
        (
            (0, 17),
            any(queue.spec.flavor_fungibility.preference for queue in queues),
            "the two flavorFungibility preferences are swapped",
        ),
        ((0, 17), fair, "fair sharing does not put non-borrowers first"),
        ((0, 18), any(queue.line.has_sticky_head for queue in queues), "look-alike workloads are each tried"),
        ((0, 19), several_flavors, "selectors are matched on the label keys of every flavor in the group"),
        (
            (0, 19),
            site.objects.configuration.multi_kueue.dispatcher_name == INCREMENTAL,
            "the incremental dispatcher goes three at a time, in alphabetical order",
        ),
        ((0, 19, 1), several_flavors, "a skipped workload starts its flavor scan afresh"),
    ]
    if theirs[:2] == MODELLED and theirs != (0, 19, 0):
        return None
    return [text for since, is_used, text in changes if is_used and theirs < since]


def proposed_in(site: Site) -> list[str]:
    specs = [queue.spec for queue in site.cluster.queues.values()]
    used = {spec.queueing_strategy for spec in specs} | {spec.admission_mode for spec in specs}
    return [name for name in PROPOSED if name in used]
