"""What one scenario gains and what it costs, as phrases that follow its name."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

import polars as pl

from dispatch.analysis.comparing import changes
from dispatch.analysis.comparing.figures import MEAN_OF_STARTED, NEGLIGIBLE
from dispatch.analysis.comparing.groups import leaving_out
from dispatch.analysis.comparing.phase import Phase
from dispatch.analysis.comparing.sides import Side
from dispatch.analysis.fleets.division import Stage
from dispatch.analysis.tables import series
from dispatch.core.admission.workload import PENDING
from dispatch.words.units import amount, counted, duration, figure, first_amount, joined, noun

MUCH = 0.2  # of a figure
TRIFLE = 60  # seconds
_NOUNS = {
    "mean-wait": "the mean wait",
    MEAN_OF_STARTED.name: "the mean wait of those that start",
    "p95-wait": "the P95 wait",
    "p50-wait": "the median wait",
    "overflow": "overflow",
    "cost": "the cost",
    "preemptions": "preemptions",
    "wasted-preemptions": "wasted preemptions",
    "fairness": "fairness",
    "utilisation": "utilisation",
}
_WAITS = list(_NOUNS)[:4]
GRAVE = ("loop", "never-started", "starved", "passed", "bindings-failed", "overbooked")
# What matters most comes first.
ORDER = (
    *GRAVE,
    "dropped",
    *_WAITS,
    "at-once",
    "preempted",
    *list(_NOUNS)[4:],
    "unguarded",
    "groups",
    "workloads",
    "replicas",
    "stranded",
    "replicas-moved",
)


class Effect(NamedTuple):
    topic: str
    good: bool
    text: str
    # How well the scenario does on this topic, at worst and at best over the seeds. Higher is better.
    merit: tuple[float, float] = (0, 0)
    # Whether it is a figure in which assumed workloads count.
    assumed: bool = False


def of_loop(phase: Phase, side: Side) -> Iterator[Effect]:
    if side.broken and phase.baseline.broken:
        text = "shares the preemption loop that the snapshot runs into"
        yield Effect("loop", False, text, assumed=phase.arrivals_end is not None)
    elif side.broken:
        yield Effect("loop", False, "is broken by a preemption loop", assumed=phase.arrivals_end is not None)
    elif phase.baseline.broken:
        yield Effect("loop", True, "ends the preemption loop")


def at_once(phase: Phase, side: Side) -> Iterator[Effect]:
    cells = phase.cells(side)
    if side not in phase.changed or ("running" in cells and cells["running"].judgement == "unclear"):
        return
    if (started := _of_kind(phase, side, changes.STARTS)).height:
        units = _units(side, started, phase.resource)
        size = f" ({amount(phase.resource, units)})" if units else ""
        what = started["name"][0] if started.height == 1 else f"{started.height:,} waiting workloads"
        net = side.summary.running - phase.baseline.summary.running
        yield Effect("at-once", True, f"starts {what}{size} at once", (net, net))
    for kind, topic, good, words in (
        (changes.PREEMPTED, "preempted", False, "preempts {}"),
        (changes.EVICTED, "preempted", False, "evicts {}"),
        (changes.WAITS, "at-once", False, "holds back {}"),
        (changes.SPARED, "preempted", True, "spares {} from preemption"),
    ):
        if (rows := _of_kind(phase, side, kind)).height:
            yield Effect(topic, good, words.format(_names(rows)), (rows.height, rows.height))
    added = _of_kind(phase, side, changes.ADDED)
    if (fitting := added.filter(pl.col("start").is_not_null())).height:
        yield Effect("workloads", True, f"starts the new {_names(fitting)} at once")
    if (left := added.filter(pl.col("start").is_null())).height:
        yield Effect("workloads", False, f"leaves the new {_names(left)} waiting")


def of_dropped(phase: Phase, side: Side) -> Iterator[Effect]:
    """These leave the figures, which improves them."""
    if side not in phase.changed:
        return
    for kind, verb in ((changes.REMOVED, "removes"), (changes.HELD, "holds")):
        if (rows := _of_kind(phase, side, kind)).height:
            yield Effect("dropped", False, f"{verb} {_names(rows)}")


def _loosened(phase: Phase, side: Side) -> pl.DataFrame:
    strict = phase.baseline.table("queues").filter(strategy="StrictFIFO")
    return side.table("queues").filter(strategy="BestEffortFIFO").join(strict, on=["cluster", "name"], how="semi")


def of_passing(phase: Phase, side: Side) -> Iterator[Effect]:
    """What the largest jobs pay for being passed, beside runs with the same quota. A doubled wait is grave."""
    if side not in phase.changed or phase.by_chance or _loosened(phase, side).is_empty():
        return
    largest = phase.groups("size").filter(pl.col("workloads") > 1, group=pl.col("group").last())
    quotas = {each: series.capacity(each.table, phase.resource) for each in phase.sides}
    peers = [each for each in phase.sides if each is phase.baseline or quotas[each] == quotas[side]]
    waits = {each: wait for each in peers for wait in largest.filter(position=each.position)["mean_wait"]}
    if (wait := waits.get(side, inf)) == inf:
        return
    other = phase.baseline if wait > 2 * waits.get(phase.baseline, inf) else min(waits, key=waits.__getitem__)
    if wait - waits[other] > MUCH * wait:
        against = "up from {}" if other is phase.baseline else "against {} under {}"
        text = (
            f"lets small jobs pass large ones, which can starve: those of {largest['group'][0]} wait "
            f"{duration(wait)} on average, {against.format(duration(waits[other]), other.label)}"
        )
        yield Effect("passed" if wait > 2 * waits[other] else "unguarded", False, text, assumed=True)


def of_lost_guard(phase: Phase, side: Side) -> Iterator[Effect]:
    """StrictFIFO saves up room for its head. Without that, the head starts only if enough falls free at once."""
    if (loose := _loosened(phase, side)).is_empty():
        return
    sizes = side.table("demands").filter(resource=phase.resource)
    own = side.workloads.join(loose, left_on=["cluster", "cluster_queue"], right_on=["cluster", "name"], how="semi")
    larger = own.join(sizes, on="demand").filter(pl.col("amount") > pl.col("amount").min().over("cluster_queue"))
    hopeful = larger.join(side.table("reasons").filter("never"), on="reason", how="anti")
    if (heads := hopeful.filter(state=PENDING, position=0).sort("created", "name")).height:
        text = f"saves up no room for {_names(heads)}, which can starve if smaller jobs keep arriving"
        yield Effect("unguarded", False, text)


def of_karmada(phase: Phase, side: Side) -> Iterator[Effect]:
    failed = side.summary.bindings_failed - phase.baseline.summary.bindings_failed
    if failed:
        bindings = counted(abs(failed), "binding")
        text = f"leaves {bindings} unschedulable" if failed > 0 else f"lets Karmada schedule {bindings} that failed"
        yield Effect("bindings-failed", failed < 0, text, (-failed, -failed))
    ours, theirs = (each.views and each.views.karmada for each in (side, phase.baseline))
    if (moved := side.summary.replicas_moved) != phase.baseline.summary.replicas_moved:
        when = " once rebalanced" if ours and ours.on_apply.moved != moved else ""
        yield Effect("replicas-moved", False, f"moves {counted(moved, 'replica')}{when}")
    if ours and theirs:
        alone = theirs.rebalanced if ours.rebalances and ours.rebalanced != theirs.rebalanced else theirs.result
        yield from _of_members(ours.result, theirs.result, alone, fails_more=failed > 0)


def _of_members(after: Stage, before: Stage, alone: Stage, *, fails_more: bool) -> Iterator[Effect]:
    """`alone` is what the scenario's rebalance would do without its edits, which get no credit for that."""
    overbooked = [name for name in after.overbooked if name not in before.overbooked]
    if overbooked:
        yield Effect("overbooked", False, f"overbooks {joined(overbooked)}")
    elif before.overbooked and not after.overbooked and not fails_more:
        yield Effect("overbooked", True, "overbooks no cluster any more", (1, 1))
    if after.replicas != before.replicas:
        yield Effect("replicas", False, f"runs {counted(after.replicas, 'replica')} in place of {before.replicas:,}")
    # A cluster that is overbooked strands nothing, and that is no gain.
    stranded = zip(("cpu", "memory"), before.stranded, alone.stranded, after.stranded, strict=True)
    for resource, now, old, new in () if overbooked or fails_more else stranded:
        if abs(new - old) > MUCH * max(old, new):
            change = f"stranded {noun(resource)} from {figure(resource, old)} to {figure(resource, new)}"
            change += " against a rebalance alone" if old != now else ""
            text = f"{'cuts' if new < old else 'raises'} {change}"
            gain = (old - new) / max(old, new)
            yield Effect("stranded", new < old, text, (gain, gain))


