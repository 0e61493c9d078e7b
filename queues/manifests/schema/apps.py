"""Deployments, ReplicaSets and StatefulSets."""

from collections.abc import Mapping

from queues.manifests.schema.base import UNREAD, Count, Lenient, Misplaced, Unread
from queues.manifests.schema.pods import PodTemplate
from queues.manifests.schema.roles import Role, Runnable


class ReplicatedSpec(Lenient):
    template: PodTemplate
    replicas: Count = 1
    containers: Misplaced = None
    node_selector: Misplaced = None
    tolerations: Misplaced = None
    affinity: Misplaced = None
    priority_class_name: Misplaced = None


class Replicated(Runnable, kw_only=True):
    group = "apps"
    labels_read = True

    spec: ReplicatedSpec
    status: Unread = UNREAD

    def roles(self) -> list[Role]:
        return [Role("main", self.spec.replicas, self.spec.template, ("spec", "template"))]


class Deployment(Replicated):
    framework = "deployment"

    @property
    def labels(self) -> Mapping[str, str]:
        """Its pods are queued one by one, so the labels of their template count too."""
        return self.spec.template.metadata.labels | self.metadata.labels


class StatefulSet(Replicated):
    framework = "statefulset"


class ReplicaSet(Replicated):
    """Karmada places these; Kueue has no integration for them."""
