"""What is going on, in a sentence: the conclusion that a snapshot's overview opens with."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec
import polars as pl

from dispatch.analysis.reasons import Reason
from dispatch.analysis.tables import Tables, inventory
from dispatch.core.admission.evidence import FlavorVerdict
from dispatch.words.units import amount, counted, duration, figure, joined, noun, resource_order
from queues.manifests.quantities import UNLIMITED

_REASONS_READ = 200
_KEY = pl.concat_str("namespace", "name", separator="/")


@dataclass
class Conclusion:
    sentence: str
    details: list[str] = field(default_factory=list)
    # The workloads that it names, as `namespace/name`, with their cluster.
    workloads: dict[str, str | None] = field(default_factory=dict)


def conclusion(
    table: Tables, summary: dict[str, Any], about: dict[str, Any], coming_loop: dict[str, Any] | None = None
) -> Conclusion:
    """For a run in mode `now`. `coming_loop` is the livelock of its forecast, if that has one."""
    if loop := about["livelock"] or coming_loop:
        story, _, settings = loop["message"].partition(". ")
        when = "goes in a circle" if about["livelock"] else "will go in a circle"
        return Conclusion(f"Preemption {when}: {story}.", [settings], dict.fromkeys(loop["workloads"]))
    karmada = _karmada(summary, about["bindings"])
    if table("queues").is_empty() and table("workloads").is_empty():
        return Conclusion(karmada or "This input has no ClusterQueue and no workload, so there is nothing to schedule.")
    resource = summary["resource"] or ""
    waiting = inventory.workloads(table, resource, inventory.IS_WAITING)
    found = _waiting(table, waiting, resource) if waiting.height else _calm(table, summary, resource)
    found.details += filter(None, [*_also(table), karmada])
    return found


def run_conclusion(table: Tables, summary: dict[str, Any], about: dict[str, Any]) -> Conclusion:
    """For any run. It gives no times that rest on a default runtime that nobody chose."""
    if about["livelock"] or not summary["end"]:
        return conclusion(table, summary, about)
    wait, timed = summary["wait"], not about["runtimesGuessed"]
    count, never = wait["count"], wait["neverStarted"]
    sentence = f"{'The one workload gets' if count == 1 else f'All {count:,} workloads get'} to run"
    if never:
        sentence = (
            f"{never:,} of {counted(count, 'workload')} {'is' if never == 1 else 'are'} still waiting when the run ends"
        )
    if timed and wait["p50"] is not None:
        sentence += (
            f"; half wait {duration(wait['p50'])} or less" if wait["p50"] else "; half or more do not wait at all"
        )
        sentence += f", and the longest wait is {duration(wait['longest'])}" if wait["longest"] else ""
    earlier = "; waits include the time before it" if summary["mode"] == "forecast" else ""
    details = [f"The run covers {duration(summary['end'])}{earlier}."] if timed else []
    if summary["mode"] == "forecast" and not about["arrivalsEnd"]:
        details.append("No new work is assumed to arrive, so the queues drain; a comparison can keep it arriving.")
    return Conclusion(f"{sentence}.", details)


def waiting_groups(waiting: pl.DataFrame) -> pl.DataFrame:
    """Rows of `inventory.workloads` by why they wait, the largest group first."""
    groups = waiting.group_by("why").agg(pl.col("amount").sum(), workloads=pl.len(), longest_wait=pl.col("wait").max())
    return groups.sort("workloads", "why", descending=[True, False])


def _karmada(summary: dict[str, Any], bindings: int) -> str:
    if not bindings:
        return ""
    if failed := summary["bindingsFailed"]:
        return f"Karmada cannot place {failed:,} of {counted(bindings, 'resource')}."
    moved = summary["replicasMoved"]
    move = f", and would move {counted(moved, 'replica')}" if moved else ""
    everything = "the one resource" if bindings == 1 else f"all {bindings:,} resources"
    return f"Karmada can place {everything} that it propagates{move}."


def _calm(table: Tables, summary: dict[str, Any], resource: str) -> Conclusion:
    hardware = _hardware(table, resource)
    if summary["running"]:
        return Conclusion(f"Nothing waits. {_doing(summary['running'], 'run')}{_use(hardware, resource, ', and ')}.")
    opening = "Nothing runs or waits." if summary["workloads"] else "There are no workloads in this input."
    queues, nominal = table("queues").height, float(hardware["nominal"].sum())
    has = f"{counted(queues, 'ClusterQueue')} {'has' if queues == 1 else 'have'}"
    if inactive := table("queues")["inactive"].count():
        return Conclusion(f"{opening} {counted(inactive, 'ClusterQueue')} could admit nothing.")
    if 0 < nominal < UNLIMITED:
        return Conclusion(f"{opening} {has} quota for {amount(resource, nominal)} on {joined(hardware['flavor'])}.")
    return Conclusion(
        f"{opening} {has} {'unlimited' if nominal else 'no'} quota{f' for {noun(resource)}' if resource else ''}."
    )


def _waiting(table: Tables, waiting: pl.DataFrame, resource: str) -> Conclusion:
    """Idle quota behind a blocker comes first, however few it hurts: it is the one wait that need not be."""
    blocked = waiting.filter(why=inventory.BLOCKED)
    if blocked.height:
        return _blocked(table, waiting, blocked, resource)
    # Those behind a head wait for whatever the head waits for.
    blockers = waiting["blocked_by"].unique().drop_nulls().str.split("/").list.last()
    heads = waiting.filter(pl.col("name").is_in(blockers.implode())).select("cluster", blocked_by=_KEY, cause="why")
    caused = waiting.join(heads, on=["cluster", "blocked_by"], how="left", maintain_order="left")
    behind = pl.col("why") == inventory.BEHIND
    follows = pl.when(behind, pl.col("cause") != inventory.NEVER).then("cause").otherwise("why")
    caused = caused.with_columns(why=follows)
    why = waiting_groups(caused)["why"][0]
    group = caused.filter(why=why)
    found = _largest_group(table, group, waiting.height, resource)
    if why != inventory.NEVER and (never := waiting["never"].sum()):
        found.details.append(f"{counted(int(never), 'workload')} can never be admitted.")
    return found


def _blocked(table: Tables, waiting: pl.DataFrame, blocked: pl.DataFrame, resource: str) -> Conclusion:
    blockers = (
        blocked.group_by("cluster", "blocked_by")
        .len()
        .sort("len", "blocked_by", "cluster", descending=[True, False, False])
    )
    cluster, blocker, fitting = blockers.row(0)
    held_up = blocked.filter(cluster=cluster, blocked_by=blocker)
    behind = waiting.filter(cluster=cluster, blocked_by=blocker).height
    head = waiting.filter(_KEY.eq(blocker), cluster=cluster)
    verdicts = _verdicts(table, held_up, "Fits")
    pairs = {(each.flavor, name) for each in verdicts for name, units in each.requests.items() if units}
    idle = saved = ""
    if pairs:
        asked = _scarcest({name for _, name in pairs}, resource)
        flavors = {flavor for flavor, name in pairs if name == asked}
        quota = _quota_of(table, held_up).filter(pl.col("flavor").is_in(flavors), resource=asked)
        # Queues of one cohort see the same idle quota.
        free = quota.group_by("flavor").agg(idle=pl.col("free").max())
        # What the head itself is saving up is not wasted, so it leads only where there is nothing else.
        is_spare = pl.col("flavor").is_in(
            flavors - {each.flavor for each in _verdicts(table, head, "Short", "Preempts")} or flavors
        )
        idle = _while_idle(free.filter(is_spare), asked)
        if units := float(free.filter(~is_spare)["idle"].sum()):
            saved = f"It is saving up the other {amount(asked, units)} that they could use."
    details = [f"{'Each' if fitting > 1 else 'It'} would fit now."]
    if fitting < behind:
        details.append(f"{behind - fitting:,} more behind it would not.")
    details += filter(None, [*map(_quoted, head.iter_rows(named=True)), saved])
    if blockers.height > 1:
        details.append(
            f"{blocked.height - fitting:,} more would fit, behind {counted(blockers.height - 1, 'other head')}."
        )
    return Conclusion(f"{_doing(fitting, 'wait')} behind {blocker}{idle}.", details, {blocker: cluster})


def _largest_group(table: Tables, group: pl.DataFrame, everyone: int, resource: str) -> Conclusion:
    first = group.bottom_k(1, by=["position", "created", "name", "id"]).row(0, named=True)
    why, count, blocker = first["why"], group.height, first["blocked_by"]
    named = {f"{first['namespace']}/{first['name']}": first["cluster"]}
    if why == inventory.BEHIND:
        sentence = (
            f"{_doing(group.filter(blocked_by=blocker).height, 'wait')} behind {blocker}, which can never be admitted."
        )
        return Conclusion(sentence, [], {blocker: first["cluster"]})
    if why == inventory.NEVER and everyone == 1:
        return Conclusion(_quoted(first), [], named)
    subject = _doing(everyone, "wait") + (f", {count:,} of them" if count < everyone else "")
    quota = table("quota").filter(~pl.col("dispatches"), resource=resource)
    match why:
        case inventory.QUOTA:
            rest = f"for quota{_scarcity(table, group, resource)}"
        case inventory.NODES:
            usable = quota.filter(pl.col("flavor").is_in(group["flavors"].explode().implode()))
            idle = float(usable["idle"].sum())
            rest = "for room on the Nodes" + (
                f", though quota for {amount(resource, idle)} is idle" if idle > 0 else ""
            )
        case inventory.WORKER:
            rest = f"for a worker cluster{_while_idle(inventory.totals(quota, 'cluster'), resource, 'cluster')}"
        case inventory.CHECK:
            rest = "for an admission check, holding quota meanwhile"
        case inventory.NEVER:
            rest = f"in vain: {'it' if count == 1 else 'they'} can never be admitted"
        case _:
            rest = f"because {'it is' if count == 1 else 'they are'} {why}"
    return Conclusion(f"{subject} {rest}.", [_quoted(first)], named)


def _scarcity(table: Tables, group: pl.DataFrame, resource: str) -> str:
    """Of the flavors that they lack, the use of the fullest, and what stands idle on the others."""
    verdicts = _verdicts(table, group, "Short", "Preempts")
    pairs = {(each.flavor, short.resource) for each in verdicts for short in each.shortfalls}
    if not pairs:
        return ""
    lacking = _scarcest({name for _, name in pairs}, resource)
    lacked = pl.col("flavor").is_in([flavor for flavor, name in pairs if name == lacking])
    everywhere = table("quota").filter(lacked, pl.col("cluster").is_in(group["cluster"].implode()), resource=lacking)
    quota = everywhere.join(_quota_of(table, group), on=["cluster", "root"], how="semi")
    flavors = inventory.totals(quota, "flavor").sort(pl.col("idle") / pl.col("nominal"), "flavor")
    # The page's totals are of all queues, and would seem to contradict this.
    part = f"within {'its' if group.height == 1 else 'their'} reach, " if quota.height < everywhere.height else ""
    if quota["dispatches"].all():
        return _use(flavors, lacking, f" on the manager, where {part}")
    full = flavors.filter(pl.col("idle") < 1e-6)
    fullest = full if full.height else flavors.head(1)
    others = _while_idle(flavors.slice(fullest.height), lacking)
    return _use(fullest, lacking, f": {part}", joined(fullest["flavor"], 3)) + (others and f",{others}")


def _quoted(row: dict[str, Any]) -> str:
    """A workload's reason, with its name for a subject."""
    key, message = f"{row['namespace']}/{row['name']}", row["message"]
    return f"{key} {message[3:]}" if message.startswith("It ") else f"{key}: {message}"