def of_starvation(phase: Phase, side: Side) -> Iterator[Effect]:
    """These hold whatever the runtimes are, and so are worded without times."""
    if side not in phase.changed:
        return
    rows, stops, starts = phase.changed[side], *(_of_kind(phase, side, k) for k in (changes.STOPS, changes.STARTS))
    stops = pl.concat([stops, _of_kind(phase, side, changes.ADDED).filter(pl.col("start").is_null())])
    if stops.height:
        yield Effect("never-started", False, f"never starts {_names(stops)}")
    elif (never := phase.cells(side).get("never-started")) and never.judgement == "worse":
        more = side.summary.wait.never_started - phase.baseline.summary.wait.never_started
        yield Effect("never-started", False, f"never starts {more:,} more of the assumed workloads")
    if starts.height:
        merit = starts.height - stops.height
        yield Effect(
            "never-started", True, f"finds room for {_names(starts)}, which would otherwise never start", (merit, merit)
        )
    if (starving := rows.filter("starved", ~pl.col("starved_before"))).height:
        yield Effect("starved", False, f"starves {_names(starving)} for as long as other jobs keep arriving")
    fed = rows.filter("starved_before", ~pl.col("starved"), change=changes.SOONER)
    if fed.height and not stops.height:  # room that is made by stranding others is no gain
        merit = fed.height - starving.height
        yield Effect("starved", True, f"ends the starvation of {_names(fed)}", (merit, merit))


