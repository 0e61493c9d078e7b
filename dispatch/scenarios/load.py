"""Edits to the work itself: where it queues, how urgent it is, how much of it there is and when it comes."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cached_property
from itertools import count, islice
from typing import Any, cast

from msgspec import structs

from dispatch.core.building.cluster import ClusterBuilder
from dispatch.core.clock import Mode
from dispatch.scenarios.arrivals import Arrivals, usable_flavors
from dispatch.scenarios.clusters import altered, missing, remove, require
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Objects
from queues.manifests.errors import refuse_unless
from queues.manifests.jobs.reconciling import workloads_from_jobs
from queues.manifests.schema.base import epoch
from queues.manifests.schema.kueue import ClusterQueue, LocalQueue, WorkloadPriorityClass
from queues.manifests.schema.scenario import Edit, Reroute, SetPriority, Workloads
from queues.manifests.schema.workload import PriorityClassRef, Workload

MAX_WORKLOADS = 300_000  # in one cluster, after scaling

Key = tuple[str, str]  # a namespace and a name


def _workload(manifest: Manifest) -> Workload:
    return cast(Workload, manifest.value)


def moment(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


class Load:
    """One cluster's workloads, for as long as nothing else edits the cluster."""

    def __init__(self, objects: Objects, mode: Mode, start: int, arrivals: Arrivals) -> None:
        self.objects, self.replays, self.start, self.arrivals = objects, mode == "replay", start, arrivals
        self.clock_is_held = mode == "now"
        self.jobs = workloads_from_jobs(objects)
        objects.extend(self.jobs.workloads)
        self.workloads = objects.by_kind.setdefault("Workload", {})
        self.by_local_queue: dict[Key, dict[Key, None]] = defaultdict(dict)
        for key, manifest in self.workloads.items():
            self.by_local_queue[key[0], _workload(manifest).spec.queue_name][key] = None

    def carry_out(self, edit: Edit) -> int:
        """Returns how many workloads it matched."""
        ((name, action),) = edit.actions.items()
        chosen = self._select(cast(Reroute, action).workloads, f"{name}.workloads")
        if edit.reroute:
            self._reroute(chosen, edit.reroute)
        elif edit.set_priority:
            self._set_priority(chosen, edit.set_priority)
        elif edit.hold:
            self._set_spec(chosen, active=False)
        elif edit.delete_workloads:
            self._delete(chosen)
        elif edit.scale_load:
            self._scale(self._arriving(chosen, edit), edit.scale_load.factor)
        elif shift := edit.shift_load:
            self._shift(self._arriving(chosen, edit), shift.later or -(shift.earlier or 0))
        return len(chosen)

    def _select(self, selector: Workloads, path: str) -> list[Manifest]:
        """Finished workloads count only in a replay."""
        chosen = [
            self.workloads[key] for queue in self._local_queues(selector, path) for key in self.by_local_queue[queue]
        ]
        if selector.names:
            wanted = set(selector.names)
            known = {name for each in chosen for name in self._names(each)}
            if unknown := wanted - known:
                raise missing("workload or job", min(unknown), known, f"{path}.names")
            chosen = [each for each in chosen if not wanted.isdisjoint(self._names(each))]
        if selector.only_flavor:
            chosen = list(filter(self._pinned_to(selector.only_flavor, f"{path}.onlyFlavor"), chosen))
        return [each for each in chosen if not self._recorded(each, "Finished")]

    def _local_queues(self, selector: Workloads, path: str) -> list[Key]:
        exact = (selector.namespace, selector.local_queue)
        if exact in self._routes and not selector.cluster_queue:
            return [exact]
        keys = sorted({*self.by_local_queue, *self._routes})
        for part, (what, field) in enumerate([("namespace", "namespace"), ("LocalQueue", "localQueue")]):
            known = {key[part] for key in keys}
            if exact[part] and exact[part] not in known:
                raise missing(what, exact[part], known, f"{path}.{field}")
            keys = [key for key in keys if exact[part] in ("", key[part])]
        if selector.cluster_queue:
            require(self.objects, "ClusterQueue", selector.cluster_queue, f"{path}.clusterQueue")
            return [key for key in keys if self._routes.get(key) == selector.cluster_queue]
        return keys

    @cached_property
    def _builder(self) -> ClusterBuilder:
        return ClusterBuilder("", self.objects, seed=0, shortcuts=True)

    @cached_property
    def _routes(self) -> dict[Key, str]:
        if not self.objects.has(LocalQueue) and self.objects.has(ClusterQueue):
            return {key: each.queue_name for key, each in self._builder.cluster.local_queues.items()}
        return {(q.metadata.namespace, q.metadata.name): q.spec.cluster_queue for q in self.objects.all(LocalQueue)}

    def _names(self, manifest: Manifest) -> list[str]:
        link = self.jobs.jobs.get((manifest.namespace, manifest.name))
        owners = [owner.name for owner in manifest.value.metadata.owner_references]
        return [manifest.name, *owners, *([link.name] if link else [])]

    def _pinned_to(self, flavor: str, field: str) -> Callable[[Manifest], bool]:
        builder = self._builder
        if flavor not in builder.cluster.flavors:
            raise missing("flavor", flavor, builder.cluster.flavors, field)
        answers: dict[tuple[str, str, int], bool] = {}

        def is_pinned(manifest: Manifest) -> bool:
            spec = _workload(manifest).spec
            key = (manifest.namespace, spec.queue_name, id(spec.pod_sets))  # equal pod sets are one object
            if key not in answers:
                queue = builder.cluster.queues.get(self._routes.get(key[:2], ""))
                group = queue and next((g for g in queue.groups if any(f.name == flavor for f, _ in g.flavors)), None)
                pod_sets = builder.requests.demand(spec.pod_sets, manifest.namespace).pod_sets
                usable = [usable_flavors(queue, group, each) for each in pod_sets] if queue and group else []
                answers[key] = {each.name for flavors in usable for each, _ in flavors or ()} == {flavor}
            return answers[key]

        return is_pinned

    def _recorded(self, manifest: Manifest, condition: str) -> bool:
        status = _workload(manifest).status
        return bool(status and not self.replays and status.holds(condition))

    def _holds_quota(self, manifest: Manifest) -> bool:
        status = _workload(manifest).status
        return bool(status and status.admission and not self.replays)

    def _put(self, manifest: Manifest) -> None:
        key = (manifest.namespace, manifest.name)
        if old := self.workloads.get(key):
            del self.by_local_queue[key[0], _workload(old).spec.queue_name][key]
        self.workloads[key] = manifest
        self.by_local_queue[key[0], _workload(manifest).spec.queue_name][key] = None

    def _set_spec(self, chosen: Iterable[Manifest], **fields: Any) -> None:
        for manifest in chosen:
            self._put(altered(manifest, spec=structs.replace(_workload(manifest).spec, **fields)))

    def _reroute(self, chosen: list[Manifest], action: Reroute) -> None:
        """Kueue does not let a job that holds quota change its queue."""
        movable = [each for each in chosen if not self._holds_quota(each)]
        for namespace in sorted({each.namespace for each in chosen}):
            require(self.objects, "LocalQueue", action.to_local_queue, "reroute.toLocalQueue", namespace)
        self._set_spec(movable, queue_name=action.to_local_queue)

    def _set_priority(self, chosen: list[Manifest], action: SetPriority) -> None:
        priority, reference = action.priority, None
        if action.priority_class:
            found = require(self.objects, "WorkloadPriorityClass", action.priority_class, "setPriority.priorityClass")
            priority, reference = cast(WorkloadPriorityClass, found.value).value, PriorityClassRef(found.name)
        self._set_spec(chosen, priority=priority, priority_class_ref=reference, priority_class_name="")

    def _delete(self, chosen: Iterable[Manifest]) -> None:
        """The job goes too, or it would get a new Workload."""
        for manifest in chosen:
            key = (manifest.namespace, manifest.name)
            del self.by_local_queue[key[0], _workload(self.workloads.pop(key)).spec.queue_name][key]
            if link := self.jobs.jobs.get(key):
                for kind, name in [(link.kind, link.name), *(("Pod", pod) for pod in link.pods)]:
                    remove(self.objects, kind, key[0], name)

    def _arrival(self, manifest: Manifest) -> int:
        """What is there at the start counts as arriving then."""
        return max(self.start, epoch(manifest.value.metadata.creation_timestamp) or self.start)

    def _arriving(self, chosen: list[Manifest], edit: Edit) -> list[Manifest]:
        """Those that arrive while the edit is in force, in order."""
        first = self.start + (edit.at or 0)
        last = first + edit.lasts if edit.lasts else float("inf")
        return sorted((each for each in chosen if first <= self._arrival(each) < last), key=self._arrival)

    def _scale(self, chosen: list[Manifest], factor: float) -> None:
        """Evenly over the order of arrival. What holds quota is copied but never taken away."""
        if factor < 1:
            chosen = [each for each in chosen if not self._holds_quota(each)]
        total = len(self.workloads) + int(len(chosen) * (factor - 1))
        problem = f"would make {total:,} workloads; the most is {MAX_WORKLOADS:,}"
        refuse_unless(factor <= 1 or total <= MAX_WORKLOADS, "scaleLoad.factor", problem)
        for index, manifest in enumerate(chosen):
            times = int((index + 1) * factor + 0.5) - int(index * factor + 0.5)
            if not times:
                self._delete([manifest])
                continue
            names = (f"{manifest.name}-copy-{serial}" for serial in count(2))
            for name in islice((each for each in names if (manifest.namespace, each) not in self.workloads), times - 1):
                self._copy(manifest, name)

    def _copy(self, manifest: Manifest, name: str) -> None:
        metadata = {"name": name, "uid": "", "creation_timestamp": moment(self._arrival(manifest))}
        # A replay reads nothing of a status but how long the workload ran.
        self._put(altered(manifest, metadata, status=_workload(manifest).status if self.replays else None))
        if runtime := self.arrivals.runtimes.get((manifest.namespace, manifest.name)):
            self.arrivals.runtimes[manifest.namespace, name] = runtime

    def _shift(self, chosen: list[Manifest], by: int) -> None:
        for manifest in chosen:
            arrival = max(self.start, self._arrival(manifest) + by)
            if self._holds_quota(manifest) or arrival == self._arrival(manifest):
                continue
            if self.clock_is_held and by > 0:
                self._delete([manifest])
            else:
                status = _workload(manifest).status if self.replays else None
                self._put(altered(manifest, {"creation_timestamp": moment(arrival)}, status=status))
