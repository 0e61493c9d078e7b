"""Karmada's clusters, policies and bindings."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from queues.manifests import limits
from queues.manifests.errors import refuse_unless
from queues.manifests.quantities import Amounts, Quantity
from queues.manifests.schema.base import (
    UNREAD,
    Count,
    Int32,
    KubeObject,
    LabelSelector,
    Lenient,
    Strict,
    Time,
    Unread,
    refuse_repeats,
)
from queues.manifests.schema.pods import Taint, Toleration

APPLIED_PLACEMENT = "policy.karmada.io/applied-placement"

Strategy = Literal["Duplicated", "Static", "Dynamic", "Aggregated"]
Replicas = Annotated[int, Meta(ge=0, le=limits.MAX_REPLICAS)]


class ModelRange(Lenient):
    name: str
    min: Quantity


class ResourceModel(Lenient):
    grade: Count = 0
    ranges: tuple[ModelRange, ...] = ()


class ClusterSpec(Lenient):
    provider: str = ""
    region: str = ""
    zones: tuple[str, ...] = ()
    zone: Unread = UNREAD
    taints: tuple[Taint, ...] = ()
    resource_models: tuple[ResourceModel, ...] = ()

    def located(self, key: str) -> tuple[str, ...]:
        """Its providers, regions or zones."""
        return self.zones if key == "zone" else tuple(filter(None, [self.region if key == "region" else self.provider]))


class ApiResource(Lenient):
    kind: str


class ApiEnablement(Lenient):
    group_version: str
    resources: tuple[ApiResource, ...] = ()


class GradeCount(Lenient):
    grade: Count = 0
    count: Count = 0


class ResourceSummary(Lenient):
    allocatable: Amounts = field(default_factory=Amounts)
    allocated: Amounts = field(default_factory=Amounts)
    allocating: Amounts = field(default_factory=Amounts)
    allocatable_modelings: tuple[GradeCount, ...] = ()


class ClusterStatus(Lenient):
    api_enablements: tuple[ApiEnablement, ...] = ()
    resource_summary: ResourceSummary | None = None


class Cluster(KubeObject):
    group = "cluster.karmada.io"
    labels_read = True

    spec: ClusterSpec = field(default_factory=ClusterSpec)
    status: ClusterStatus = field(default_factory=ClusterStatus)


class FieldRequirement(Strict):
    key: Literal["provider", "region", "zone"]
    operator: Literal["In", "NotIn"]
    values: tuple[str, ...] = ()


class FieldSelector(Strict):
    match_expressions: tuple[FieldRequirement, ...] = ()


class ClusterAffinity(Strict):
    label_selector: LabelSelector | None = None
    field_selector: FieldSelector | None = None
    cluster_names: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def mismatch(self, cluster: Cluster) -> str:
        """The part that rules a cluster out; empty where it matches."""
        if cluster.metadata.name in self.exclude:
            return "exclude"
        if self.cluster_names and cluster.metadata.name not in self.cluster_names:
            return "clusterNames"
        if self.label_selector and not self.label_selector.matches(cluster.metadata.labels):
            return "labelSelector"
        if self.field_selector:
            for each in self.field_selector.match_expressions:
                if any(value in each.values for value in cluster.spec.located(each.key)) != (each.operator == "In"):
                    return "fieldSelector"
        return ""


class NamedAffinity(ClusterAffinity, kw_only=True):
    affinity_name: str


class AffinityGroup(NamedAffinity, kw_only=True):
    overflow_affinities: tuple[NamedAffinity, ...] = ()


class Spread(Strict):
    spread_by_field: Literal["", "cluster", "region", "zone", "provider"] = ""
    spread_by_label: str = ""
    min_groups: Count = 1
    max_groups: Count = 0

    def __post_init__(self) -> None:
        self.min_groups = self.min_groups or 1
        if not self.spread_by_field and not self.spread_by_label:
            self.spread_by_field = "cluster"


class StaticWeight(Strict):
    target_cluster: ClusterAffinity
    weight: Annotated[int, Meta(ge=1, le=2**63 - 1)]


class WeightPreference(Strict):
    static_weight_list: tuple[StaticWeight, ...] = ()
    dynamic_weight: Literal["", "AvailableReplicas"] = ""


class ReplicaScheduling(Strict):
    replica_scheduling_type: Literal["Duplicated", "Divided"] = "Divided"
    replica_division_preference: Literal["", "Aggregated", "Weighted"] = ""
    weight_preference: WeightPreference | None = None

    def __post_init__(self) -> None:
        if self.replica_scheduling_type == "Divided" and not self.replica_division_preference:
            self.replica_division_preference = "Weighted"


class PlacementSpec(Strict):
    """With the defaults that Karmada's webhook fills in, so that equal placements compare as equal."""

    cluster_affinity: ClusterAffinity | None = None
    cluster_affinities: tuple[AffinityGroup, ...] = ()
    cluster_tolerations: tuple[Toleration, ...] = ()
    spread_constraints: tuple[Spread, ...] = ()
    replica_scheduling: ReplicaScheduling | None = None
    workload_affinity: dict[str, Any] | None = None

    @property
    def weights(self) -> WeightPreference | None:
        return self.replica_scheduling.weight_preference if self.replica_scheduling else None

    @property
    def strategy(self) -> Strategy:
        scheduling = self.replica_scheduling
        if scheduling is None or scheduling.replica_scheduling_type == "Duplicated":
            return "Duplicated"
        if scheduling.replica_division_preference == "Aggregated":
            return "Aggregated"
        return "Dynamic" if self.weights and self.weights.dynamic_weight else "Static"

    def cluster_names(self) -> Iterator[tuple[str, str]]:
        """Each cluster that is named, after the field that names it."""
        groups = self.cluster_affinities
        static = self.weights.static_weight_list if self.weights else ()
        affinities: dict[str, list[Any]] = {
            "clusterAffinity": [self.cluster_affinity] if self.cluster_affinity else [],
            "clusterAffinities[]": [each for group in groups for each in (group, *group.overflow_affinities)],
            "replicaScheduling.weightPreference.staticWeightList[].targetCluster": [
                each.target_cluster for each in static
            ],
        }
        for place, listed in affinities.items():
            for affinity in listed:
                yield from ((f"{place}.clusterNames", name) for name in affinity.cluster_names)
                yield from ((f"{place}.exclude", name) for name in affinity.exclude)

    def validate(self, path: str) -> None:
        groups, place = self.cluster_affinities, f"{path}.clusterAffinities"
        refuse_unless(not (groups and self.cluster_affinity), place, "cannot go with clusterAffinity")
        refuse_repeats([group.affinity_name for group in groups], f"{place}[].affinityName")
        for index, group in enumerate(groups):
            if group.overflow_affinities:
                where = f"{place}[{index}].overflowAffinities"
                by_room = self.strategy in ("Dynamic", "Aggregated")
                refuse_unless(by_room, where, "needs dynamicWeight or Aggregated division")
                own = group.label_selector or group.field_selector or group.cluster_names or group.exclude
                refuse_unless(own, where, "needs a group that has an affinity of its own")
        for index, toleration in enumerate(self.cluster_tolerations):
            where = f"{path}.clusterTolerations[{index}].operator"
            refuse_unless(toleration.operator not in ("Lt", "Gt"), where, "must be Equal or Exists")
        place = f"{path}.spreadConstraints"
        for index, each in enumerate(self.spread_constraints):
            where = f"{place}[{index}]"
            refuse_unless(not 0 < each.max_groups < each.min_groups, f"{where}.maxGroups", "is below minGroups")
            both = each.spread_by_field and each.spread_by_label
            refuse_unless(not both, f"{where}.spreadByLabel", "cannot go with spreadByField")
        fields: list[str] = [each.spread_by_field for each in self.spread_constraints if each.spread_by_field]
        refuse_repeats(fields, f"{place}[].spreadByField")
        refuse_unless(not fields or "cluster" in fields, place, "needs one with spreadByField: cluster as well")


