"""The working behind one binding. For all it would be large, so it is redone for one from what a run stored."""

from dataclasses import replace

import msgspec
from msgspec import Struct

from dispatch.analysis.fidelity.karmada import hidden_by_models
from dispatch.analysis.fleets.division import STRATEGIES, disturbed
from dispatch.analysis.fleets.views import TextTable
from dispatch.analysis.metrics.karmada import running
from dispatch.core.fleet.karmada import ClusterWorking, Placement, Trigger
from dispatch.core.fleet.karmada.bindings import Demand
from dispatch.core.fleet.karmada.members import Members
from dispatch.core.fleet.karmada.scheduler import place
from dispatch.scenarios.karmada import divided_by
from dispatch.words.units import amounts, counted, joined
from queues.manifests.dump import Objects
from queues.manifests.schema.karmada import PlacementSpec, Strategy

TRIGGERS: dict[Trigger, str] = {
    "New": "It is scheduled for the first time.",
    "PlacementChanged": "It is scheduled again because its placement changed.",
    "ReplicasChanged": "It is scheduled again because its replicas do not add up to the number wanted.",
    "Rebalance": "It is divided afresh, as a WorkloadRebalancer asks.",
    "AlwaysScheduled": "Karmada always schedules a duplicated binding again, and one that has no replicas.",
    "ClusterDeleted": "It is scheduled again because one of its clusters is being deleted.",
    "Settled": "It is settled: its replicas add up and its placement is unchanged, so it stays put as capacity shifts.",
    "Suspended": "Its scheduling is suspended, so it stays where it is.",
    "OtherScheduler": "Another scheduler places it, so it is shown where it is.",
    "NoPlacement": "It has no placement of its own, and follows the object that depends on it.",
}
_FILTERS = {
    "Deleting": "It is being deleted",
    "Evicting": "The binding is being evicted from it",
    "Affinity": "Ruled out by the affinity's {}",
    "NoLocation": "It has no {}, which a spread constraint needs",
    "ApiMissing": "It does not serve {}",
    "Taint": "The taint {} is not tolerated",
}


class ClusterRow(Struct, rename="camel"):
    name: str
    left_out: str | None  # why it was filtered, or not selected
    estimate: int  # how many more replicas fit
    scarcest: str
    by_models: bool  # whether resource models gave the estimate
    tier: int
    held: int
    weight: int | None
    share: float | None
    replicas: int


class Attempt(Struct, rename="camel"):
    title: str
    why: str
    error: str | None
    group: str
    failed_groups: dict[str, str]
    disturbed: int
    replicas: dict[str, int]  # where they run afterwards: a failure leaves the old ones
    clusters: list[ClusterRow]


class Working(Struct, rename="camel"):
    namespace: str
    name: str
    workload: str
    policy: str
    strategy: str
    replicas: int
    request: str
    recorded: dict[str, int]
    hidden_by_models: list[str]  # resources that are idle, but that no resource model covers
    on_apply: Attempt
    rebalanced: Attempt
    strategies: list[Attempt]  # each as after a rebalance

    @property
    def headline(self) -> str:
        now, later = self.on_apply, self.rebalanced
        if now.error:
            return f"Karmada cannot place it: {now.error}."
        if not self.replicas:
            return "It has no replicas to divide."
        text = f"It wants {counted(self.replicas, 'replica')}, and gets {_worded(now.replicas)}."
        if later.error:
            return f"{text} A rebalance would fail: {later.error}."
        return text if later.replicas == now.replicas else f"{text} A rebalance makes that {_worded(later.replicas)}."


def _worded(replicas: dict[str, int]) -> str:
    return joined((f"{count:,} on {name}" for name, count in replicas.items()), 5)


def working(stored: str, clusters: Objects) -> Working:
    """`stored` is the `demand` of a row of the `bindings` table."""
    demand, recorded = msgspec.json.decode(stored, type=tuple[Demand, dict[str, int]])
    members = Members(clusters)

    def attempt(title: str, asked: Demand) -> Attempt:
        return _attempt(title, place(asked, members, recorded), members)

    now, fresh = place(demand, members, recorded), replace(demand, fresh=True)
    return Working(
        now.namespace,
        now.name,
        f"{now.kind} {now.workload}",
        now.policy,
        STRATEGIES[now.strategy],
        now.replicas,
        amounts(now.request, 6),
        recorded,
        sorted(hidden_by_models(now, members.by_name)),
        _attempt("On apply", now, members),
        attempt("After a rebalance", fresh),
        [
            attempt(title, replace(fresh, placement=_divided_by(strategy, now.spec)))
            for strategy, title in STRATEGIES.items()
            if now.replicas and now.trigger not in ("Suspended", "OtherScheduler", "NoPlacement")
        ],
    )


def strategy_table(working: Working) -> TextTable:
    attempts = working.strategies
    clusters = sorted({*working.recorded, *(name for each in attempts for name in each.replicas)})
    rows = [
        [
            name,
            f"{working.recorded.get(name, 0):,}",
            *("–" if each.error else f"{each.replicas.get(name, 0):,}" for each in attempts),
        ]
        for name in clusters
    ]
    rows.append(
        [
            "Replicas that move, start or stop",
            "",
            *(f"Fails: {each.error}" if each.error else f"{each.disturbed:,}" for each in attempts),
        ]
    )
    note = "After a rebalance, with its affinities, tolerations and spread constraints as they are"
    return TextTable(
        "Under each strategy", ["Cluster", "In the snapshot", *(each.title for each in attempts)], rows, note
    )


def _divided_by(strategy: Strategy, spec: PlacementSpec) -> PlacementSpec:
    if strategy == spec.strategy:
        return spec
    return msgspec.convert(divided_by(strategy, msgspec.to_builtins(spec)), PlacementSpec)


def _attempt(title: str, placement: Placement, members: Members) -> Attempt:
    return Attempt(
        title,
        TRIGGERS[placement.trigger],
        placement.error,
        placement.group,
        placement.failed_groups,
        disturbed(placement),
        running(placement),
        [_row(each, placement, members) for each in placement.working],
    )


def _row(row: ClusterWorking, placement: Placement, members: Members) -> ClusterRow:
    left_out = _FILTERS[row.filtered].format(row.detail) if row.filtered else None
    if not left_out and not row.selected and any(each.selected for each in placement.working):
        left_out = "Not chosen under the spread constraints"
    weighed = row.selected and placement.strategy != "Duplicated"
    return ClusterRow(
        row.name,
        left_out,
        row.estimate,
        row.scarcest,
        members.by_name[row.name].uses_models and bool(placement.request),
        row.tier,
        row.held,
        row.weight if weighed else None,
        row.share if weighed and not placement.error else None,
        running(placement).get(row.name, 0),
    )
