"""What else a fix does: who is preempted, who starts too, who starts later, and what the Nodes lack for it."""

from math import inf

from msgspec import Struct

from dispatch.analysis.fixes.changes import Changes, Effort, suggestion_of
from dispatch.analysis.fixes.drafts import Suggestion
from dispatch.analysis.fixes.search import Fixer
from dispatch.analysis.hardware import accounts_by_pair, allocatable, nodes_of
from dispatch.analysis.metrics.summary import is_stranded, wait_of
from dispatch.analysis.run import Outcome
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.workload import PENDING, RESERVED, RUNNING, WAITING, Admission, Workload
from dispatch.core.site import Site
from dispatch.words.units import amounts, duration, joined
from queues.manifests.schema.kubernetes import Node

MOST_NAMED = 20


class Delay(Struct):
    workload: str
    seconds: int | None  # None where it no longer starts at all

    @property
    def text(self) -> str:
        return "for good" if self.seconds is None else f"by {duration(self.seconds)}"


class Fix(Suggestion):
    kind: str
    # Where it then runs, or what it still waits for.
    result: str
    awaits: bool
    displaced: list[str]
    also_admitted: list[str]
    # In the forecast: the worst hit, and how many there are.
    delayed: list[Delay]
    delayed_count: int
    # Why the Nodes cannot be shown to hold it; None where they do.
    hardware: str | None
    needs_hardware: bool
    # Those of `displaced` that had not started: they lose their turn, and no work.
    overtaken: list[str] = []

    @property
    def preempted(self) -> list[str]:
        return [each for each in self.displaced if each not in self.overtaken]


def describe(fixer: Fixer, changes: Changes) -> Fix | None:
    """None unless a run of all that it could touch bears it out, and no preemption loop follows."""
    after, (forecast, later) = fixer.verify(changes), fixer.forecasts(changes)
    if not fixer.admits(after) or (later.simulation.livelock and not forecast.simulation.livelock):
        return None
    workload, effort = fixer.target(after), max(change.effort for change in changes)
    before = fixer.before
    others = [
        (before[site.name, each.key], each)
        for site, each in after.workloads()
        if each is not workload and (site.name, each.key) in before
    ]
    preempted = [new.key for old, new in others if _losses(new) > _losses(old)]
    overtaken = [new.key for old, new in others if _losses(new) <= _losses(old) and _falls_back(old, new)]
    displaced = preempted + overtaken
    admitted = [new.key for old, new in others if old.state in WAITING and new.state == RUNNING]
    delays = _delays(forecast, later, {workload.key, *displaced})
    held = workload.admission or workload.admissions[-1]
    held = (held.offer and held.offer.remote) or held
    hardware, lacking = _hardware(after, held, effort, fixer.whole)
    suggestion = suggestion_of(changes, fixer.base)
    return Fix(
        suggestion.title,
        suggestion.manifests,
        suggestion.steps,
        kind=effort.name.lower(),
        result=_result(after, workload, held),
        awaits=workload.state == RESERVED,
        displaced=displaced,
        also_admitted=admitted,
        delayed=delays[:MOST_NAMED],
        delayed_count=len(delays),
        hardware=hardware,
        needs_hardware=lacking,
        overtaken=overtaken,
    )


def consequences(fix: Fix, runtimes_guessed: bool) -> list[str]:
    lines = [fix.result, f"It preempts {joined(fix.preempted)}." if fix.preempted else "Nobody is preempted."]
    if fix.overtaken:
        lines.append(f"It takes the place of {joined(fix.overtaken)}, which would have been admitted.")
    if fix.also_admitted:
        lines.append(f"It also admits {joined(fix.also_admitted)}.")
    if fix.delayed:
        named = [f"{each.workload} ({each.text})" for each in fix.delayed[:3]]
        rest = f" and {fix.delayed_count - len(named):,} more" if fix.delayed_count > len(named) else ""
        lines.append(
            f"It delays {', '.join(named)}{rest}{', if runtimes are the default' if runtimes_guessed else ''}."
        )
    return [" ".join(lines[:2]), *lines[2:], *filter(None, [fix.hardware])]


def _losses(workload: Workload) -> int:
    return sum(each.end in ("preempted", "evicted") for each in workload.admissions)


def _falls_back(old: Workload, new: Workload) -> bool:
    return (old.state, new.state) in ((RUNNING, PENDING), (RUNNING, RESERVED), (RESERVED, PENDING))


def _result(outcome: Outcome, workload: Workload, held: Admission) -> str:
    if workload.state == RESERVED:
        return outcome.reasons.of(workload).message
    flavors = joined(dict.fromkeys(account.pair.flavor for account, _ in held.grant.charges))
    worker = f"on {held.queue.rules.cluster} " if held.workload is not workload else ""
    return f"It is admitted {worker}{f'with flavor {flavors}' if flavors else 'at once'}."


def _delays(before: Outcome, after: Outcome, left_out: set[str]) -> list[Delay]:
    def waits(outcome: Outcome) -> dict[str, float]:
        return {
            each.key: inf if is_stranded(each, outcome) else wait_of(each, outcome.end)
            for _, each in outcome.workloads()
        }

    was = waits(before)
    lost = {
        key: wait - was[key] for key, wait in waits(after).items() if wait > was.get(key, inf) and key not in left_out
    }
    return [
        Delay(key, None if lost[key] == inf else int(lost[key])) for key in sorted(lost, key=lambda key: -lost[key])
    ]


def _hardware(outcome: Outcome, held: Admission, effort: Effort, whole: Site | None) -> tuple[str | None, bool]:
    site = outcome.simulation.sites[held.queue.rules.cluster]
    if effort == Effort.NODES:
        return "It needs Nodes that the cluster does not have.", True
    if held.grant.multikueue_config is not None:
        return None, False
    if not site.objects.has(Node):
        unknown = "The dump has no Nodes, so whether there is hardware behind the added quota is unknown."
        return unknown if effort == Effort.QUOTA else None, False
    holders = accounts_by_pair(site, whole)
    for flavor in dict.fromkeys(account.pair.flavor for account, _ in held.grant.charges):
        nodes = nodes_of(site, site.cluster.flavors[flavor])
        if not nodes:
            return f"No Node has the labels of {flavor}: its pods wait unless Nodes are added or scaled up.", True
        capacity = allocatable(nodes)
        used = {
            account.pair.resource: sum(
                each.used for each in holders[account.pair] if isinstance(each.node, ClusterQueue)
            )
            for account, _ in held.grant.charges
            if account.pair.flavor == flavor and account.pair.resource in capacity
        }
        if lacking := {name: units - capacity[name] for name, units in used.items() if units > capacity[name]}:
            return f"The Nodes of {flavor} lack {amounts(lacking)} for all that would then be admitted.", True
    return None, False