class ResourceSelector(Strict):
    api_version: str
    kind: str
    namespace: str = ""
    name: str = ""
    label_selector: LabelSelector | None = None


class PolicySpec(Strict):
    resource_selectors: Annotated[tuple[ResourceSelector, ...], Meta(min_length=1)]
    placement: PlacementSpec = field(default_factory=PlacementSpec)
    priority: Int32 = 0
    scheduler_name: str = ""
    activation_preference: Literal["", "Lazy"] = ""
    preemption: Literal["Never", "Always"] = "Never"
    association: Unread = UNREAD
    propagate_deps: Unread = UNREAD
    dependent_overrides: Unread = UNREAD
    failover: Unread = UNREAD
    conflict_resolution: Unread = UNREAD
    suspension: Unread = UNREAD
    preserve_resources_on_deletion: Unread = UNREAD
    schedule_priority: Unread = UNREAD


class Policy(KubeObject, kw_only=True):
    group = "policy.karmada.io"
    kept_whole = True

    spec: PolicySpec

    def validate(self) -> None:
        self.spec.placement.validate("spec.placement")

    def oddities(self) -> list[str]:
        return [
            f"spec.placement.{place}: {name[:80]!r} matches no cluster; does each name have a `-` before it?"
            for place, name in self.spec.placement.cluster_names()
            if " " in name or "," in name
        ]


class PropagationPolicy(Policy):
    namespaced = True


class ClusterPropagationPolicy(Policy):
    pass


class ObjectReference(Lenient):
    api_version: str
    kind: str
    name: str
    namespace: str = ""
    uid: str = ""


class ReplicaRequirements(Lenient):
    resource_request: Amounts = field(default_factory=Amounts)


class TargetCluster(Lenient):
    name: str
    replicas: Replicas = 0


class EvictionTask(Lenient):
    from_cluster: str


class BindingSuspension(Lenient):
    scheduling: bool = False


class Component(Lenient):
    name: str = ""


class BindingSpec(Lenient):
    resource: ObjectReference
    replicas: Replicas = 0
    replica_requirements: ReplicaRequirements | None = None
    clusters: tuple[TargetCluster, ...] = ()
    # One that exists only because another object depends on it has none.
    placement: PlacementSpec | None = None
    graceful_eviction_tasks: tuple[EvictionTask, ...] = ()
    scheduler_name: str = ""
    reschedule_triggered_at: Time | None = None
    suspension: BindingSuspension | None = None
    components: tuple[Component, ...] = ()


class BindingStatus(Lenient):
    scheduler_observing_affinity_name: str = ""
    last_scheduled_time: Time | None = None


class Binding(KubeObject, kw_only=True):
    group = "work.karmada.io"

    spec: BindingSpec
    status: BindingStatus = field(default_factory=BindingStatus)

    def validate(self) -> None:
        refuse_unless(self.version == "v1alpha2", "apiVersion", f"must be {self.group}/v1alpha2")


class ResourceBinding(Binding):
    namespaced = True


class ClusterResourceBinding(Binding):
    pass


class RebalancerSpec(Lenient):
    workloads: tuple[ObjectReference, ...]


class RebalancerStatus(Lenient):
    finish_time: Time | None = None


class WorkloadRebalancer(KubeObject):
    group = "apps.karmada.io"
    kept_whole = True

    spec: RebalancerSpec
    status: RebalancerStatus = field(default_factory=RebalancerStatus)
