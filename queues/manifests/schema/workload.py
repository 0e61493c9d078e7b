from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Raw, field

from queues.manifests.errors import refuse_unless
from queues.manifests.limits import MAX_REPLICAS
from queues.manifests.quantities import Amounts, parse_duration
from queues.manifests.schema import annotations
from queues.manifests.schema.base import (
    UNREAD,
    Count,
    Int32,
    Lenient,
    Positive,
    Status,
    Strict,
    Time,
    Unread,
    refuse_repeats,
)
from queues.manifests.schema.kueue import KueueObject
from queues.manifests.schema.pods import PodSpec, Toleration


class SliceLayer(Strict):
    topology: str
    size: Positive


class TopologyRequest(Strict):
    required: str | None = None
    preferred: str | None = None
    unconstrained: bool | None = None
    pod_set_slice_required_topology: str | None = None
    pod_set_slice_size: Positive | None = None
    podset_slice_required_topology_constraints: tuple[SliceLayer, ...] = ()
    pod_set_group_name: str | None = None
    pod_index_label: str | None = None
    sub_group_index_label: str | None = None
    sub_group_count: int | None = None

    @property
    def layers(self) -> tuple[SliceLayer, ...]:
        """Slices, widest first, in whichever of the two forms they were given."""
        if self.pod_set_slice_required_topology:
            return (SliceLayer(self.pod_set_slice_required_topology, self.pod_set_slice_size or 1),)
        return self.podset_slice_required_topology_constraints

    @property
    def asks(self) -> bool:
        """Every Job's pod set has a topologyRequest, most with nothing but an index label."""
        stated = (self.required, self.preferred, self.unconstrained, self.pod_set_slice_size)
        return bool(self.layers) or any(value is not None for value in stated)


class PodSetTemplate(Strict):
    spec: PodSpec = field(default_factory=PodSpec)
    metadata: Unread = UNREAD


class PodSet(Strict):
    template: PodSetTemplate
    name: str = "main"
    count: Count = 1
    min_count: Positive | None = None
    topology_request: TopologyRequest | None = None


MAX_POD_SETS = 18
PodSets = Annotated[tuple[PodSet, ...], Meta(min_length=1, max_length=MAX_POD_SETS)]


def validate_pod_sets(pod_sets: PodSets) -> None:
    refuse_repeats([pod_set.name for pod_set in pod_sets], "spec.podSets[].name")
    shrinkable = sum(pod_set.min_count is not None for pod_set in pod_sets)
    refuse_unless(shrinkable <= 1, "spec.podSets", "only one pod set may have a minCount")
    for index, pod_set in enumerate(pod_sets):
        path = f"spec.podSets[{index}]"
        refuse_unless(pod_set.count <= MAX_REPLICAS, f"{path}.count", f"must not exceed {MAX_REPLICAS:,}")
        refuse_unless((pod_set.min_count or 0) <= pod_set.count, f"{path}.minCount", "must not exceed count")
        pod_set.template.spec.validate(f"{path}.template.spec")


class PriorityClassRef(Strict):
    name: str
    group: str = ""
    kind: str = ""


class WorkloadSpec(Strict):
    # Thousands of Workloads have equal pod sets, so the decoder reads each distinct text once and fills in `pod_sets`.
    pod_sets_json: Raw = field(name="podSets")
    pod_sets: PodSets = field(default=(), name="$podSets")
    queue_name: str = ""
    priority: Int32 | None = None
    active: bool = True
    maximum_execution_time_seconds: Positive | None = None
    priority_class_ref: PriorityClassRef | None = None
    priority_class_name: str = ""
    priority_class_source: Unread = UNREAD
    preemption_gates: Unread = UNREAD

    @property
    def priority_class(self) -> str:
        return self.priority_class_ref.name if self.priority_class_ref else self.priority_class_name


class DomainAssignment(Lenient):
    values: tuple[str, ...]
    count: Count


class PackedNames(Lenient):
    roots: tuple[str, ...]
    prefix: str = ""
    suffix: str = ""


class LevelValues(Lenient):
    universal: str = ""
    individual: PackedNames | None = None


