"""Ties a workload to the queues of a cluster, and a recorded admission to its quota and Nodes."""

from dispatch.core.admission.demand import Demand, Obstacle
from dispatch.core.admission.eligibility import unsuited
from dispatch.core.admission.plans import Grant, PodSetGrant, Shape
from dispatch.core.admission.queues import ClusterQueue, LocalQueue
from dispatch.core.admission.quota import Account
from dispatch.core.admission.sharing import WeightedShare
from dispatch.core.admission.topology.domains import Path, Placement
from dispatch.core.admission.topology.placement import placement_requests
from dispatch.core.admission.workload import Admission, Workload
from dispatch.core.building.cluster import ClusterBuilder
from dispatch.core.building.requests import Reclaimable
from queues.manifests.quantities import in_units
from queues.manifests.schema.workload import RecordedAdmission

_GATE = "kueue.x-k8s.io/admission-gated-by"
_WITHHELD = ("OnHold", "WaitingForReplacementPods")


class Binder:
    def __init__(self, builder: ClusterBuilder, *, reads_status: bool) -> None:
        self.builder = builder
        self.cluster = builder.cluster
        self.reads_status = reads_status
        self.absent_queues: dict[str, ClusterQueue] = {}

    def bind(self, workload: Workload) -> None:
        source, namespace = workload.source, workload.namespace
        spec = source.spec
        reclaimable: Reclaimable = ()
        held_back = None
        if source.status and self.reads_status:
            reclaimable = tuple([(each.name, each.count) for each in source.status.reclaimable_pods])
            for condition in source.status.conditions:
                if condition.reason in _WITHHELD or (condition.type in _WITHHELD and condition.status == "True"):
                    held_back = Obstacle("OnHold", condition.reason)
        if _GATE in source.metadata.annotations and (gate := source.metadata.annotations[_GATE]):
            held_back = Obstacle("Gated", gate)
        workload.demand = demand = self.builder.requests.demand(spec.pod_sets, namespace, reclaimable)
        workload.priority = priority = spec.priority or 0
        workload.local_queue = local_queue = self.cluster.local_queues.get((namespace, spec.queue_name))
        workload.active, workload.time_limit = spec.active, spec.maximum_execution_time_seconds
        workload.shape = None
        if local_queue is None:
            workload.held_back = self.builder.gaps.missing_local_queue(source)
            return
        workload.held_back = held_back or local_queue.held_back
        workload.flaw = local_queue.flaw or demand.violation
        if queue := local_queue.queue:
            key = (
                priority,
                demand.likeness,
                queue.sharing and _fares_apart(queue, local_queue, demand) and local_queue,
            )
            workload.shape = queue.shapes.get(key) or queue.shapes.setdefault(key, Shape(queue, priority, demand))
            workload.flaw = workload.flaw or workload.shape.plan.flaw

    def queue(self, name: str) -> ClusterQueue:
        if name not in self.cluster.queues and name not in self.absent_queues:
            self.absent_queues[name] = self.builder.absent_queue(name)
        return self.cluster.queues.get(name) or self.absent_queues[name]

    def recorded(self, workload: Workload, recorded: RecordedAdmission, reserved_at: int) -> Admission:
        """It is charged what the record says, whatever its spec says now, less its reclaimable pods."""
        demands = {pod_set.name: pod_set for pod_set in workload.demand.pod_sets}
        pod_sets, amounts, placed, later = [], [], [], []
        for assignment in recorded.pod_set_assignments:
            demand = demands.get(assignment.name)
            count = assignment.count if assignment.count is not None else demand.spec_count if demand else 0
            pod_sets.append(PodSetGrant(assignment.name, count, assignment.flavors))
            usage = in_units(assignment.resource_usage)
            if demand and not usage:
                usage = {name: amount * count for name, amount in (demand.per_pod | {"pods": 1}).items()}
            for resource, flavor in assignment.flavors.items():
                amount = usage.get(resource, 0)
                amounts.append(
                    (flavor, resource, amount // count * demand.count if demand and demand.count < count else amount)
                )
            if demand and assignment.topology_assignment:
                pods = list(assignment.topology_assignment.pods_by_domain())
                placed += [(flavor, demand.name, demand.on_node, pods) for flavor in set(assignment.flavors.values())]
            elif demand and count and assignment.delayed_topology_request == "Pending":
                flavors = [self.builder.flavor(name) for name in assignment.flavors.values()]
                queue = self.queue(recorded.cluster_queue)
                later.append((demand, count, [each for each in flavors if not unsuited(queue, each, demand, ())]))
        admission = self._admission(workload, recorded.cluster_queue, tuple(pod_sets), amounts, placed, reserved_at)
        admission.recorded = True
        if later:
            admission.grant.to_place_later = placement_requests(later) or ()
        if recorded.cluster_queue in self.absent_queues and workload.source.status:
            admission.grant.checks = [check.name for check in workload.source.status.admission_checks]
        return admission

    def carried_over(self, old: Admission) -> Admission:
        """The same reservation in this cluster, from one that was made before the configuration changed."""
        amounts = [(account.pair.flavor, account.pair.resource, amount) for account, amount in old.grant.charges]
        placed = [
            (
                each.domains.flavor,
                each.pod_set,
                each.cost,
                [(each.domains.recorded_form(leaf), n) for leaf, n in each.pods],
            )
            for each in old.placements
        ]
        new = self._admission(old.workload, old.queue.name, old.grant.pod_sets, amounts, placed, old.reserved_at)
        counts = {each.name: each.count for each in old.grant.pod_sets}
        later = [
            (pod_set, counts[pod_set.name], [self.builder.flavor(request.domains.flavor)])
            for request in old.grant.to_place_later
            for pod_set in request.pod_sets
        ]
        new.grant.to_place_later = placement_requests(later) or ()
        return new

    def _admission(
        self,
        workload: Workload,
        queue_name: str,
        pod_sets: tuple[PodSetGrant, ...],
        amounts: list[tuple[str, str, int]],
        placed: list[tuple[str, str, dict[str, int], list[tuple[Path, int]]]],
        reserved_at: int,
    ) -> Admission:
        queue, flavors = self.queue(queue_name), 0
        held: dict[Account, int] = {}
        for flavor, resource, amount in amounts:
            account = queue.account(self.cluster.pair(flavor, resource))
            held[account] = held.get(account, 0) + amount
            flavors |= self.builder.flavor(flavor).bit
        charges = tuple(held.items())
        grant = Grant(pod_sets, charges, charges, flavors)
        grant.complete(queue)
        placements = tuple(
            Placement(
                domains,
                pod_set,
                cost,
                [(domains.leaves[path], count) for path, count in pods if path in domains.leaves],
            )
            for flavor, pod_set, cost, pods in placed
            if (domains := self.builder.flavor(flavor).domains)
        )
        return Admission(
            workload, queue, grant, placements, reserved_at, (workload.priority, -reserved_at, workload.uid)
        )


def _fares_apart(queue: ClusterQueue, local_queue: LocalQueue, demand: Demand) -> bool:
    """Under WeightedShare one team's failure must not park another's look-alike, wherever that might fare better."""
    can_differ = queue.preempts_for_share or queue.preempts_own or queue.parent or queue.tree.has_topology
    return isinstance(queue.sharing, WeightedShare) and bool(can_differ or local_queue.maximum or demand.pod_sets[1:])
