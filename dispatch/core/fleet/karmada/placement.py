"""Where a binding's replicas go, and the working behind it."""

from dataclasses import dataclass, field
from typing import Literal

from queues.manifests.schema.karmada import PlacementSpec, Strategy

# Why Karmada schedules a binding again, then why it does not.
Trigger = Literal[
    "New",
    "PlacementChanged",
    "ReplicasChanged",
    "Rebalance",
    "AlwaysScheduled",
    "ClusterDeleted",
    "Settled",
    "Suspended",
    "OtherScheduler",
    "NoPlacement",
]
Filter = Literal["", "Deleting", "Evicting", "Affinity", "NoLocation", "ApiMissing", "Taint"]


class Unschedulable(Exception):
    """An attempt that fails. Karmada tries the next group, if there is one."""


@dataclass(slots=True)
class ClusterWorking:
    name: str
    # Why it is no candidate, and the affinity's part, the location, the kind or the taint concerned.
    filtered: Filter
    detail: str
    # How many more replicas fit, and the resource that runs out first.
    estimate: int
    scarcest: str
    held: int
    # Its overflow tier.
    tier: int
    selected: bool = False
    # Its weight in the division, that weight's fraction of all, and the replicas it ends with.
    weight: int = 0
    share: float = 0.0
    replicas: int = 0
    current: bool = False

    @property
    def reach(self) -> int:
        return self.estimate + self.held


@dataclass(slots=True)
class Placement:
    namespace: str
    name: str
    # The kind and name of its workload.
    kind: str
    workload: str
    replicas: int
    # What one replica asks: CPU in millicores, the rest in whole units.
    request: dict[str, int]
    spec: PlacementSpec
    strategy: Strategy
    # As `PropagationPolicy web/nginx`; empty where it is not known.
    policy: str
    previous: dict[str, int]
    trigger: Trigger
    rescheduled: bool
    clusters: dict[str, int] = field(default_factory=dict)
    error: str | None = None
    # Whether the failure also takes away the replicas that it had.
    evicted: bool = False
    # The ordered group in use, and why each group before it failed.
    group: str = ""
    failed_groups: dict[str, str] = field(default_factory=dict)
    # Every cluster, by name. For a binding that stays put, nothing is selected or weighed.
    working: list[ClusterWorking] = field(default_factory=list)
