"""The part of a pod that decides where it may run and what it costs."""

from collections.abc import Collection, Mapping
from typing import Literal

from msgspec import field

from queues.manifests.errors import refuse_unless
from queues.manifests.quantities import Amounts
from queues.manifests.schema.base import (
    UNREAD,
    LabelSelector,
    Lenient,
    Misplaced,
    Requirement,
    Strict,
    Unread,
    compares,
)


class Resources(Strict):
    requests: Amounts = field(default_factory=Amounts)
    limits: Amounts = field(default_factory=Amounts)
    claims: Unread = UNREAD


class Port(Lenient):
    container_port: int = 0
    host_port: int = 0
    protocol: str = "TCP"


class Container(Lenient):
    name: str = ""
    resources: Resources = field(default_factory=Resources)
    restart_policy: str = ""
    ports: tuple[Port, ...] = ()
    requests: Misplaced = None
    limits: Misplaced = None
    node_selector: Misplaced = None
    tolerations: Misplaced = None
    affinity: Misplaced = None


class Taint(Strict):
    key: str
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"]
    value: str = ""
    time_added: Unread = UNREAD

    @property
    def label(self) -> str:
        return f"{self.key}={self.value}" if self.value else self.key


class Toleration(Strict):
    key: str = ""
    operator: Literal["", "Equal", "Exists", "Lt", "Gt"] = ""
    value: str = ""
    effect: str = ""
    toleration_seconds: int | None = None

    def tolerates(self, taint: Taint) -> bool:
        if self.effect not in ("", taint.effect) or self.key not in ("", taint.key):
            return False
        if self.operator in ("Lt", "Gt"):
            return compares(taint.value, self.operator, self.value)
        return self.operator == "Exists" or self.value == taint.value


def untolerated(taints: Collection[Taint], tolerations: Collection[Toleration]) -> Taint | None:
    """The first taint that keeps a pod out."""
    for taint in taints:
        if taint.effect != "PreferNoSchedule" and not any(toleration.tolerates(taint) for toleration in tolerations):
            return taint
    return None


class NodeSelectorTerm(Strict):
    match_expressions: tuple[Requirement, ...] = ()
    match_fields: tuple[Requirement, ...] = ()


class NodeSelector(Strict):
    node_selector_terms: tuple[NodeSelectorTerm, ...] = ()


class PreferredTerm(Strict):
    weight: int = 0
    preference: NodeSelectorTerm | None = None


class NodeAffinity(Strict):
    required: NodeSelector | None = field(default=None, name="requiredDuringSchedulingIgnoredDuringExecution")
    preferred: tuple[PreferredTerm, ...] = field(default=(), name="preferredDuringSchedulingIgnoredDuringExecution")


class PodAffinityTerm(Lenient):
    topology_key: str = ""
    label_selector: LabelSelector | None = None


class WeightedPodAffinityTerm(Lenient):
    weight: int = 0
    pod_affinity_term: PodAffinityTerm | None = None


class PodAffinity(Lenient):
    required: tuple[PodAffinityTerm, ...] = field(default=(), name="requiredDuringSchedulingIgnoredDuringExecution")
    preferred: tuple[WeightedPodAffinityTerm, ...] = field(
        default=(), name="preferredDuringSchedulingIgnoredDuringExecution"
    )


class Affinity(Strict):
    node_affinity: NodeAffinity | None = None
    pod_affinity: PodAffinity | None = None
    pod_anti_affinity: PodAffinity | None = None


class SpreadConstraint(Lenient):
    max_skew: int = 0
    topology_key: str = ""
    when_unsatisfiable: str = ""
    label_selector: LabelSelector | None = None


class ResourceClaim(Lenient):
    name: str = ""
    resource_claim_name: str = ""
    resource_claim_template_name: str = ""


class PodSpec(Lenient):
    """Ports, pod affinity and spread decide nothing in Kueue, but workloads that differ in them are no look-alikes."""

    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    resources: Resources | None = None
    overhead: Amounts = field(default_factory=Amounts)
    runtime_class_name: str = ""
    node_selector: dict[str, str] = {}
    affinity: Affinity | None = None
    tolerations: tuple[Toleration, ...] = ()
    topology_spread_constraints: tuple[SpreadConstraint, ...] = ()
    resource_claims: tuple[ResourceClaim, ...] = ()
    priority: int | None = None
    priority_class_name: str = ""
    node_name: str = ""
    requests: Misplaced = None
    limits: Misplaced = None
    node_affinity: Misplaced = None

    @property
    def required_terms(self) -> tuple[NodeSelectorTerm, ...]:
        node_affinity = self.affinity and self.affinity.node_affinity
        return node_affinity.required.node_selector_terms if node_affinity and node_affinity.required else ()

    def suits_node(self, name: str, labels: Mapping[str, str]) -> bool:
        terms = self.required_terms
        return self.node_selector.items() <= labels.items() and (
            not terms
            or any(
                (term.match_expressions or term.match_fields)
                and all(requirement.matches(labels) for requirement in term.match_expressions)
                and all(requirement.matches({"metadata.name": name}) for requirement in term.match_fields)
                for term in terms
            )
        )

    def validate(self, path: str) -> None:
        blocks = [(f"containers[{index}].resources", each.resources) for index, each in enumerate(self.containers)]
        blocks += [
            (f"initContainers[{index}].resources", each.resources) for index, each in enumerate(self.init_containers)
        ]
        blocks += [("resources", self.resources)] if self.resources else []
        for place, resources in blocks:
            for side, amounts in (("requests", resources.requests), ("limits", resources.limits)):
                for resource, amount in amounts.items():
                    where = f"{path}.{place}.{side}[{resource}]"
                    refuse_unless(amount >= 0, where, "must not be negative")
                    refuse_unless(resource != "pods", where, "is reserved: Kueue counts pods itself")


class TemplateMetadata(Lenient):
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    node_selector: Misplaced = None
    spec: Misplaced = None


class PodTemplate(Strict):
    metadata: TemplateMetadata = field(default_factory=TemplateMetadata)
    spec: PodSpec = field(default_factory=PodSpec)
