"""What a dump does not say. A kind that is absent is unknown, not empty: recorded status fills in what it can."""

from functools import cached_property

from dispatch.core.admission.demand import Obstacle
from queues.manifests.dump import Objects
from queues.manifests.schema import kueue
from queues.manifests.schema.base import LabelSelector
from queues.manifests.schema.configuration import FINAL_SHARE, INITIAL_SHARE, Configuration
from queues.manifests.schema.kubernetes import Namespace
from queues.manifests.schema.workload import Workload

_NAME_LABEL = "kubernetes.io/metadata.name"


def recorded_message(workload: Workload) -> str:
    """What Kueue last said of a workload that has no quota."""
    condition = workload.status and workload.status.condition("QuotaReserved")
    return condition.message if condition and condition.status != "True" else ""


class Gaps:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self.namespaces = objects.named(Namespace)
        # By kind: the names of the objects that were assumed, or that the assumption concerns.
        self.assumed: dict[str, set[str]] = {}

    def assume(self, kind: str, name: str) -> None:
        self.assumed.setdefault(kind, set()).add(name)

    def vouches(self, queue: kueue.ClusterQueue, kind: type[kueue.KueueObject], name: str) -> bool:
        """A queue that Kueue recorded as active had all that it refers to."""
        if self.objects.has(kind) or not (queue.status and queue.status.holds("Active")):
            return False
        self.assume(kind.__name__, name)
        return True

    def fair_strategies(self) -> tuple[str, ...]:
        """Kueue records a share only where fair sharing is on."""
        queues = self.objects.all(kueue.ClusterQueue)
        if self.objects.has(Configuration) or not any(q.status and q.status.fair_sharing is not None for q in queues):
            return self.objects.configuration.fair_strategies
        self.assume("Configuration", "fairSharing")
        return FINAL_SHARE, INITIAL_SHARE

    def shares_by_usage(self) -> bool:
        """Kueue records consumed resources only where admission fair sharing is on."""
        if self.objects.has(Configuration) or not any(
            each.usage_history for each in self.objects.all(kueue.LocalQueue)
        ):
            return False
        self.assume("Configuration", "admissionFairSharing")
        return True

    def multikueue_config(self, check: str) -> str | None:
        """For an assumed check: MultiKueue's, if workloads show that it was dispatching and there is one config."""
        dispatched = any(
            status
            and (status.cluster_name or status.nominated_cluster_names)
            and check in [c.name for c in status.admission_checks]
            for status in (workload.status for workload in self.objects.all(Workload))
        )
        configs = list(self.objects.named(kueue.MultiKueueConfig))
        return (configs[0] if len(configs) == 1 else "") if dispatched else None

    def local_queues(self) -> list[kueue.LocalQueue]:
        """Without any in the dump: those that admissions reveal, or else the only ClusterQueue there is."""
        queues = self.objects.named(kueue.ClusterQueue)
        if self.objects.has(kueue.LocalQueue) or not any(queue.status for queue in queues.values()):
            return self.objects.all(kueue.LocalQueue)
        routes: dict[tuple[str, str], str | None] = {}
        for workload in self.objects.all(Workload):
            key, admission = (
                (workload.metadata.namespace, workload.spec.queue_name),
                workload.status and workload.status.admission,
            )
            if admission:
                routes[key] = admission.cluster_queue
            elif len(queues) == 1 and "doesn't exist" not in recorded_message(workload):
                routes.setdefault(key, next(iter(queues)))
        self.assumed["LocalQueue"] = {f"{namespace}/{name}" for namespace, name in routes}
        return [kueue.LocalQueue.routing(*key, target) for key, target in routes.items() if target]

    def namespace_obstacle(self, namespace: str, local_queue: str, queue: kueue.ClusterQueue) -> Obstacle | None:
        selector = queue.spec.namespace_selector
        if self.namespaces and namespace not in self.namespaces:
            return Obstacle("NamespaceMismatch", namespace, "missing")
        labels = self.namespaces[namespace].metadata.labels if self.namespaces else {}
        matches = selector is not None and selector.matches(labels | {_NAME_LABEL: namespace})
        if selector is not None and not self.namespaces and _reads_labels(selector):
            self.assume("Namespace", queue.metadata.name)
            if queue.status:
                matches = (namespace, local_queue) not in self._turned_away
        return None if matches else Obstacle("NamespaceMismatch", namespace, "selector" if selector else "no selector")

    @cached_property
    def _turned_away(self) -> set[tuple[str, str]]:
        rejected = (each for each in self.objects.all(Workload) if "namespace doesn't match" in recorded_message(each))
        return {(workload.metadata.namespace, workload.spec.queue_name) for workload in rejected}


def _reads_labels(selector: LabelSelector) -> bool:
    return bool({*selector.match_labels, *(each.key for each in selector.match_expressions)} - {_NAME_LABEL})
