"""The member clusters: which of them a binding may use, and how many of its replicas each has room for."""

from collections.abc import Sequence

from dispatch.core.fleet.karmada.bindings import Demand
from dispatch.core.fleet.karmada.placement import ClusterWorking, Filter
from queues.manifests.decoding import fingerprint
from queues.manifests.dump import Objects
from queues.manifests.quantities import in_units, to_units
from queues.manifests.schema.karmada import Cluster, ClusterAffinity, PlacementSpec, ResourceSummary
from queues.manifests.schema.pods import untolerated

_PODS_PER_NODE = 110
_PASSES: tuple[Filter, str] = ("", "")
_EVICTING: tuple[Filter, str] = ("Evicting", "")

# Why a cluster is filtered out; why it is if it holds none of the binding yet; its overflow tier.
Verdict = tuple[tuple[Filter, str], tuple[Filter, str], int]


class Member:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.name = cluster.metadata.name
        self.apis = {(api.group_version, each.kind) for api in cluster.status.api_enablements for each in api.resources}
        summary = cluster.status.resource_summary or ResourceSummary()
        self.allocatable = in_units(summary.allocatable)
        self.left = {
            resource: max(
                0, to_units(resource, amount - summary.allocated.get(resource, 0) - summary.allocating.get(resource, 0))
            )
            for resource, amount in summary.allocatable.items()
        }
        self.uses_models = bool(cluster.spec.resource_models and summary.allocatable_modelings)
        grades = {model.grade: model.ranges for model in cluster.spec.resource_models}
        # How many nodes of each grade, and what such a node is taken to have free.
        self.nodes = [
            (each.count, {limit.name: to_units(limit.name, limit.min) for limit in grades[each.grade]})
            for each in summary.allocatable_modelings
            if each.count and each.grade in grades
        ]

    def estimate(self, request: dict[str, int] | None) -> tuple[int, str]:
        """How many more replicas fit, and the resource that runs out first."""
        left = self.left
        fit, scarcest = left.get("pods", 0), "pods"
        if request is not None and self.uses_models:
            on_nodes = self._on_nodes(request)
            if on_nodes < fit:
                alone = {resource: self._on_nodes({resource: amount}) for resource, amount in request.items()}
                return on_nodes, min(alone, key=alone.__getitem__, default="pods")
        elif request:
            for resource, amount in request.items():
                room = left.get(resource, 0) // amount
                if room < fit:
                    fit, scarcest = room, resource
        return fit, scarcest

    def _on_nodes(self, request: dict[str, int]) -> int:
        total = 0
        for count, node in self.nodes:
            fit = _PODS_PER_NODE
            for resource, amount in request.items():
                room = node.get(resource, 0) // amount
                if room < fit:
                    fit = room
            total += count * fit
        return total

    def verdict(self, placement: PlacementSpec, tiers: Sequence[ClusterAffinity], api: tuple[str, str]) -> Verdict:
        cluster = self.cluster
        mismatches = [affinity.mismatch(cluster) for affinity in tiers]
        located = (each.spread_by_field for each in placement.spread_constraints)
        unlocated = next((key for key in located if key not in ("", "cluster") and not cluster.spec.located(key)), "")
        always = unless_current = _PASSES
        if cluster.metadata.deletion_timestamp:
            always = ("Deleting", "")
        elif mismatches and all(mismatches):
            always = ("Affinity", mismatches[0])
        elif unlocated:
            always = ("NoLocation", unlocated)
        if api not in self.apis:
            unless_current = ("ApiMissing", " ".join(api))
        elif taint := untolerated(cluster.spec.taints, placement.cluster_tolerations):
            unless_current = ("Taint", f"{taint.label}:{taint.effect}")
        return always, always if always[0] else unless_current, mismatches.index("") if "" in mismatches else 0


class Members:
    """Bindings do not see each other, so those with the same placement or request share the work."""

    def __init__(self, objects: Objects) -> None:
        self.by_name = {name: Member(cluster) for name, cluster in objects.named(Cluster).items()}
        self.deleting = {name for name, each in self.by_name.items() if each.cluster.metadata.deletion_timestamp}
        self._estimates: dict[object, list[tuple[int, str]]] = {}
        self._verdicts: dict[object, list[Verdict]] = {}
        self._weights: dict[bytes, dict[str, int]] = {}

    def survey(
        self, demand: Demand, placement: PlacementSpec, tiers: Sequence[ClusterAffinity]
    ) -> list[ClusterWorking]:
        members, request, held = self.by_name.values(), demand.request, demand.held
        asked = None if request is None else tuple(request.items())
        if asked not in self._estimates:
            self._estimates[asked] = [member.estimate(request) for member in members]
        api = (demand.resource.api_version, demand.resource.kind)
        rules = (fingerprint((tiers, placement.cluster_tolerations, placement.spread_constraints)), api)
        if rules not in self._verdicts:
            self._verdicts[rules] = [member.verdict(placement, tiers, api) for member in members]
        rows = []
        for name, (fit, scarcest), verdict in zip(
            self.by_name, self._estimates[asked], self._verdicts[rules], strict=True
        ):
            current = name in held
            filtered, detail = _EVICTING if name in demand.evicting else verdict[0] if current else verdict[1]
            row = ClusterWorking(name, filtered, detail, fit, scarcest, held[name] if current else 0, verdict[2])
            row.current = current
            rows.append(row)
        return rows

    def static_weights(self, placement: PlacementSpec) -> dict[str, int]:
        entries = placement.weights.static_weight_list if placement.weights else ()
        key = fingerprint(entries)
        if key not in self._weights:
            self._weights[key] = {
                name: max(
                    (each.weight for each in entries if not each.target_cluster.mismatch(member.cluster)), default=0
                )
                for name, member in self.by_name.items()
            }
        return self._weights[key]
