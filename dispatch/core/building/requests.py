"""What a pod set requests, once overhead, LimitRanges, exclusions and transformations have had their say."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from hashlib import blake2b
from math import ceil

from dispatch.core.admission.demand import Demand, Obstacle, PodSetDemand
from queues.manifests.decoding import fingerprint
from queues.manifests.dump import Objects
from queues.manifests.quantities import NANO, in_units, to_quantity, to_units
from queues.manifests.schema.kubernetes import LimitRange, RuntimeClass
from queues.manifests.schema.pods import PodSpec, Resources
from queues.manifests.schema.workload import PodSet, PodSets

Nanos = dict[str, int]
Reclaimable = tuple[tuple[str, int], ...]


@dataclass(slots=True, eq=False)
class _Range:
    """The LimitRanges of one namespace and type, merged."""

    names: list[str] = field(default_factory=list)
    max: Nanos = field(default_factory=dict)
    min: Nanos = field(default_factory=dict)
    limits: Nanos = field(default_factory=dict)
    requests: Nanos = field(default_factory=dict)

    def complete(self, resources: Resources) -> tuple[Nanos, Nanos]:
        """Requests and limits. A default request comes before a limit standing in for one."""
        limits = self.limits | resources.limits
        return limits | self.requests | resources.requests, limits

    def violation(self, *amounts: Nanos) -> Obstacle | None:
        for stated in amounts:
            for resource, amount in stated.items():
                if amount > self.max.get(resource, amount):
                    return self._obstacle("AboveLimitRange", resource, self.max[resource])
                if amount < self.min.get(resource, amount):
                    return self._obstacle("BelowLimitRange", resource, self.min[resource])
        return None

    def _obstacle(self, code: str, resource: str, bound: int) -> Obstacle:
        return Obstacle(code, ", ".join(self.names), f"{to_quantity(resource, to_units(resource, bound))} {resource}")


Ranges = tuple[_Range, _Range]  # for containers, and for pods
_NO_RANGES: Ranges = (_Range(), _Range())


def _merge(limit_ranges: list[LimitRange]) -> dict[str, Ranges]:
    merged: dict[str, Ranges] = {}
    for limit_range in sorted(limit_ranges, key=lambda each: each.metadata.name):
        ranges = merged.setdefault(limit_range.metadata.namespace, (_Range(), _Range()))
        for limit in limit_range.spec.limits:
            if limit.type not in ("Container", "Pod"):
                continue
            target = ranges[limit.type == "Pod"]
            limits: Nanos = limit.default
            requests: Nanos = limit.default_request
            if limit.type == "Container":
                # The API server completes these when it stores the object; a manifest in Git lacks them.
                limits = limit.max | limits
                requests = limit.min | limits | requests
            target.names.append(limit_range.metadata.name)
            target.limits, target.requests = limits | target.limits, requests | target.requests
            target.max |= {name: min(bound, target.max.get(name, bound)) for name, bound in limit.max.items()}
            target.min |= {name: max(bound, target.min.get(name, bound)) for name, bound in limit.min.items()}
    return merged


def _sum(parts: Iterable[Mapping[str, int]]) -> Nanos:
    total: Nanos = {}
    for part in parts:
        for resource, amount in part.items():
            total[resource] = total.get(resource, 0) + amount
    return total


class Requests:
    """Works out each distinct demand of a cluster once."""

    def __init__(self, objects: Objects) -> None:
        self.settings = objects.configuration.resources
        self.overheads = {name: each.overhead.pod_fixed for name, each in objects.named(RuntimeClass).items()}
        self.ranges = _merge(objects.all(LimitRange))
        self._demands: dict[object, tuple[Demand, PodSets]] = {}

    def demand(self, pod_sets: PodSets, namespace: str, reclaimable: Reclaimable = ()) -> Demand:
        ranges = self.ranges.get(namespace)
        key = (id(pod_sets), ranges, reclaimable) if ranges or reclaimable else id(pod_sets)
        known = self._demands.get(key)
        if known is None:
            # The pod sets are kept beside the demand so that their id is not used again.
            known = self._demands[key] = self._demand(pod_sets, ranges or _NO_RANGES, dict(reclaimable)), pod_sets
        return known[0]

    def on_node(self, pod: PodSpec) -> dict[str, int]:
        """What a running pod takes from its Node."""
        return in_units(self._pod(pod, _NO_RANGES)[0]) | {"pods": 1}

    def _demand(self, pod_sets: PodSets, ranges: Ranges, reclaimable: dict[str, int]) -> Demand:
        demands, likeness, violation = [], [], None
        defaulted: dict[str, str] = {}
        for pod_set in pod_sets:
            pod = pod_set.template.spec
            total, requests, problem = self._pod(pod, ranges)
            violation = violation or problem
            count = max(0, pod_set.count - reclaimable.get(pod_set.name, 0))
            per_pod, on_node = in_units(self._charged(total)), in_units(total) | {"pods": 1}
            demands.append(
                PodSetDemand(
                    pod_set.name,
                    pod_set.count,
                    count,
                    pod_set.min_count,
                    per_pod,
                    on_node,
                    pod,
                    pod_set.topology_request,
                )
            )
            likeness.append((count, per_pod, requests, _shape_of(pod_set)))
            if ranges is not _NO_RANGES:
                added = total.keys() - self._pod(pod, _NO_RANGES)[0].keys()
                defaulted |= dict.fromkeys(added, ", ".join(ranges[0].names or ranges[1].names))
        totals = _sum({name: amount * each.count for name, amount in each.per_pod.items()} for each in demands)
        return Demand(
            tuple(demands), totals, blake2b(fingerprint(likeness), digest_size=16).digest(), violation, defaulted
        )

    def _pod(self, pod: PodSpec, ranges: Ranges) -> tuple[Nanos, list[Nanos], Obstacle | None]:
        """The pod's total, the requests it is made of, and what about them Kueue would refuse."""
        container_range, pod_range = ranges
        regular = [container_range.complete(each.resources) for each in pod.containers]
        initial = [container_range.complete(each.resources) for each in pod.init_containers]
        whole = [pod_range.complete(pod.resources)] if pod.resources else []

        sidecars: Nanos = {}
        peaks = []
        for container, (requests, _) in zip(pod.init_containers, initial, strict=True):
            peaks.append(_sum([sidecars, requests]))
            if container.restart_policy == "Always":
                sidecars = peaks[-1]
        total = _sum([sidecars, *(requests for requests, _ in regular)])
        for peak in peaks:
            total |= {resource: amount for resource, amount in peak.items() if amount >= total.get(resource, 0)}
        for requests, _ in whole:
            total |= {
                name: amount
                for name, amount in requests.items()
                if name in ("cpu", "memory") or name.startswith("hugepages-")
            }
        overhead = pod.overhead or self.overheads.get(pod.runtime_class_name, pod.overhead)
        total = _sum([total, overhead])

        parts = [*regular, *initial, *whole]
        above = (
            name for requests, limits in parts for name, amount in requests.items() if amount > limits.get(name, amount)
        )
        problem = next((Obstacle("RequestAboveLimit", name) for name in above), None)
        for requests, limits in [*initial, *regular] if container_range.names else ():
            problem = problem or container_range.violation(requests, limits)
        return total, [*(requests for requests, _ in parts), dict(overhead)], problem or pod_range.violation(total)

    def _charged(self, total: Nanos) -> Nanos:
        excluded, transformations = self.settings.exclude_resource_prefixes, self.settings.transformations
        amounts = {name: amount for name, amount in total.items() if not name.startswith(excluded)}
        kept = dict(amounts)
        generated: dict[str, Fraction] = {}
        for rule in transformations:
            if rule.input in amounts:
                scale = Fraction(amounts[rule.input] * amounts.get(rule.multiply_by, NANO), NANO * NANO)
                for output, factor in rule.outputs.items():
                    generated[output] = generated.get(output, 0) + scale * factor
                if rule.strategy == "Replace":
                    del kept[rule.input]
        return _sum([kept, {name: max(0, ceil(amount)) for name, amount in generated.items()}])


def _shape_of(pod_set: PodSet) -> tuple[object, ...]:
    pod = pod_set.template.spec
    ports = [each.ports for each in pod.containers], [each.ports for each in pod.init_containers]
    placing = pod.node_selector, pod.affinity, pod.tolerations, pod.topology_spread_constraints
    others = pod.runtime_class_name, pod.priority, pod.resource_claims
    return pod_set.name, pod_set.min_count, pod_set.topology_request, ports, placing, others
