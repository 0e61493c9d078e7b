"""A run's fleet, costs, shares and Karmada division together, and the same as tables of text with runs side by side."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from dispatch.analysis.fleets.costs import Costs, costs
from dispatch.analysis.fleets.dispatching import FleetFigures, WorkerFigures, fleet_figures, hours
from dispatch.analysis.fleets.division import Division, Stage, Stages, division
from dispatch.analysis.fleets.shares import QueueShares, Share, shares
from dispatch.analysis.run import Outcome
from dispatch.words.units import duration, figure, joined

MOST_ROWS = 20
ABSENT = "–"


class Views(Struct):
    """Each field is a stored document of its name, and empty where the run has nothing of the kind."""

    fleet: FleetFigures | None
    costs: Costs | None
    shares: list[QueueShares]
    karmada: Division | None


class TextTable(NamedTuple):
    title: str
    headers: list[str]
    rows: list[list[str]]
    note: str = ""


def views_of(outcome: Outcome, both: Stages) -> Views:
    return Views(fleet_figures(outcome), costs(outcome), shares(outcome), division(outcome, both))


def stored_views(document: Callable[[str, Any], Any]) -> Views:
    return Views(*(document(field.name, field.type) for field in msgspec.structs.fields(Views)))


def _row[T](title: str, runs: Sequence[T | None], cell: Callable[[T], str]) -> list[str]:
    return [title, *(ABSENT if each is None else cell(each) for each in runs)]


def _left_off(count: int) -> str:
    return f"… and {count - MOST_ROWS:,} more." if count > MOST_ROWS else ""


def _by_chance(runs: Iterable[FleetFigures | None]) -> str:
    return "Of one seed: under another, the races end otherwise." if any(each and each.raced for each in runs) else ""


def fleet_table(names: Sequence[str], runs: Sequence[FleetFigures | None]) -> TextTable:
    def placed(worker: WorkerFigures) -> str:
        return f"{worker.share:.0%} ({worker.placed:,})" if worker.has_dump or worker.placed else "no dump"

    def wasted(fleet: FleetFigures) -> str:
        lost = f" ({hours(fleet.resource, fleet.wasted_work)})" if fleet.wasted_work else ""
        return f"{fleet.wasted_preemptions:,}{lost}"

    workers = [{each.name: each for each in fleet.workers} if fleet else {} for fleet in runs]
    rows = [
        _row("Dispatcher", runs, lambda fleet: joined(dict.fromkeys(each.label for each in fleet.dispatchers))),
        _row(
            "Work on the preferred cluster",
            runs,
            lambda f: ABSENT if f.on_preferred is None else f"{f.on_preferred:.0%}",
        ),
        _row("Placed by a race", runs, lambda fleet: f"{fleet.raced:,} of {fleet.placed:,}"),
        _row("Waited for a later round", runs, lambda fleet: f"{fleet.delayed:,} of {fleet.placed:,}"),
        _row("Mean wait on rounds", runs, lambda fleet: duration(fleet.mean_round_wait)),
        _row("Preemptions wasted on losing copies", runs, wasted),
        *(
            _row(f"Work on {name}", [each.get(name) for each in workers], placed)
            for name in dict.fromkeys(name for each in workers for name in each)
        ),
    ]
    return TextTable(
        "Dispatch", ["Figure", *names], rows, f"In brackets: how many placements. {_by_chance(runs)}".strip()
    )


def cost_table(names: Sequence[str], views: Sequence[Views]) -> TextTable:
    runs = [each.costs for each in views]
    priced = [each for each in runs if each]
    rows = [_row("Total", runs, lambda each: f"{each.total:,.2f}")]
    left_off = 0
    for breakdown in priced[0].by:
        keys = list(dict.fromkeys(key for each in priced for key in each.by[breakdown]))
        left_off += len(keys[MOST_ROWS:])
        if len(keys) > 1:
            for key in keys[:MOST_ROWS]:
                amounts = [each.by[breakdown].get(key, 0) if each else None for each in runs]
                rows.append(_row(f"{breakdown.capitalize()} {key}", amounts, "{:,.2f}".format))
    unpriced = sorted({name for each in priced for name in each.unpriced})
    notes = [
        _left_off(MOST_ROWS + left_off),
        f"Work on {joined(unpriced)} has no price and is left out." if unpriced else "",
        _by_chance(each.fleet for each in views),
    ]
    title = "Cost per hour" if all(each.per_hour for each in priced) else "Cost over the run"
    return TextTable(title, ["Figure", *names], rows, " ".join(filter(None, notes)))


def share_table(names: Sequence[str], runs: Sequence[QueueShares | None]) -> TextTable:
    def held(team: Share) -> str:
        lasted = f", for {duration(team.waited)}" if any(queue and queue.times for queue in runs) else ""
        return f"{team.share:.0%} of {team.entitlement:.0%}{lasted}" if team.waited else "nothing waits"

    teams = [{each.local_queue: each for each in queue.local_queues} if queue else {} for queue in runs]
    keys = list(dict.fromkeys(key for each in teams for key in each))
    rows = [_row("Admission", runs, lambda queue: queue.label)]
    rows += [_row(key, [each.get(key) for each in teams], held) for key in keys[:MOST_ROWS]]
    note = f"While each had work waiting: its share, of its entitlement. {_left_off(len(keys))}".strip()
    sizes = [sum(team.workloads for team in each.values()) for each in teams]
    for name, size in zip(names, sizes, strict=True):
        if 0 < size < sizes[0]:
            note += f" Under {name}, only {size:,} of its {sizes[0]:,} workloads stay in this queue and count here."
    return TextTable(f"Shares of {next(filter(None, runs)).cluster_queue}", ["Figure", *names], rows, note)


def division_table(names: Sequence[str], runs: Sequence[Division | None]) -> TextTable:
    def row(title: str, cell: Callable[[Stage], str]) -> list[str]:
        return _row(title, runs, lambda each: " → ".join(dict.fromkeys(map(cell, (each.on_apply, each.rebalanced)))))

    def replicas_on(cluster: str, stage: Stage) -> str:
        return f"{stage.members[cluster].replicas:,}" if cluster in stage.members else ABSENT

    clusters = list(dict.fromkeys(name for each in runs if each for name in each.on_apply.members))
    rows = [
        row("Replicas", lambda stage: f"{stage.replicas:,}"),
        row("Replicas that move", lambda stage: f"{stage.moved:,}"),
        row("Bindings that change", lambda stage: f"{stage.changed:,}"),
        row("Bindings that fail", lambda stage: f"{stage.failed:,}"),
        row("Stranded CPUs", lambda stage: figure("cpu", stage.stranded_cpu)),
        row("Stranded memory", lambda stage: figure("memory", stage.stranded_memory)),
        row("Overbooked clusters", lambda stage: f"{len(stage.overbooked):,}"),
        *(row(f"Replicas on {name}", partial(replicas_on, name)) for name in clusters[:MOST_ROWS]),
    ]
    note = f"On apply → after a rebalance, where they differ. {_left_off(len(clusters))}".strip()
    return TextTable("Karmada", ["Figure", *names], rows, note)


def shares_by_queue(runs: Sequence[Views]) -> Mapping[str, list[QueueShares | None]]:
    """The ClusterQueues in which some run shares come first."""
    named = [{each.cluster_queue: each for each in views.shares} for views in runs]
    listed = {queue: [each.get(queue) for each in named] for queues in named for queue in queues}
    return dict(sorted(listed.items(), key=lambda item: not any(each and each.mode for each in item[1])))


def shares_matter(runs: Sequence[QueueShares | None]) -> bool:
    """Whether anyone has asked for shares here, by an admission mode or by weights, and runs side by side differ."""
    asked = any(each.mode or any(team.weight != 1 for team in each.local_queues) for each in runs if each)
    return asked and (len(runs) == 1 or len({each and _outcome(each) for each in runs}) > 1)


def _outcome(queue: QueueShares) -> Hashable:
    teams = ((team.local_queue, team.weight, team.workloads, team.share, team.waited) for team in queue.local_queues)
    return queue.label, *teams


def text_tables(names: Sequence[str], runs: Sequence[Views]) -> Iterator[TextTable]:
    if any(each.fleet for each in runs):
        yield fleet_table(names, [each.fleet for each in runs])
    if any(each.costs for each in runs):
        yield cost_table(names, runs)
    for queues in list(filter(shares_matter, shares_by_queue(runs).values()))[:MOST_ROWS]:
        yield share_table(names, queues)
    if any(each.karmada for each in runs):
        yield division_table(names, [each.karmada for each in runs])
