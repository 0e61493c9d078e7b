"""What a dump does not say. A kind that is absent is unknown, not empty: recorded status fills in what it can."""

from functools import cached_property

from dispatch.core.admission.demand import Obstacle
from queues.manifests.dump import Objects
from queues.manifests.schema import kueue
from queues.manifests.schema.base import KubeObject, LabelSelector
from queues.manifests.schema.configuration import FINAL_SHARE, INITIAL_SHARE, Configuration
from queues.manifests.schema.kubernetes import NAME_LABEL, Namespace
from queues.manifests.schema.workload import Workload

_NO_SUCH_QUEUE = "doesn't exist"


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

    @cached_property
    def from_cluster(self) -> bool:
        """Whether Kueue wrote to these objects. In manifests written by hand, what is absent does not exist."""
        if self.objects.lists(kueue.ClusterQueue):
            return any(queue.status for queue in self.objects.all(kueue.ClusterQueue))
        return any(workload.status and workload.status.conditions for workload in self.objects.all(Workload))

    def hides(self, kind: type[KubeObject]) -> bool:
        return not self.objects.lists(kind) and self.from_cluster

    def missing_queue(self, name: str) -> Obstacle:
        if not self.hides(kueue.ClusterQueue):
            return Obstacle("ClusterQueueMissing", name)
        self.assume("ClusterQueue", name)
        return Obstacle("QueueUnknown", "ClusterQueue", name)

    def missing_local_queue(self, workload: Workload) -> Obstacle:
        name = workload.spec.queue_name
        if name and self.hides(kueue.LocalQueue) and _NO_SUCH_QUEUE not in recorded_message(workload):
            return Obstacle("QueueUnknown", "LocalQueue", name)
        return Obstacle("LocalQueueMissing", name)

    def vouches(self, queue: kueue.ClusterQueue, kind: type[kueue.KueueObject], name: str) -> bool:
        """A queue that Kueue recorded as active had all that it refers to."""
        if self.objects.lists(kind) or not (queue.status and queue.status.holds("Active")):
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
        queues, stated = self.objects.named(kueue.ClusterQueue), self.objects.all(kueue.LocalQueue)
        if not self.hides(kueue.LocalQueue):
            return stated
        routes: dict[tuple[str, str], str | None] = {}
        for workload in self.objects.all(Workload):
            key, admission = (
                (workload.metadata.namespace, workload.spec.queue_name),
                workload.status and workload.status.admission,
            )
            if admission:
                routes[key] = admission.cluster_queue
            elif len(queues) == 1 and _NO_SUCH_QUEUE not in recorded_message(workload):
                routes.setdefault(key, next(iter(queues)))
        for each in stated:
            routes.pop((each.metadata.namespace, each.metadata.name), None)
        self.assumed["LocalQueue"] = {f"{namespace}/{name}" for namespace, name in routes}
        return stated + [kueue.LocalQueue.routing(*key, target) for key, target in routes.items() if target]

    def namespace_obstacle(self, namespace: str, local_queue: str, queue: kueue.ClusterQueue) -> Obstacle | None:
        selector = queue.spec.namespace_selector
        known = self.namespaces.get(namespace)
        if not known and self.objects.lists(Namespace):
            return Obstacle("NamespaceMismatch", namespace, "missing")
        labels = known.metadata.labels if known else {}
        matches = selector is not None and selector.matches(labels | {NAME_LABEL: namespace})
        if selector is not None and not known and _reads_labels(selector):
            self.assume("Namespace", queue.metadata.name)
            if queue.status:
                matches = (namespace, local_queue) not in self._turned_away
        return None if matches else Obstacle("NamespaceMismatch", namespace, "selector" if selector else "no selector")

    @cached_property
    def _turned_away(self) -> set[tuple[str, str]]:
        rejected = (each for each in self.objects.all(Workload) if "namespace doesn't match" in recorded_message(each))
        return {(workload.metadata.namespace, workload.spec.queue_name) for workload in rejected}


def _reads_labels(selector: LabelSelector) -> bool:
    return bool({*selector.match_labels, *(each.key for each in selector.match_expressions)} - {NAME_LABEL})
