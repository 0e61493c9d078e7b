"""A stored snapshot's forecast, and how it turned out."""

from datetime import datetime
from functools import lru_cache

import msgspec
import polars as pl

from dispatch.analysis.forecast.question import WhenWillItStart
from dispatch.analysis.forecast.starts import Forecast
from dispatch.analysis.history.hindsight import Hindsight, Later, hindsight
from dispatch.inquiries import ask, find_inquiry
from dispatch.models import Inquiry, Mode
from dispatch.runs import options_for
from dispatch.series import members
from queues.models import Snapshot

MOST_LATER = 48  # snapshots read to score one forecast
STARTS = {
    **dict.fromkeys(["namespace", "name", "cluster_queue", "size", "outlook"], pl.String),
    **dict.fromkeys(["position", "p10", "p50", "p90"], pl.Int64),
    **dict.fromkeys(["flavor", "cluster", "waits_for", "why"], pl.String),
    "rank": pl.Int64,  # into the forecast's starts
}


def _question(snapshot: Snapshot) -> WhenWillItStart:
    return WhenWillItStart(options=options_for(snapshot, Mode.FORECAST))


def find_forecast(snapshot: Snapshot) -> Inquiry | None:
    return find_inquiry(snapshot, _question(snapshot))


def request_forecast(snapshot: Snapshot, *, created_by: str = "") -> Inquiry:
    return ask(snapshot, _question(snapshot), created_by=created_by)


def forecast_of(inquiry: Inquiry | None) -> Forecast | None:
    return _forecast(inquiry, inquiry.answered_at) if inquiry and inquiry.answered_at else None


# The time is in the key because a restored database may give an id to another inquiry.
@lru_cache(maxsize=8)
def _forecast(inquiry: Inquiry, answered_at: datetime) -> Forecast:
    return msgspec.convert(inquiry.answer, Forecast)


@lru_cache(maxsize=8)
def starts_table(forecast: Forecast) -> pl.DataFrame:
    rows = [
        (
            *(each.namespace, each.name, each.cluster_queue, each.size, each.outlook),
            *(each.position, each.p10, each.p50, each.p90),
            each.flavor and each.flavor.name,
            each.cluster and each.cluster.name,
            each.waits_for[0].workload if each.waits_for else None,
            each.why,
            rank,
        )
        for rank, each in enumerate(forecast.starts)
    ]
    return pl.DataFrame(rows, STARTS, orient="row")


def hindsight_of(snapshot: Snapshot, forecast: Forecast) -> Hindsight | None:
    """Against the later snapshots of its series, if there are any."""
    later = [each for each in members(snapshot) if each.at > forecast.taken_at][:MOST_LATER]
    return hindsight(forecast, (Later(each.at, each.run.table("workloads")) for each in later))
