"""The steps that the advisor can take, as plain data, and the manifests and words that a list of them comes to."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Literal

from msgspec import Struct

from dispatch.analysis.fixes.changes import located
from dispatch.analysis.fixes.drafts import Draft, Suggestion, sentence_of
from dispatch.scenarios import edits
from dispatch.words.units import amount, counted, joined, resource_order
from queues.manifests.decoding import Document
from queues.manifests.dump import Objects

Lever = Literal["quotas", "limits", "strategy", "preemption", "weights", "dispatch", "cohorts", "proposed"]
LEVERS: dict[Lever, str] = {
    "quotas": "Quota splits",
    "limits": "Borrowing and lending limits",
    "strategy": "Queueing strategy and flavor order",
    "preemption": "Preemption",
    "weights": "Fair sharing and weights",
    "dispatch": "MultiKueue dispatch",
    "cohorts": "Put lone queues in a cohort",
    "proposed": "Strategies that no Kueue has yet",
}
USUAL_LEVERS: tuple[Lever, ...] = ("quotas", "limits", "strategy", "preemption", "weights", "dispatch", "cohorts")


class Setting(Struct, frozen=True, array_like=True, tag=True):
    """One setting of some ClusterQueues, or with none, of the cluster's Configuration."""

    cluster: str
    queues: tuple[str, ...]
    name: str
    value: str


class Shift(Struct, frozen=True, array_like=True):
    cluster: str
    queue: str
    flavor: str
    resource: str
    by: int


class Quota(Struct, frozen=True, array_like=True, tag=True):
    """Changes to nominal quota. Unless they are `extra`, they add up to nothing on each flavor and resource."""

    shifts: tuple[Shift, ...]
    extra: bool = False


Move = Setting | Quota
Plan = tuple[Move, ...]


def _limit(field: str, queue: Document, value: str) -> Document:
    for _, quota in edits.quotas_of(queue):
        if value:
            quota[field] = value
        else:
            quota.pop(field, None)
    return queue


def _reclaim(queue: Document, value: str) -> Document:
    return edits.set_preemption(queue, reclaim=value, borrow="Never" if value == "Never" else None)


def _dispatcher(configuration: Document, value: str) -> Document:
    name, _, step = value.partition(" with stepSize ")
    return edits.set_dispatcher(configuration, f"kueue.x-k8s.io/multikueue-dispatcher-{name}", step_size=int(step or 0))


_EDITS: dict[str, Callable[[Document, str], Document]] = {
    "queueingStrategy": edits.set_strategy,
    "whenCanBorrow": lambda queue, value: edits.set_fungibility(queue, can_borrow=value),
    "withinClusterQueue": lambda queue, value: edits.set_preemption(queue, within=value),
    "reclaimWithinCohort": _reclaim,
    "borrowWithinCohort": lambda queue, value: edits.set_preemption(queue, borrow=value),
    "borrowingLimit": partial(_limit, "borrowingLimit"),
    "lendingLimit": partial(_limit, "lendingLimit"),
    "weight": edits.set_weight,
    "cohort": edits.set_cohort,
    "fair sharing": lambda configuration, value: edits.set_fair_sharing(configuration, on=value == "on"),
    "dispatcher": _dispatcher,
}


def net_shifts(plan: Sequence[Move], *, extra: bool | None = None) -> Counter[tuple[str, str, str, str]]:
    """By cluster, queue, flavor and resource."""
    net: Counter[tuple[str, str, str, str]] = Counter()
    for move in plan:
        if isinstance(move, Quota) and extra in (None, move.extra):
            for each in move.shifts:
                net[each.cluster, each.queue, each.flavor, each.resource] += each.by
    return net


def drafted(plan: Plan, clusters: Mapping[str, Objects]) -> Draft:
    draft = Draft(clusters)
    for (cluster, queue, flavor, resource), by in net_shifts(plan).items():
        if by:
            draft.raise_quota(cluster, "ClusterQueue", queue, flavor, resource, by)
    for move in plan:
        if isinstance(move, Setting):
            edit = partial(_edited, move)
            for queue in move.queues:
                draft.edit(move.cluster, "ClusterQueue", queue, edit)
            if not move.queues:
                draft.configure(move.cluster, edit)
    return draft


def _edited(move: Setting, document: Document) -> Document:
    return _EDITS[move.name](document, move.value)


def foremost(shifts: Mapping[tuple[str, str, str, str], int]) -> dict[tuple[str, str, str, str], int]:
    """Of each flavor, only the shifts of the resource that people count it by."""
    leads: dict[str, str] = {}
    for _, _, flavor, resource in sorted(
        (key for key in shifts if shifts[key]), key=lambda key: resource_order(key[3])
    ):
        leads.setdefault(flavor, resource)
    return {key: by for key, by in shifts.items() if by and leads[key[2]] == key[3]}


def suggestion_of(plan: Plan, clusters: Mapping[str, Objects]) -> Suggestion:
    clauses = [_setting(move) for move in plan if isinstance(move, Setting)]
    clauses += [_shifted(shifts) for extra in (False, True) if (shifts := foremost(net_shifts(plan, extra=extra)))]
    return drafted(plan, clusters).suggestion(sentence_of(clauses) or "Change nothing")


def _setting(move: Setting) -> str:
    queues = located(joined(move.queues) if len(move.queues) < 4 else counted(len(move.queues), "queue"), move.cluster)
    if move.name == "fair sharing":
        return f"turn {located('fair sharing', move.cluster)} {move.value}"
    if move.name == "dispatcher":
        return f"switch the dispatcher to {move.value}"
    if move.name == "cohort":
        return f"put {queues} in cohort {move.value}"
    return f"set {move.name}: {move.value} on {queues}" if move.value else f"remove the {move.name} of {queues}"


def _shifted(shifts: Mapping[tuple[str, str, str, str], int]) -> str:
    def holders(sign: int) -> str:
        ranked = sorted((key for key, by in shifts.items() if by * sign > 0), key=lambda key: -abs(shifts[key]))
        return joined(dict.fromkeys(located(queue, cluster) for cluster, queue, _, _ in ranked), 3)

    gained: Counter[str] = Counter()
    for key, by in shifts.items():
        gained[key[3]] += max(0, by)
    flavors = {key[2] for key in shifts}
    what = joined([amount(resource, by) for resource, by in gained.items()])
    if len(flavors) == 1:
        what += f" of {min(flavors)}"
    return f"move {what} from {holders(-1)} to {holders(1)}" if holders(-1) else f"add {what} to {holders(1)}"
