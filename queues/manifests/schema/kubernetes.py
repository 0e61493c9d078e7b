"""The kinds of Kubernetes itself that admission reads."""

from typing import Literal

from msgspec import field

from queues.manifests.quantities import Amounts
from queues.manifests.schema.base import UNREAD, Int32, KubeObject, Lenient, Strict, Unread
from queues.manifests.schema.pods import PodSpec, PodTemplate, Taint, TemplateMetadata
from queues.manifests.schema.roles import Role, Runnable

GROUP_SIZE = "kueue.x-k8s.io/pod-group-total-count"

NAME_LABEL = "kubernetes.io/metadata.name"  # which the API server gives every Namespace


class Namespace(KubeObject):
    labels_read = True

    spec: Unread = UNREAD
    status: Unread = UNREAD


class NodeCondition(Lenient):
    type: str
    status: str


class NodeSpec(Lenient):
    unschedulable: bool = False
    taints: tuple[Taint, ...] = ()


class NodeStatus(Lenient):
    allocatable: Amounts = field(default_factory=Amounts)
    conditions: tuple[NodeCondition, ...] = ()


class Node(KubeObject):
    labels_read = True

    spec: NodeSpec = field(default_factory=NodeSpec)
    status: NodeStatus = field(default_factory=NodeStatus)

    @property
    def ready(self) -> bool:
        return any(each.type == "Ready" and each.status == "True" for each in self.status.conditions)

    @property
    def usable(self) -> bool:
        return self.ready and not self.spec.unschedulable


class PodStatus(Lenient):
    phase: str = ""


class Pod(Runnable):
    framework = "pod"
    labels_read = True

    spec: PodSpec = field(default_factory=PodSpec)
    status: PodStatus = field(default_factory=PodStatus)

    def roles(self) -> list[Role]:
        template = PodTemplate(TemplateMetadata(annotations=self.metadata.annotations), self.spec)
        return [Role("main", 1, template, (), done=self.status.phase == "Succeeded")]

    @property
    def finished(self) -> bool:
        return self.status.phase in ("Succeeded", "Failed")

    @property
    def live(self) -> bool:
        return bool(self.status.phase)


class Limit(Strict):
    type: Literal["Container", "Pod", "PersistentVolumeClaim", "openshift.io/Image", "openshift.io/ImageStream"]
    max: Amounts = field(default_factory=Amounts)
    min: Amounts = field(default_factory=Amounts)
    default: Amounts = field(default_factory=Amounts)
    default_request: Amounts = field(default_factory=Amounts)
    max_limit_request_ratio: Unread = UNREAD


class LimitRangeSpec(Strict):
    limits: tuple[Limit, ...] = ()


class LimitRange(KubeObject):
    namespaced = True

    spec: LimitRangeSpec = field(default_factory=LimitRangeSpec)


class PriorityClass(KubeObject):
    group = "scheduling.k8s.io"

    value: Int32
    global_default: bool = False
    description: Unread = UNREAD
    preemption_policy: Unread = UNREAD


class Overhead(Strict):
    pod_fixed: Amounts = field(default_factory=Amounts)


class RuntimeClass(KubeObject):
    group = "node.k8s.io"

    overhead: Overhead = field(default_factory=Overhead)
    handler: str = ""
    scheduling: Unread = UNREAD
