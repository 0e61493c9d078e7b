"""Problems seen in a run, worst first. Each family is a module with functions from a `Scene` to what it sees."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from msgspec import structs

from dispatch.analysis.findings import blocking, fleet, idle, missing, never, nodes, preemption, quotas, starvation
from dispatch.analysis.findings.finding import Finding, Scene, Seen
from dispatch.analysis.fixes.changes import Effort, suggestion_of
from dispatch.analysis.run import Outcome, RunOptions, simulate
from dispatch.words.units import counted
from queues.manifests.decoding import Manifest
from queues.manifests.dump import Dump

Family = Callable[[Scene], Iterable[Seen]]

_OF_THE_MOMENT: tuple[Family, ...] = (
    blocking.head_of_line,
    blocking.room_held,
    never.never_fits,
    missing.missing_objects,
    missing.unreachable_queues,
    idle.out_of_reach,
    idle.not_reclaimed,
    quotas.above_nodes,
    quotas.cohort_as_ceiling,
    quotas.in_bytes,
    nodes.missing_labels,
    nodes.oversized_pods,
    nodes.fragmentation,
    preemption.without_effect,
    fleet.lost_workers,
    fleet.karmada,
)
_OVER_TIME: tuple[Family, ...] = (
    preemption.loop,
    preemption.thrashing,
    starvation.overtaken,
    starvation.never_started,
    fleet.dispatch_race,
)
MOST_OF_A_KIND = 5
_MOST_OBJECTS = 20
_MOST_EVIDENCE = 5
_NEEDS_HARDWARE = "The fix adds quota, which helps only if there are Nodes for it."


def findings(outcome: Outcome) -> list[Finding]:
    """A run in mode `now` shows what is wrong at the moment; any run shows what goes wrong over its time."""
    families = (*_OF_THE_MOMENT, *_OVER_TIME) if outcome.options.mode == "now" else _OVER_TIME
    found = []
    for site in outcome.simulation.sites.values():
        scene = Scene(outcome, site)
        seen = sorted(
            (each for family in families for each in family(scene)), key=lambda each: (each.code, -len(each.waiting))
        )
        found += [
            _finding(scene, each) for _, alike in groupby(seen, lambda each: each.code) for each in _worst(list(alike))
        ]
    return worst_first(found)


def worst_first(*runs: Sequence[Finding]) -> list[Finding]:
    """Of several runs' findings. What an earlier run shows of an object is not repeated."""
    merged: list[Finding] = []
    for found in runs:
        known = {(each.code, each.cluster, *each.objects[:1]) for each in merged}
        merged += [each for each in found if (each.code, each.cluster, *each.objects[:1]) not in known]
    return sorted(
        merged, key=lambda each: (each.severity != "error", each.cases > 1, -each.cost.waiting, not each.cost.text)
    )


def diagnose(dump: Dump, scenario: Sequence[Manifest], options: RunOptions) -> tuple[list[Finding], Outcome]:
    """Those of the moment and of its forecast, or of a replay if the options ask for one."""
    now = simulate(dump, scenario, structs.replace(options, mode="now"))
    later = simulate(
        dump, scenario, structs.replace(options, mode="replay" if options.mode == "replay" else "forecast")
    )
    return worst_first(findings(now), findings(later)), now


def headline(found: Sequence[Finding]) -> str:
    errors = sum(each.severity == "error" for each in found)
    parts = [counted(count, word) for word, count in (("error", errors), ("warning", len(found) - errors)) if count]
    return f"{' and '.join(parts)}." if found else "No findings."


def _worst(alike: list[Seen]) -> Iterator[Seen]:
    """The rest become one, so that a thousand queues with one fault do not bury the other findings."""
    if len(alike) <= MOST_OF_A_KIND + 1:
        yield from alike
        return
    yield from alike[:MOST_OF_A_KIND]
    rest = alike[MOST_OF_A_KIND:]
    yield replace(
        rest[0],
        severity="error" if any(each.severity == "error" for each in rest) else "warning",
        message=f"{counted(len(rest), 'more case')} like this one: {rest[0].message}",
        objects=[each.objects[0] for each in rest],
        evidence=[each.message for each in rest[1:]],
        waiting=[workload for each in rest for workload in each.waiting],
        idle={},  # queues of one cohort see the same idle quota, so it cannot be added up
        other_cost="",
        changes=(),
        find_changes=None,
        cases=len(rest),
        advice="Fix the worst cases first: the next ones are then listed, each with its fix.",
    )


def _finding(scene: Scene, seen: Seen) -> Finding:
    changes = seen.find_changes() if seen.find_changes else seen.changes
    adds_quota = any(each.effort == Effort.QUOTA for each in changes)
    workloads = [f"Workload {each.key}" for each in seen.waiting[:_MOST_OBJECTS]]
    return Finding(
        code=seen.code,
        severity=seen.severity,
        message=seen.message,
        objects=list(dict.fromkeys([*seen.objects, *workloads]))[:_MOST_OBJECTS],
        cluster=scene.site.name,
        evidence=list(dict.fromkeys(seen.evidence))[:_MOST_EVIDENCE],
        cost=seen.cost,
        fix=suggestion_of(changes, scene.outcome) if changes else None,
        advice=" ".join(filter(None, [seen.advice, _NEEDS_HARDWARE if adds_quota else ""])),
        mode=seen.mode,
        cases=seen.cases,
    )