class PodCounts(Lenient):
    universal: Count = 0
    individual: tuple[Count, ...] = ()


class AssignmentSlice(Lenient):
    domain_count: Annotated[int, Meta(ge=0, le=100_000)]
    values_per_level: tuple[LevelValues, ...]
    pod_counts: PodCounts

    def __post_init__(self) -> None:
        lists = [level.individual.roots for level in self.values_per_level if level.individual]
        if any(len(each) != self.domain_count for each in [*lists, *filter(None, [self.pod_counts.individual])]):
            raise ValueError("each list must have domainCount entries")


class TopologyAssignment(Lenient):
    levels: tuple[str, ...] = ()
    domains: tuple[DomainAssignment, ...] = ()
    slices: tuple[AssignmentSlice, ...] = ()

    def pods_by_domain(self) -> Iterator[tuple[tuple[str, ...], int]]:
        yield from ((domain.values, domain.count) for domain in self.domains)
        for packed in self.slices:
            counts = packed.pod_counts
            for index in range(packed.domain_count):
                values = tuple(
                    f"{names.prefix}{names.roots[index]}{names.suffix}"
                    if (names := level.individual)
                    else level.universal
                    for level in packed.values_per_level
                )
                yield values, counts.individual[index] if counts.individual else counts.universal


class PodSetAssignment(Lenient):
    name: str = "main"
    count: Count | None = None
    flavors: dict[str, str] = {}
    resource_usage: Amounts = field(default_factory=Amounts)
    topology_assignment: TopologyAssignment | None = None
    delayed_topology_request: str = ""


class RecordedAdmission(Lenient):
    cluster_queue: str
    pod_set_assignments: tuple[PodSetAssignment, ...] = ()


class PodSetUpdate(Lenient):
    name: str = ""
    node_selector: dict[str, str] = {}
    tolerations: tuple[Toleration, ...] = ()


class CheckState(Lenient):
    name: str
    state: str = "Pending"
    message: str = ""
    last_transition_time: Time | None = None
    requeue_after_seconds: Count = 0
    pod_set_updates: tuple[PodSetUpdate, ...] = ()


class ReclaimablePods(Lenient):
    name: str
    count: Count


class UnhealthyNode(Lenient):
    name: str = ""


class RequeueState(Lenient):
    count: Count = 0
    requeue_at: Time | None = None


class Evictions(Lenient):
    reason: str = ""
    count: Count = 0


class SchedulingStats(Lenient):
    evictions: tuple[Evictions, ...] = ()


class WorkloadStatus(Status):
    admission: RecordedAdmission | None = None
    admission_checks: tuple[CheckState, ...] = ()
    reclaimable_pods: tuple[ReclaimablePods, ...] = ()
    requeue_state: RequeueState | None = None
    unhealthy_nodes: tuple[UnhealthyNode, ...] = ()
    cluster_name: str = ""
    nominated_cluster_names: tuple[str, ...] = ()
    accumulated_past_execution_time_seconds: Count = 0
    v1beta1_past_execution: Count = field(default=0, name="accumulatedPastExexcutionTimeSeconds")
    scheduling_stats: SchedulingStats | None = None

    def unready(self, checks: list[str]) -> list[str]:
        ready = {check.name for check in self.admission_checks if check.state == "Ready"}
        return [name for name in checks if name not in ready]

    @property
    def preemptions(self) -> int:
        evictions = self.scheduling_stats.evictions if self.scheduling_stats else ()
        return sum(each.count for each in evictions if each.reason == "Preempted")

    @property
    def past_execution_seconds(self) -> int:
        return self.accumulated_past_execution_time_seconds or self.v1beta1_past_execution


class Workload(KueueObject):
    namespaced = True
    annotation_parsers = {annotations.RUNTIME: parse_duration}

    spec: WorkloadSpec
    status: WorkloadStatus | None = None

    def validate(self) -> None:
        super().validate()
        if self.spec.priority is None:
            refuse_unless(not self.spec.priority_class, "spec.priority", "is needed when a priority class is named")
