"""Whether a binding is scheduled again, and the attempts that follow: filter, estimate, select, divide."""

from dataclasses import replace
from functools import lru_cache
from typing import cast

import msgspec
from msgspec import structs

from dispatch.core.fleet.karmada.bindings import Demand, demands
from dispatch.core.fleet.karmada.division import divide_by_room, divide_statically
from dispatch.core.fleet.karmada.members import Members
from dispatch.core.fleet.karmada.placement import ClusterWorking, Placement, Trigger, Unschedulable
from dispatch.core.fleet.karmada.selection import select
from queues.manifests.dump import Objects
from queues.manifests.schema.karmada import AffinityGroup, Binding, ClusterAffinity, PlacementSpec

_STAYS: tuple[Trigger, ...] = ("Settled", "Suspended", "OtherScheduler", "NoPlacement")
_MOST_ROUNDS = 10


def schedule(before: Objects, after: Objects, *, rebalance: bool = False) -> list[Placement]:
    """Every binding, by namespace and name. `after` is `before` with a scenario applied, or `before` itself."""
    members = Members(after)
    placements = []
    for demand in demands(before, after):
        demand.fresh |= rebalance
        kind = "ResourceBinding" if demand.namespace else "ClusterResourceBinding"
        dumped = before.find(kind, demand.name, demand.namespace)
        targets = cast(Binding, dumped.value).spec.clusters if dumped else ()
        placements.append(place(demand, members, {each.name: each.replicas for each in targets if each.replicas}))
    return placements


def place(demand: Demand, members: Members, previous: dict[str, int]) -> Placement:
    spec = demand.placement or PlacementSpec()
    trigger = _trigger(demand, members)
    kind, namespace, name = demand.policy or ("", "", "")
    result = Placement(
        demand.namespace,
        demand.name,
        demand.resource.kind,
        demand.resource.name,
        demand.replicas,
        demand.request or {},
        spec,
        spec.strategy,
        f"{kind} {namespace}/{name}" if namespace else f"{kind} {name}".strip(),
        previous,
        trigger,
        rescheduled=trigger not in _STAYS,
    )
    if not result.rescheduled:
        group = _groups(spec, demand.group)[0]
        result.group = group.affinity_name if group else ""
        result.working = members.survey(demand, spec, _tiers(demand, spec, group))
        for each in result.working:
            each.replicas = each.held
        result.clusters = {name: count for name, count in sorted(demand.held.items()) if count}
        return result
    for _ in range(_MOST_ROUNDS):
        _try_groups(demand, members, result)
        # Karmada looks at a binding again after each success. Only the choice of clusters for copies can then change.
        if result.error or not (spec.spread_constraints and result.strategy == "Duplicated"):
            break
        held = {each.name: each.replicas for each in result.working if each.selected}
        if held == demand.held:
            break
        demand = replace(demand, held=held, group=result.group, fresh=False)
    if not result.error:
        result.clusters = {each.name: each.replicas for each in result.working if each.replicas}
    return result


def _trigger(demand: Demand, members: Members) -> Trigger:
    spec = demand.placement
    if demand.suspended:
        return "Suspended"
    if demand.scheduler not in ("", "default-scheduler"):
        return "OtherScheduler"
    if spec is None:
        return "NoPlacement"
    if _differs(spec, _applied(demand.applied), demand.group):
        return "PlacementChanged" if demand.applied or demand.held else "New"
    if spec.strategy != "Duplicated" and sum(demand.held.values()) != demand.replicas:
        return "ReplicasChanged"
    if demand.fresh:
        return "Rebalance"
    if spec.strategy == "Duplicated" or not _is_workload(demand):
        return "AlwaysScheduled"
    return "Settled" if members.deleting.isdisjoint(demand.held) else "ClusterDeleted"


def _is_workload(demand: Demand) -> bool:
    return demand.replicas > 0 or demand.request is not None


@lru_cache(maxsize=4096)
def _applied(annotation: str) -> PlacementSpec | None:
    try:
        return msgspec.json.decode(annotation, type=PlacementSpec)
    except msgspec.DecodeError, RecursionError:
        return None


def _differs(spec: PlacementSpec, applied: PlacementSpec | None, group: str) -> bool:
    if applied is None or spec == applied:
        return applied is None
    in_use = [each for each in spec.cluster_affinities if each.affinity_name == group]
    others_only = in_use and in_use[0] in applied.cluster_affinities
    return not others_only or structs.replace(applied, cluster_affinities=spec.cluster_affinities) != spec


def _groups(spec: PlacementSpec, in_use: str) -> tuple[AffinityGroup | None, ...]:
    """The group in use and those after it: Karmada never goes back to an earlier one."""
    names = [group.affinity_name for group in spec.cluster_affinities]
    return spec.cluster_affinities[names.index(in_use) if in_use in names else 0 :] or (None,)


def _tiers(demand: Demand, spec: PlacementSpec, group: AffinityGroup | None) -> tuple[ClusterAffinity, ...]:
    if group is None:
        return (spec.cluster_affinity,) if spec.cluster_affinity else ()
    return (group, *group.overflow_affinities) if _is_workload(demand) else (group,)


def _try_groups(demand: Demand, members: Members, result: Placement) -> None:
    for group in _groups(result.spec, demand.group):
        tiers = _tiers(demand, result.spec, group)
        result.group = group.affinity_name if group else ""
        result.working = members.survey(demand, result.spec, tiers)
        try:
            _attempt(demand, result.spec, members, result.working, overflows=len(tiers) > 1)
            result.error, result.evicted = None, False
            return
        except Unschedulable as failure:
            for each in result.working:
                each.replicas = 0
            if not result.error:
                result.evicted = all(each.filtered for each in result.working)
            result.error = str(failure)
            if group:
                result.failed_groups[result.group] = result.error
                result.error = "; ".join(f"group {name}: {why}" for name, why in result.failed_groups.items())


def _attempt(
    demand: Demand, spec: PlacementSpec, members: Members, working: list[ClusterWorking], *, overflows: bool
) -> None:
    candidates = [each for each in working if not each.filtered]
    if not candidates:
        raise Unschedulable(
            f"none of the {len(working)} clusters passes the filter" if working else "there is no Cluster in the input"
        )
    selected = select(candidates, spec, demand.replicas, lambda name: members.by_name[name].cluster.spec.region)
    strategy = spec.strategy
    for each in selected:
        each.selected = True
        each.replicas = demand.replicas if strategy == "Duplicated" else 0
    if strategy == "Static":
        divide_statically(selected, members.static_weights(spec), demand)
    elif strategy != "Duplicated" and demand.replicas:
        divide_by_room(selected, demand, aggregated=strategy == "Aggregated", overflows=overflows)