def of_figures(phase: Phase, side: Side) -> Iterator[Effect]:
    """Only clear differences, and of the waits only the first to move each way."""
    cells, baseline, said = phase.cells(side), phase.cells(phase.baseline), set()
    for name, subject in _NOUNS.items():
        if name not in cells or cells[name].judgement not in ("better", "worse"):
            continue
        own, good = cells[name], cells[name].judgement == "better"
        value, before = own.value or 0, baseline[name].value or 0
        if inf in (value, before) or abs(value - before) < NEGLIGIBLE * before:
            continue
        if name == "p50-wait" and abs(value - before) < MUCH * (phase.baseline.summary.wait.mean_started or 0):
            continue  # a median near zero moves by a large share of nothing
        if name in ("fairness", "utilisation") and abs(value - before) < MUCH / 4 * before:
            continue
        if name == "utilisation" and cells.get("goodput", own).judgement != own.judgement:
            continue  # the difference is work that is lost anyway
        if name == "utilisation" and side.summary.quota != phase.baseline.summary.quota:
            continue  # the same work is a larger part of a smaller quota
        if phase.clock_held and name in ("preemptions", "utilisation"):
            continue  # said by name, with the workloads
        sign = 1 if (value > before) == good else -1
        low, high = sorted(sign * (value if each is None else each) for each in (own.low, own.high))
        verb = "raises" if value > before else "cuts" if good else "lowers"
        repeated = name in _WAITS and good in said
        said |= {good} if name in _WAITS else set()
        text = "" if repeated else f"{verb} {subject} from {baseline[name].text} to {own.text}"
        yield Effect(name, good, text, (low, high), phase.arrivals_end is not None)


def of_groups(phase: Phase, side: Side, *, sizes: bool) -> Iterator[Effect]:
    """The team and the job size that lose most, of those that lose much. Seeds are not compared group by group."""
    if side not in phase.changed or phase.by_chance:
        return
    for grouping in ("size", "team") if sizes else ("team",):
        rows, wait, change = phase.groups(grouping), pl.col("mean_wait_of_started"), pl.col("change")
        losing = rows.filter(change.is_finite(), change > MUCH * wait, pl.col("workloads") > 1, position=side.position)
        if losing.height and rows["group"].n_unique() > 1:
            worst = losing.sort("change", "group").select("group", wait, change, "workloads", "never_started")
            group, after, more, size, never = worst.row(-1)
            added = size - rows.filter(group=group, position=phase.baseline.position)["workloads"].item()
            whose = f"jobs of {group}" if grouping == "size" else group
            text = f"raises the mean wait of {whose} from {duration(after - more)} to {duration(after)}"
            text += f", counting {added:,} new" if added > 0 else ""
            text += f", {leaving_out(never)}" if never else ""
            yield Effect("groups", False, text, assumed=phase.arrivals_end is not None)


def of_workloads(phase: Phase, side: Side) -> Iterator[Effect]:
    """Averages hide those who pay. Where seeds differ, though, one workload's fate may be luck."""
    if side not in phase.changed or phase.by_chance:
        return
    slight = min(TRIFLE, MUCH * (phase.baseline.summary.wait.mean_started or 0))
    rows = phase.changed[side].filter(pl.col("change") != changes.STARVES, pl.col("delay").abs() > slight)
    for good, moved in ((True, rows.filter(pl.col("delay") < 0)), (False, rows.filter(pl.col("delay") > 0))):
        if moved.height:
            most = moved.row(moved["delay"].abs().arg_max() or 0, named=True)
            verb, by = "brings forward" if good else "delays", f"{most['name']} by {duration(most['delay'])}"
            text = f"{verb} {by}" if moved.height == 1 else f"{verb} {moved.height:,} workloads, most of all {by}"
            yield Effect("workloads", good, text, (moved.height, moved.height))


def _of_kind(phase: Phase, side: Side, kind: str) -> pl.DataFrame:
    return phase.changed[side].filter(change=kind)


def _names(rows: pl.DataFrame) -> str:
    first = f"{rows['name'][0]} ({first_amount(rows['size'][0])})"
    return first if rows.height == 1 else f"{first} and {counted(rows.height - 1, 'other')}"


def _units(side: Side, rows: pl.DataFrame, resource: str) -> float:
    own = side.workloads.join(rows, on=["cluster", "namespace", "name"], how="semi")
    return float(own.join(side.table("demands").filter(resource=resource), on="demand")["amount"].sum())