def _scarcest(resources: set[str], preferred: str) -> str:
    return min(resources, key=lambda name: (name != preferred, resource_order(name)))


def _quota_of(table: Tables, workloads: pl.DataFrame) -> pl.DataFrame:
    queues = workloads.select("cluster", node="cluster_queue")
    return table("quota").filter(inventory.IS_QUEUE).join(queues, on=["cluster", "node"], how="semi")


def _also(table: Tables) -> Iterator[str]:
    inactive = table("queues").drop_nulls("inactive")
    if inactive.height:
        more = (
            f" So {'is' if inactive.height == 2 else 'are'} {inactive.height - 1:,} more."
            if inactive.height > 1
            else ""
        )
        yield f"{inactive['inactive'][0]}.{more}"
    states = table("workloads").filter(pl.col("recorded_state") == "pending", pl.col("state") == "running")
    if states.height:
        early = counted(states.height, "workload")
        yield f"Shown as running: {early} that the input has pending, and that the model admits at once."


def _verdicts(table: Tables, workloads: pl.DataFrame, *kinds: str) -> list[FlavorVerdict]:
    """Of the commonest reasons among some workloads."""
    numbers = (
        table("workloads")["reason"].gather(workloads["id"]).value_counts().sort("count", "reason", descending=True)
    )
    texts = table("reasons")["json"].gather(numbers["reason"].head(_REASONS_READ))
    rows = (row for text in texts for row in msgspec.json.decode(text, type=Reason).flavors)
    return [row.evidence for row in rows if row.evidence.verdict in kinds]


