"""What the pages and the API share of forecasts and series."""

import time
from datetime import UTC, datetime, tzinfo
from functools import cached_property, lru_cache
from typing import Any

import polars as pl
from django.http import Http404, HttpRequest, QueryDict

from dispatch import series
from dispatch.analysis.forecast import wording
from dispatch.analysis.forecast.starts import Forecast, Start
from dispatch.analysis.history.changes import SETTINGS_KINDS, settings_changes, workload_changes
from dispatch.analysis.history.wording import admitted_at_once, change_counts, trend, what_changed
from dispatch.forecasts import starts_table
from kueueui.queries.listing import Listing
from queues import store
from queues.models import Snapshot


def zone_of(request: HttpRequest) -> tzinfo:
    """The browser's, which static/js/zone.js leaves in a cookie, unless the query names another."""
    try:
        return wording.zone_named(request.GET.get("zone") or request.COOKIES.get("kueueui_zone") or "UTC")
    except ValueError:
        return UTC


def starts_listing(forecast: Forecast, query: QueryDict) -> Listing:
    filters = {"cluster_queue": "ClusterQueue", "namespace": "Namespace", "outlook": "Outlook"}
    return Listing(starts_table(forecast), query, search=["namespace", "name"], filters=filters, sort="rank")


def note(forecast: Forecast, start: Start, zone: tzinfo) -> str:
    return wording.note_to_owner(forecast, start, zone, int(time.time()))


def trend_points(members: list[series.Member]) -> list[dict[str, Any]]:
    return [
        {"snapshot": each.snapshot.pk, "name": each.snapshot.name, "takenAt": each.taken, **trend(each.summary)}
        for each in members
    ]


# Kept for paging. The finishing times are in the key because a restored database may reuse a run's id.
@lru_cache(maxsize=4)
def _differences(ends: tuple[series.Member, ...], *finished_at: datetime | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    settings = settings_changes(*(store.rows_of(each.snapshot, SETTINGS_KINDS) for each in ends))
    return settings, workload_changes(*(each.run.table("workloads") for each in ends))


class Changes:
    """Between a snapshot and another of its series: that of `?since=`, or else the one before it, or else the next."""

    def __init__(self, snapshot: Snapshot, members: list[series.Member], query: QueryDict) -> None:
        self.query = query
        places = {str(each.snapshot.pk): place for place, each in enumerate(members)}
        own = places.get(str(snapshot.pk))
        other = places.get(since) if (since := query.get("since")) else own - 1 if own else 1
        if own is None or other is None or other == own or other >= len(members):
            raise Http404("There is no such other snapshot in its series.")
        self.other = members[other]
        self.before, self.after = members[min(own, other)], members[max(own, other)]
        ends = (self.before, self.after)
        self.settings, self._workloads = _differences(ends, *(each.run.finished_at for each in ends))

    @cached_property
    def workloads(self) -> Listing:
        filters = {"change": "Change", "cluster_queue": "ClusterQueue"}
        return Listing(self._workloads, self.query, search=["namespace", "name"], filters=filters)

    @cached_property
    def counts(self) -> dict[str, int]:
        return change_counts(self.workloads.table)

    @property
    def sentence(self) -> str:
        ahead = admitted_at_once(self.after.run.table("workloads"))
        return what_changed(self.after.at - self.before.at, self.counts, self.settings, ahead)
