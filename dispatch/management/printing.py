"""Plain tables for a terminal. Nothing is cut or wrapped, so that the output can be searched and pasted."""

from collections.abc import Iterable, Sequence

from django.core.management.base import OutputWrapper

from dispatch.analysis.fidelity.agreement import agreement
from dispatch.analysis.fidelity.caveats import caveats
from dispatch.analysis.fleets.division import Stages, split, stages
from dispatch.analysis.fleets.views import text_tables, views_of
from dispatch.analysis.livelock import describe_loop
from dispatch.analysis.metrics.quota import standings
from dispatch.analysis.metrics.summary import scarce_resource, summary, takes_part, wait_of
from dispatch.analysis.result import positions, queue_name, timestamp, where_it_ran
from dispatch.analysis.run import Outcome
from dispatch.core.admission.workload import WAITING
from dispatch.words.units import amounts, counted, duration, figure

_MOST_ROWS = 200


def print_table(out: OutputWrapper, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As kubectl does. Control characters in a cell could drive the terminal, and are dropped."""
    listed = list(rows)
    if not listed:
        return
    cells = [
        [printable("-" if cell is None or cell == "" else str(cell)) for cell in row]
        for row in [headers, *listed[:_MOST_ROWS]]
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    out.write("")
    for row in cells:
        out.write("   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    if len(listed) > _MOST_ROWS:
        out.write(f"… and {len(listed) - _MOST_ROWS:,} more; --format json has them all")


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def print_notes(out: OutputWrapper, notes: Sequence[str]) -> None:
    if notes:
        out.write("")
    for note in notes:
        out.write(printable(f"Note: {note}"))


def print_caveats(out: OutputWrapper, outcome: Outcome) -> None:
    print_notes(out, [each.message for each in caveats(outcome)])


def print_outcome(outcome: Outcome, out: OutputWrapper) -> None:
    _print_headline(outcome, out)
    print_table(
        out, ["QUEUE", "FLAVOR", "RESOURCE", "USED", "QUOTA", "BORROWED", "IDLE", "WAITING"], _quota_rows(outcome)
    )
    print_table(out, ["QUEUE", "POSITION", "WAITING", "AGE", "SIZE", "WHY"], _waiting_rows(outcome))
    print_table(out, ["QUEUE", "ADMITTED", "START", "WAITED", "SIZE", "ON", "STATE"], _admitted_rows(outcome))
    both = stages(outcome)
    print_table(out, ["BINDING", "STRATEGY", "SNAPSHOT", "ON APPLY", "AFTER A REBALANCE"], _binding_rows(both))
    for title, (_, *headers), rows, note in text_tables(["VALUE"], [views_of(outcome, both)]):
        print_table(out, [title.upper(), *headers], rows)
        if note:
            out.write(printable(note))
    print_caveats(out, outcome)


def _binding_rows(both: Stages) -> Iterable[Sequence[object]]:
    for now, later in zip(*both, strict=True):
        key = f"{now.namespace}/{now.name}".lstrip("/")
        yield key, now.strategy, split(now.previous), *(each.error or split(each.clusters) for each in (now, later))


def _print_headline(outcome: Outcome, out: OutputWrapper) -> None:
    figures, start = summary(outcome), timestamp(outcome.start)
    if livelock := outcome.simulation.livelock:
        out.write(
            printable(f"Stopped by a preemption loop after {duration(livelock.at)}: {describe_loop(livelock).message}")
        )
    if not figures.workloads:
        out.write(
            f"{counted(len(outcome.placements), 'Karmada binding')}."
            if outcome.placements
            else "There are no workloads."
        )
    elif figures.mode == "now":
        changes = f" ({figures.admitted:,} admitted and {figures.preemptions:,} preempted just now)"
        if not figures.admitted and not figures.preemptions:
            changes = ""
        when = f"At {start}: " if outcome.start else ""  # manifests written by hand have no time
        out.write(f"{when}{figures.running:,} running, {figures.waiting:,} waiting{changes}.")
        if not outcome.scenario and (checked := agreement(outcome)).workloads:
            out.write(checked.headline)
            print_table(
                out,
                ["KIND", "NAME", "DIFFERENCE"],
                [(each.kind, each.name, each.message) for each in checked.differences],
            )
            for cause in checked.likely_causes:
                out.write(printable(f"Likely cause: {cause}"))
    else:
        p50, p95 = ("never" if wait is None else duration(wait) for wait in (figures.wait.p50, figures.wait.p95))
        out.write(
            f"{duration(figures.end)} from {start}: {figures.finished:,} finished, {figures.running:,} still running, "
            f"{figures.waiting:,} never started, {counted(figures.preemptions, 'preemption')}. Wait P50 {p50}, P95 "
            f"{p95}."
        )


def _quota_rows(outcome: Outcome) -> Iterable[Sequence[object]]:
    sites, scarce = outcome.simulation.sites.values(), scarce_resource(outcome)
    for site in sites if outcome.options.mode == "now" else ():
        for each in standings(site, outcome.reasons.causes):
            account, pair, node = each.account, each.account.pair, each.account.node
            has_scarce = any(other.flavor == pair.flavor and other.resource == scarce for other in node.accounts)
            if (pair.resource == scarce or not has_scarce) and (account.nominal or not node.children):
                name = (f"{site.name}: " if len(sites) > 1 else "") + node.name + (" (cohort)" if node.children else "")
                usage = (
                    each.lent if node.children else account.used,
                    account.nominal,
                    each.borrowed,
                    each.idle,
                    each.waiting,
                )
                yield name, pair.flavor, pair.resource, *(figure(pair.resource, units) for units in usage)


def _waiting_rows(outcome: Outcome) -> Iterable[Sequence[object]]:
    places, reasons = positions(outcome), outcome.reasons
    waiting = [(site, each) for site, each in outcome.workloads() if each.state in WAITING]
    for site, each in sorted(
        waiting, key=lambda pair: (pair[0].name, queue_name(pair[1]) or "", places.get(pair[1], -1))
    ):
        queue = queue_name(each) if site is outcome.simulation.home else f"{site.name}: {queue_name(each)}"
        why = reasons.of(each).message
        yield (
            queue,
            places.get(each),
            each.key,
            duration(outcome.end - each.created),
            amounts(each.demand.totals, 1),
            why,
        )


def _admitted_rows(outcome: Outcome) -> Iterable[Sequence[object]]:
    admitted = [(site, each) for site, each in outcome.workloads() if each.admissions and takes_part(each)]
    for site, each in sorted(admitted, key=lambda pair: pair[1].admissions[-1].at or 0):
        last = each.admissions[-1]
        cluster, grant = where_it_ran(last, site)
        flavors = ",".join(dict.fromkeys(name for pod_set in grant.pod_sets for name in pod_set.flavors.values()))
        at = last.at or 0
        start = f"{duration(at)} ago" if at < 0 else f"+{duration(at)}" if at else "now"
        state = f"preempted by {last.preempted_by.key}" if last.preempted_by else last.end or each.state
        place = f"{cluster}: {flavors}" if outcome.simulation.fleet and cluster != site.name else flavors
        yield (
            queue_name(each),
            each.key,
            start,
            duration(wait_of(each, outcome.end)),
            amounts(each.demand.totals, 1),
            place,
            state,
        )