def _hardware(table: Tables, resource: str) -> pl.DataFrame:
    return inventory.totals(table("quota").filter(~pl.col("dispatches"), resource=resource), "flavor")


def _doing(count: int, verb: str) -> str:
    return f"{counted(count, 'workload')} {verb}{'s' if count == 1 else ''}"


def _things(resource: str, units: float, flavor: str = "") -> str:
    """`48 b200 GPUs are`, `2 TiB of memory on big is`."""
    text = figure(resource, units)
    name = noun(resource, plural=text != "1")
    if name == resource:
        return f"{text} of {name}{f' on {flavor}' if flavor else ''} is"
    words = [name, "on", flavor] if " " in flavor else [flavor, name]  # several flavors cannot go before the noun
    return " ".join(filter(None, [text, *words, "is" if text == "1" else "are"]))


def _while_idle(rows: pl.DataFrame, resource: str, by: str = "flavor") -> str:
    rows = rows.filter(pl.col("idle") > 1e-6).sort(by)
    units, places = float(rows["idle"].sum()), joined(rows[by])
    if not units or units >= UNLIMITED / 2:
        return f" while quota on {places} is idle" if units else ""
    if rows.height == 1 and by == "flavor":
        return f" while {_things(resource, units, places)} idle"
    return f" while {_things(resource, units)} idle on {places}"


def _use(totals: pl.DataFrame, resource: str, before: str, flavor: str = "") -> str:
    used, nominal = float(totals["used"].sum()), float(totals["nominal"].sum())
    if not 0 < nominal < UNLIMITED:
        return ""
    part = "all" if used == nominal else f"{figure(resource, used)} of"
    return f"{before}{part} {_things(resource, nominal, flavor)} in use"
