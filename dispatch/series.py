"""Snapshots of one cluster: recognising them, and merging them into a snapshot of their own."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db import transaction

from dispatch.analysis.history.merging import Taken, landmarks, merge
from dispatch.models import Lineage, Run
from dispatch.runs import engine_hash
from dispatch.work.queueing import enqueue
from queues import store
from queues.jobs import State
from queues.manifests.dump import Dump
from queues.manifests.errors import InputError
from queues.models import Snapshot

MOST_SNAPSHOTS = 1000  # of a series, the latest


class Member(NamedTuple):
    snapshot: Snapshot
    run: Run  # its baseline in mode `now`

    @property
    def summary(self) -> dict[str, Any]:
        return self.run.summary or {}

    @property
    def at(self) -> int:
        return int(self.summary["start"])

    @property
    def taken(self) -> datetime:
        return datetime.fromtimestamp(self.at, UTC)


def enrol(snapshot: Snapshot, dump: Dump) -> None:
    """Put a new snapshot in the series of the latest one with which it shares a landmark, or begin a series."""
    if Lineage.objects.filter(snapshot=snapshot).exists():
        return
    marks, series = landmarks(dump), ""
    if marks:
        known = Lineage.objects.exclude(series="").order_by("-snapshot").values_list("series", "landmarks")
        found = (name for name, theirs in known.iterator() if not set(marks).isdisjoint(theirs))
        series = next(found, f"cluster-{marks[0][:8]}")
    Lineage.objects.create(snapshot=snapshot, series=series, landmarks=marks)


def series_name(snapshot: Snapshot) -> str:
    return Lineage.objects.filter(snapshot=snapshot).values_list("series", flat=True).first() or ""


def merged_from(snapshot: Snapshot) -> list[int]:
    return Lineage.objects.filter(snapshot=snapshot).values_list("merged_from", flat=True).first() or []


def series_names() -> list[str]:
    return list(Lineage.objects.exclude(series="").order_by("series").values_list("series", flat=True).distinct()[:200])


def place_in_series(snapshot: Snapshot, name: str, *, with_the_rest: bool = False) -> None:
    """An empty name takes it out of its series."""
    if merged_from(snapshot):
        raise InputError("A merged history is not a moment of a series.")
    if with_the_rest and (old := series_name(snapshot)):
        Lineage.objects.filter(series=old).update(series=name)
    Lineage.objects.update_or_create(snapshot=snapshot, defaults={"series": name})


def members(snapshot: Snapshot) -> list[Member]:
    """Of its series, oldest first; itself alone if it is in none."""
    name = series_name(snapshot)
    return _members(snapshot__lineage__series=name) if name else _members(snapshot=snapshot)


def _members(**which: object) -> list[Member]:
    runs = Run.objects.filter(baseline=True, mode="now", state=State.READY, **which).select_related("snapshot")
    found = [Member(run.snapshot, run) for run in runs.order_by("-snapshot")[:MOST_SNAPSHOTS]]
    return sorted(found, key=lambda each: (each.at, each.snapshot.pk))


@transaction.atomic
def start_merge(snapshot: Snapshot, *, created_by: str = "") -> Snapshot:
    """A new snapshot, queued, that holds every workload seen in this one's series."""
    found = members(snapshot)
    if len({each.at for each in found}) < 2:
        raise InputError("Merging takes snapshots from at least two different moments.")
    first, last = found[0], found[-1]
    merged = Snapshot.objects.create(
        name=f"{series_name(snapshot)}, {first.taken:%Y-%m-%d} to {last.taken:%Y-%m-%d}",
        created_by=created_by,
        taken_at=last.taken,
        kueue_version=last.snapshot.kueue_version,
        typical_runtime=last.snapshot.typical_runtime,
        engine=engine_hash(),
    )
    Lineage.objects.create(snapshot=merged, merged_from=[each.snapshot.pk for each in found])
    enqueue(merged)
    return merged


def merged_dump(snapshot: Snapshot, progress: Callable[[float], None]) -> Dump | None:
    """What a snapshot that `start_merge` made is to hold; None for an upload."""
    if not (sources := merged_from(snapshot)):
        return None

    def each_in_turn() -> Iterator[Taken]:
        for index, member in enumerate(_members(snapshot__in=sources)):
            progress(index / len(sources))
            yield Taken(member.at, store.load(member.snapshot))

    return merge(each_in_turn())
