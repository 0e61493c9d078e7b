"""Kueue's configuration objects. Where v1beta1 has another name for a field, a property joins the two."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from queues.manifests.errors import refuse_unless
from queues.manifests.quantities import NANO, Amounts, Quantity, parse_amounts, parse_duration
from queues.manifests.schema import annotations
from queues.manifests.schema.base import (
    UNREAD,
    Int32,
    KubeObject,
    LabelSelector,
    LabelValue,
    Lenient,
    Metadata,
    Name,
    Status,
    Strict,
    Unread,
    refuse_repeats,
)
from queues.manifests.schema.pods import Taint, Toleration

GROUP = "kueue.x-k8s.io"
MULTIKUEUE_CONTROLLER = f"{GROUP}/multikueue"
PROVISIONING_CONTROLLER = f"{GROUP}/provisioning-request"
ORIGIN = f"{GROUP}/multikueue-origin"  # the label of a copy on a worker
HOSTNAME = "kubernetes.io/hostname"

StopPolicy = Literal["None", "Hold", "HoldAndDrain"]


class KueueObject(KubeObject, kw_only=True):
    group = GROUP
    kept_whole = True


class FairSharing(Strict):
    weight: Quantity | None = None


class Weighted(Strict):
    fair_sharing: FairSharing | None = None

    @property
    def weight(self) -> float:
        weight = self.fair_sharing.weight if self.fair_sharing else None
        return 1.0 if weight is None else weight / NANO

    def validate_weight(self) -> None:
        refuse_unless(self.weight == 0 or self.weight > 1e-9, "spec.fairSharing.weight", "must be 0 or above 1e-9")


class ResourceQuota(Strict):
    name: str
    nominal_quota: Quantity
    borrowing_limit: Quantity | None = None
    lending_limit: Quantity | None = None


class FlavorQuotas(Strict):
    name: Name
    resources: Annotated[tuple[ResourceQuota, ...], Meta(min_length=1, max_length=64)]


class ResourceGroup(Strict):
    covered_resources: Annotated[tuple[str, ...], Meta(min_length=1, max_length=64)]
    flavors: Annotated[tuple[FlavorQuotas, ...], Meta(min_length=1, max_length=64)]


class QuotaSpec(Weighted):
    resource_groups: Annotated[tuple[ResourceGroup, ...], Meta(max_length=16)] = ()

    @property
    def flavor_names(self) -> list[str]:
        return [flavor.name for group in self.resource_groups for flavor in group.flavors]

    def validate_quotas(self, parent: str, *, is_queue: bool) -> None:
        self.validate_weight()
        covered = [resource for group in self.resource_groups for resource in group.covered_resources]
        refuse_repeats(covered, "spec.resourceGroups[].coveredResources")
        refuse_repeats(self.flavor_names, "spec.resourceGroups[].flavors")
        refuse_unless(len(covered) <= 256, "spec.resourceGroups", "must cover at most 256 resources")
        refuse_unless(len(self.flavor_names) <= 256, "spec.resourceGroups", "must list at most 256 flavors")
        for g, group in enumerate(self.resource_groups):
            pairs = len(group.flavors) * len(group.covered_resources)
            refuse_unless(pairs <= 512, f"spec.resourceGroups[{g}]", "must have at most 512 flavor-resource pairs")
            for f, flavor in enumerate(group.flavors):
                path = f"spec.resourceGroups[{g}].flavors[{f}].resources"
                refuse_unless(
                    tuple(quota.name for quota in flavor.resources) == group.covered_resources,
                    path,
                    f"must list the coveredResources, in their order: {', '.join(group.covered_resources)}",
                )
                for r, quota in enumerate(flavor.resources):
                    _validate_quota(quota, f"{path}[{r}]", parent, is_queue)


def _validate_quota(quota: ResourceQuota, path: str, parent: str, is_queue: bool) -> None:
    refuse_unless(quota.nominal_quota >= 0, f"{path}.nominalQuota", "must not be negative")
    for name, limit in (("borrowingLimit", quota.borrowing_limit), ("lendingLimit", quota.lending_limit)):
        if limit is not None:
            refuse_unless(limit >= 0, f"{path}.{name}", "must not be negative")
            refuse_unless(parent, f"{path}.{name}", "needs a cohort" if is_queue else "needs a parent cohort")
    if is_queue and quota.lending_limit is not None:
        refuse_unless(
            quota.lending_limit <= quota.nominal_quota, f"{path}.lendingLimit", "must not exceed nominalQuota"
        )


class BorrowWithinCohort(Strict):
    policy: Literal["Never", "LowerPriority"] = "Never"
    max_priority_threshold: Int32 | None = None


class Preemption(Strict):
    within_cluster_queue: Literal["Never", "LowerPriority", "LowerOrNewerEqualPriority"] = "Never"
    reclaim_within_cohort: Literal["Never", "LowerPriority", "Any"] = "Never"
    borrow_within_cohort: BorrowWithinCohort = field(default_factory=BorrowWithinCohort)


class FlavorFungibility(Strict):
    when_can_borrow: Literal["MayStopSearch", "TryNextFlavor", "Borrow"] = "MayStopSearch"
    when_can_preempt: Literal["MayStopSearch", "TryNextFlavor", "Preempt"] = "TryNextFlavor"
    preference: Literal["BorrowingOverPreemption", "PreemptionOverBorrowing"] | None = None


class CheckRule(Strict):
    name: Name
    on_flavors: tuple[Name, ...] = ()


class ChecksStrategy(Strict):
    admission_checks: tuple[CheckRule, ...] = ()


class AdmissionScope(Strict):
    admission_mode: Literal["NoAdmissionFairSharing", "UsageBasedAdmissionFairSharing", "WeightedShare"]


class ClusterQueueSpec(QuotaSpec):
    cohort_name: str = ""
    cohort: str = ""
    queueing_strategy: Literal["BestEffortFIFO", "StrictFIFO", "StrictFIFOPerFlavor"] = "BestEffortFIFO"
    namespace_selector: LabelSelector | None = None
    flavor_fungibility: FlavorFungibility = field(default_factory=FlavorFungibility)
    preemption: Preemption = field(default_factory=Preemption)
    admission_checks: tuple[Name, ...] = ()
    admission_checks_strategy: ChecksStrategy = field(default_factory=ChecksStrategy)
    stop_policy: StopPolicy = "None"
    admission_scope: AdmissionScope | None = None
    concurrent_admission_policy: Unread = UNREAD

    @property
    def parent(self) -> str:
        return self.cohort_name or self.cohort

    @property
    def checks(self) -> tuple[CheckRule, ...]:
        return tuple(map(CheckRule, self.admission_checks)) or self.admission_checks_strategy.admission_checks

    @property
    def admission_mode(self) -> str:
        return self.admission_scope.admission_mode if self.admission_scope else "NoAdmissionFairSharing"


class ResourceUsage(Lenient):
    name: str
    total: Quantity | None = None


class FlavorUsage(Lenient):
    name: str
    resources: tuple[ResourceUsage, ...] = ()


class ClusterQueueStatus(Status):
    flavors_reservation: tuple[FlavorUsage, ...] = ()
    pending_workloads: int | None = None
    reserving_workloads: int | None = None
    fair_sharing: dict[str, Any] | None = None


class ClusterQueue(KueueObject):
    annotation_parsers = {annotations.SHARE_PREEMPTION: annotations.parse_flag}

    spec: ClusterQueueSpec = field(default_factory=ClusterQueueSpec)
    status: ClusterQueueStatus | None = None

    def validate(self) -> None:
        super().validate()
        spec, preemption, fungibility = self.spec, self.spec.preemption, self.spec.flavor_fungibility
        if self.version == "v1beta2":
            refuse_unless(not spec.cohort, "spec.cohort", "is called cohortName in v1beta2")
            refuse_unless(not spec.admission_checks, "spec.admissionChecks", "is admissionChecksStrategy in v1beta2")
            for name, value in (("Borrow", fungibility.when_can_borrow), ("Preempt", fungibility.when_can_preempt)):
                refuse_unless(
                    value != name, f"spec.flavorFungibility.whenCan{name}", f"{name} is MayStopSearch in v1beta2"
                )
        else:
            refuse_unless(not spec.cohort_name, "spec.cohortName", f"is called cohort in {self.version}")
        spec.validate_quotas(spec.parent, is_queue=True)
        refuse_unless(
            preemption.borrow_within_cohort.policy == "Never" or preemption.reclaim_within_cohort != "Never",
            "spec.preemption.borrowWithinCohort",
            "needs a reclaimWithinCohort other than Never",
        )
        refuse_unless(
            not fungibility.preference
            or fungibility.when_can_borrow == fungibility.when_can_preempt == "TryNextFlavor",
            "spec.flavorFungibility.preference",
            "needs both whenCanBorrow and whenCanPreempt to be TryNextFlavor",
        )
        if self.status:
            return  # Kueue before 0.18 accepted what follows, so a queue that a cluster has reconciled may have it
        for rule in spec.checks:
            for flavor in rule.on_flavors:
                path = "spec.admissionChecksStrategy.admissionChecks[].onFlavors"
                refuse_unless(flavor in spec.flavor_names, path, f"{flavor} is not a flavor of this ClusterQueue")


class CohortSpec(QuotaSpec):
    parent_name: str = ""
    v1alpha1_parent: str = field(default="", name="parent")

    @property
    def parent(self) -> str:
        return self.parent_name or self.v1alpha1_parent


class Cohort(KueueObject):
    spec: CohortSpec = field(default_factory=CohortSpec)
    status: Unread = UNREAD

    def validate(self) -> None:
        renamed = self.spec.v1alpha1_parent and self.version != "v1alpha1"
        refuse_unless(not renamed, "spec.parent", f"is called parentName in {self.version}")
        self.spec.validate_quotas(self.spec.parent, is_queue=False)


class LocalQueueSpec(Weighted, kw_only=True):
    cluster_queue: Name
    stop_policy: StopPolicy = "None"


class UsageHistory(Lenient):
    consumed_resources: Amounts = field(default_factory=Amounts)


class LocalQueueSharing(Lenient):
    admission_fair_sharing_status: UsageHistory | None = None


class LocalQueueStatus(Status):
    fair_sharing: LocalQueueSharing | None = None


class LocalQueue(KueueObject):
    namespaced = True
    annotation_parsers = {
        annotations.RUNTIME: parse_duration,
        annotations.MINIMUM: parse_amounts,
        annotations.MAXIMUM: parse_amounts,
    }

    spec: LocalQueueSpec
    status: LocalQueueStatus | None = None

    @classmethod
    def routing(cls, namespace: str, name: str, cluster_queue: str) -> LocalQueue:
        metadata, spec = Metadata(name=name, namespace=namespace), LocalQueueSpec(cluster_queue=cluster_queue)
        return cls(api_version=f"{GROUP}/v1beta2", kind="LocalQueue", metadata=metadata, spec=spec)

    @property
    def usage_history(self) -> UsageHistory | None:
        sharing = self.status and self.status.fair_sharing
        return sharing.admission_fair_sharing_status if sharing else None

    def validate(self) -> None:
        super().validate()
        self.spec.validate_weight()
        stated = self.metadata.annotations
        if annotations.MINIMUM in stated and annotations.MAXIMUM in stated:
            most = parse_amounts(stated[annotations.MAXIMUM])
            for resource, least in parse_amounts(stated[annotations.MINIMUM]).items():
                place = f"metadata.annotations[{annotations.MINIMUM}]"
                refuse_unless(least <= most.get(resource, least), place, f"{resource} is above {annotations.MAXIMUM}")


class ResourceFlavorSpec(Strict):
    node_labels: Annotated[dict[str, LabelValue], Meta(max_length=8)] = {}
    node_taints: tuple[Taint, ...] = ()
    tolerations: tuple[Toleration, ...] = ()
    topology_name: str = ""


class ResourceFlavor(KueueObject):
    annotation_parsers = {annotations.PRICE: parse_amounts}

    spec: ResourceFlavorSpec = field(default_factory=ResourceFlavorSpec)

    def validate(self) -> None:
        super().validate()
        refuse_unless(
            self.spec.node_labels or not self.spec.topology_name, "spec.nodeLabels", "is needed with topologyName"
        )


class TopologyLevel(Strict):
    node_label: str


class TopologySpec(Strict):
    levels: Annotated[tuple[TopologyLevel, ...], Meta(min_length=1, max_length=16)]


class Topology(KueueObject):
    spec: TopologySpec

    @property
    def levels(self) -> list[str]:
        return [level.node_label for level in self.spec.levels]

    def validate(self) -> None:
        refuse_repeats(self.levels, "spec.levels")
        refuse_unless(HOSTNAME not in self.levels[:-1], "spec.levels", f"{HOSTNAME} may only be the last level")


class WorkloadPriorityClass(KueueObject):
    value: Int32
    description: Unread = UNREAD


class CheckParameters(Strict):
    api_group: str = ""
    kind: str = ""
    name: str = ""


class AdmissionCheckSpec(Strict):
    controller_name: str
    parameters: CheckParameters | None = None
    retry_delay_minutes: Unread = UNREAD


class Reconciled(KueueObject, kw_only=True):
    status: Status | None = None

    @property
    def active(self) -> bool:
        """One written by hand has no status, and is taken as active."""
        return not (self.status and self.status.conditions) or bool(self.status.holds("Active"))


class AdmissionCheck(Reconciled):
    spec: AdmissionCheckSpec


class MultiKueueCluster(Reconciled):
    annotation_parsers = {annotations.LATENCY: parse_duration}

    spec: Unread = UNREAD


class RankedCluster(Strict):
    name: Name
    priority: Int32


class MultiKueueConfigSpec(Strict):
    clusters: Annotated[tuple[Name | RankedCluster, ...], Meta(min_length=1, max_length=20)]
    quota_management: str = ""


class MultiKueueConfig(KueueObject):
    annotation_parsers = {annotations.TIMEOUT: parse_duration, annotations.THRESHOLD: annotations.parse_threshold}

    spec: MultiKueueConfigSpec

    @property
    def priorities(self) -> dict[str, int]:
        """The workers in listed order. A plain name is ranked by its place in the list."""
        return dict(
            (entry, place) if isinstance(entry, str) else (entry.name, entry.priority)
            for place, entry in enumerate(self.spec.clusters, 1)
        )

    @property
    def states_priorities(self) -> bool:
        return any(isinstance(entry, RankedCluster) for entry in self.spec.clusters)

    def validate(self) -> None:
        super().validate()
        refuse_repeats(
            [entry if isinstance(entry, str) else entry.name for entry in self.spec.clusters], "spec.clusters"
        )


class ProvisioningRequestConfig(KueueObject):
    spec: dict[str, Any] = {}
