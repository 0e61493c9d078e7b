"""What a workload asks for, whichever queue it is in."""

from collections.abc import Hashable

from msgspec import Struct

from queues.manifests.schema.pods import PodSpec
from queues.manifests.schema.workload import TopologyRequest


class Obstacle(Struct, frozen=True):
    """Something other than quota that keeps a workload waiting."""

    code: str
    subject: str = ""
    detail: str = ""


class PodSetDemand(Struct, eq=False):
    name: str
    spec_count: int
    count: int  # less the reclaimable pods
    min_count: int | None
    per_pod: dict[str, int]  # what quota is charged
    on_node: dict[str, int]  # what a Node gives up: no exclusions or transformations, and one `pods`
    pod: PodSpec
    topology: TopologyRequest | None


class Demand(Struct, eq=False):
    pod_sets: tuple[PodSetDemand, ...]
    totals: dict[str, int]
    # Equal for look-alikes of one priority.
    likeness: Hashable
    violation: Obstacle | None
    # The LimitRange that supplied each resource which the pods do not name themselves.
    defaulted: dict[str, str]

    @property
    def pods(self) -> int:
        return sum(pod_set.count for pod_set in self.pod_sets)
