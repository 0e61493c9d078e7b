"""From policies and workloads to the bindings that Karmada's detector would write."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import cast

from queues.manifests.decoding import Manifest
from queues.manifests.dump import Objects
from queues.manifests.quantities import Amounts, to_units
from queues.manifests.schema.base import KubeObject
from queues.manifests.schema.karmada import (
    APPLIED_PLACEMENT,
    Binding,
    ObjectReference,
    PlacementSpec,
    Policy,
    ResourceSelector,
    WorkloadRebalancer,
)
from queues.manifests.schema.pods import PodSpec
from queues.manifests.schema.roles import Runnable

# The kinds whose replicas Karmada counts without an interpreter.
_WORKLOAD_KINDS = ("Deployment", "StatefulSet", "ReplicaSet", "Job", "Pod")

# A kind, a namespace and a name.
Key = tuple[str, str, str]


@dataclass(slots=True)
class Demand:
    """What the scheduler reads of a binding."""

    namespace: str
    name: str
    resource: ObjectReference
    replicas: int = 0
    # None where the binding has no `replicaRequirements`.
    request: dict[str, int] | None = None
    placement: PlacementSpec | None = None
    scheduler: str = ""
    policy: Key | None = None
    held: dict[str, int] = field(default_factory=dict)
    evicting: frozenset[str] = frozenset()
    applied: str = ""
    group: str = ""
    fresh: bool = False
    suspended: bool = False


def demands(before: Objects, after: Objects) -> list[Demand]:
    """Every binding once `after` is applied, by namespace and name."""
    old, new = _Policies(before), _Policies(after)
    found: dict[Key, Demand] = {}
    edited: set[Key] = set()
    for manifest in after.manifests("ResourceBinding") + after.manifests("ClusterResourceBinding"):
        demand = _as_dumped(manifest)
        key = (demand.resource.kind, manifest.namespace, demand.resource.name)
        if key in found:
            key = (manifest.kind, manifest.namespace, manifest.name)
        found[key] = demand
        if _changed(before, manifest):
            edited.add(key)
    for key, demand in list(found.items()):
        if key in edited or _find(after, key):
            continue
        if _find(before, key):
            del found[key]
        elif (policy := _find(after, demand.policy)) and _changed(before, policy) and not _is_lazy(policy):
            _follow_policy(demand, policy)
    for workload in _workloads(after) if new else ():
        key = (workload.kind, workload.namespace, workload.name)
        if key not in edited and (detected := _detect(workload, found.get(key), old, new)):
            found[key] = detected
    for rebalancer in after.all(WorkloadRebalancer):
        for target in () if rebalancer.status.finish_time else rebalancer.spec.workloads:
            if (key := (target.kind, target.namespace, target.name)) in found:
                found[key].fresh = True
    return sorted(found.values(), key=lambda demand: (demand.namespace, demand.name))


def _find(objects: Objects, key: Key | None) -> Manifest | None:
    return objects.find(key[0], key[2], key[1]) if key else None


def _changed(before: Objects, manifest: Manifest) -> bool:
    former = before.find(manifest.kind, manifest.name, manifest.namespace)
    return former is None or (former is not manifest and former.value != manifest.value)


def _is_lazy(policy: Manifest) -> bool:
    return cast(Policy, policy.value).spec.activation_preference == "Lazy"


def _workloads(objects: Objects) -> Iterator[Manifest]:
    for kind in _WORKLOAD_KINDS:
        yield from objects.manifests(kind)


def _claim(claimed: KubeObject) -> Key | None:
    annotations = claimed.metadata.annotations
    if name := annotations.get("propagationpolicy.karmada.io/name"):
        namespace = annotations.get("propagationpolicy.karmada.io/namespace", claimed.metadata.namespace)
        return ("PropagationPolicy", namespace, name)
    name = annotations.get("clusterpropagationpolicy.karmada.io/name")
    return ("ClusterPropagationPolicy", "", name) if name else None


def _as_dumped(manifest: Manifest) -> Demand:
    binding = cast(Binding, manifest.value)
    spec, scheduled = binding.spec, binding.status.last_scheduled_time
    return Demand(
        manifest.namespace,
        manifest.name,
        spec.resource,
        spec.replicas,
        _asked(spec.replica_requirements.resource_request) if spec.replica_requirements else None,
        spec.placement,
        spec.scheduler_name,
        _claim(binding),
        held={target.name: target.replicas for target in spec.clusters},
        evicting=frozenset(task.from_cluster for task in spec.graceful_eviction_tasks),
        applied=binding.metadata.annotations.get(APPLIED_PLACEMENT, ""),
        group=binding.status.scheduler_observing_affinity_name,
        fresh=bool(spec.reschedule_triggered_at and scheduled and spec.reschedule_triggered_at > scheduled),
        suspended=bool(spec.suspension and spec.suspension.scheduling),
    )


def _detect(workload: Manifest, demand: Demand | None, old: _Policies, new: _Policies) -> Demand | None:
    """The binding with the fields that the policy and the workload decide written anew; None leaves it as it is."""
    claim = _claim(workload.value) or (demand.policy if demand else None)
    former = old.objects.find(workload.kind, workload.name, workload.namespace)
    if not claim and former and new.objects is not old.objects:
        # Input written by hand has no claims, but the policy that selected it before the change would have made one.
        claim = next(iter(old.selecting(former)), None)
    if claim and not _find(old.objects, claim) and not _find(new.objects, claim):
        return None
    selecting = new.selecting(workload)
    policy = _find(new.objects, claim if claim in selecting else next(iter(selecting), None))
    if policy and _is_lazy(policy) and not _changed(old.objects, workload):
        if demand:
            return None
        if _changed(old.objects, policy):
            # The input lacks the binding, which stays as the policy wrote it before the edit.
            policy = _find(old.objects, claim)
    if policy is None:
        return None
    job = cast(Runnable, workload.value)
    if demand is None:
        resource = ObjectReference(job.api_version, job.kind, workload.name, workload.namespace, job.metadata.uid)
        demand = Demand(workload.namespace, f"{workload.name}-{workload.kind}".lower(), resource)
    (role,) = job.roles()
    demand.replicas, demand.request = role.count, _pod_request(role.template.spec)
    _follow_policy(demand, policy)
    return demand


def _follow_policy(demand: Demand, policy: Manifest) -> None:
    spec = cast(Policy, policy.value).spec
    demand.placement, demand.scheduler = spec.placement, spec.scheduler_name
    demand.policy = (policy.kind, policy.namespace, policy.name)


def _asked(amounts: Amounts | dict[str, int]) -> dict[str, int]:
    return {resource: to_units(resource, amount) for resource, amount in amounts.items() if amount > 0}


def _pod_request(pod: PodSpec) -> dict[str, int]:
    total: Counter[str] = Counter()
    for container in pod.containers:
        total.update(_asked(container.resources.limits | container.resources.requests))
    for container in pod.init_containers:
        total |= Counter(_asked(container.resources.limits | container.resources.requests))
    total.update(_asked(pod.overhead))
    return dict(total)


class _Policies:
    """Resource selectors, by the kind, namespace and name that they ask for. The last two may be empty."""

    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self._selectors: dict[Key, list[tuple[ResourceSelector, Manifest]]] = defaultdict(list)
        for policy in objects.manifests("PropagationPolicy") + objects.manifests("ClusterPropagationPolicy"):
            for selector in cast(Policy, policy.value).spec.resource_selectors:
                if not policy.namespace or selector.namespace in ("", policy.namespace):
                    key = (selector.kind, selector.namespace or policy.namespace, selector.name)
                    self._selectors[key].append((selector, policy))

    def __bool__(self) -> bool:
        return bool(self._selectors)

    def selecting(self, workload: Manifest) -> list[Key]:
        """The policies that select it, the one that would claim it first."""
        ranked = []
        for namespace in (workload.namespace, ""):
            for name in (workload.name, ""):
                for selector, policy in self._selectors.get((workload.kind, namespace, name), ()):
                    labels = None if name else selector.label_selector
                    if selector.api_version != workload.value.api_version:
                        continue
                    if labels is None or labels.matches(workload.value.metadata.labels):
                        strength = 2 if name else labels is not None
                        priority = cast(Policy, policy.value).spec.priority
                        key = (policy.kind, policy.namespace, policy.name)
                        ranked.append((not policy.namespace, -priority, -strength, key))
        return [each[-1] for each in sorted(ranked)]
