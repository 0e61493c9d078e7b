"""A snapshot's forecast, and its series."""

from typing import Any

import msgspec
from django.http import HttpResponse
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import api_view
from rest_framework.exceptions import NotFound, ParseError
from rest_framework.request import Request
from rest_framework.response import Response

from dispatch import series
from dispatch.analysis.forecast import wording
from dispatch.analysis.forecast.starts import Forecast
from dispatch.forecasts import find_forecast, forecast_of, hindsight_of, request_forecast
from dispatch.inquiries import cancel_inquiry
from kueueui.access import audit
from kueueui.api.errors import Conflict
from kueueui.api.fields import ANY_OBJECT, validated
from kueueui.api.ready import ready_snapshot
from kueueui.api.snapshots import SnapshotSerializer
from kueueui.api.tables import LISTING_PARAMETERS, json_response, listing_response
from kueueui.queries.forecasts import Changes, note, starts_listing, trend_points
from queues.models import Snapshot

SINCE = OpenApiParameter("since", int, description="Another snapshot of the series. Default: the one before.")
NOT_ASKED = "No forecast has been asked for. POST to the snapshot's forecast/ first."


class SeriesSerializer(serializers.Serializer[Any]):
    series = serializers.CharField(max_length=100, allow_blank=True, help_text="Empty takes it out of its series.")


def _standing(request: Request, snapshot: Snapshot) -> dict[str, Any]:
    inquiry = find_forecast(snapshot)
    if inquiry is None:
        raise NotFound(NOT_ASKED)
    forecast = forecast_of(inquiry)
    return {
        "state": inquiry.state,
        "error": inquiry.error or None,
        "progress": inquiry.progress,
        "url": request.build_absolute_uri(reverse("forecast", args=[snapshot.pk])),
        "forecast": forecast,
        "hindsight": forecast and hindsight_of(snapshot, forecast),
    }


def _ready_forecast(snapshot: Snapshot) -> Forecast:
    inquiry = find_forecast(snapshot)
    if found := forecast_of(inquiry):
        return found
    raise Conflict(f"The forecast is {inquiry.state}. {inquiry.error}".strip() if inquiry else NOT_ASKED)


@extend_schema(methods=["GET"], responses=ANY_OBJECT)
@extend_schema(methods=["POST"], request=None, responses={202: OpenApiTypes.OBJECT})
@api_view(["GET", "POST"])
def forecast(request: Request, pk: int) -> HttpResponse:
    """When each waiting workload will start. POST, then poll until `state` is `ready` or `failed`."""
    snapshot = ready_snapshot(pk)
    if request.method != "POST":
        return json_response(_standing(request, snapshot))
    request_forecast(snapshot, created_by=request.user.get_username())
    return json_response(_standing(request, snapshot), status.HTTP_202_ACCEPTED)


@extend_schema(request=None, responses=ANY_OBJECT)
@api_view(["POST"])
def cancel(request: Request, pk: int) -> HttpResponse:
    """Stop the forecast. One that is ready stays."""
    snapshot = ready_snapshot(pk)
    if inquiry := find_forecast(snapshot):
        cancel_inquiry(inquiry)
    return json_response(_standing(request, snapshot))


@extend_schema(operation_id="snapshots_forecast_starts_list", parameters=LISTING_PARAMETERS, responses=ANY_OBJECT)
@api_view()
def starts(request: Request, pk: int) -> HttpResponse:
    """The forecast as a table. Filter by `cluster_queue`, `namespace` or `outlook`."""
    return listing_response(request, starts_listing(_ready_forecast(ready_snapshot(pk)), request.GET), "starts")


@extend_schema(parameters=[OpenApiParameter("zone", str, description="Such as Europe/Paris.")], responses=ANY_OBJECT)
@api_view()
def start(request: Request, pk: int, cluster: str, key: str) -> Response:
    """The start of the workload `namespace/name`, with a `note` for its owner."""
    found = _ready_forecast(ready_snapshot(pk))
    if (one := found.start_of(cluster, key)) is None:
        raise NotFound("No such workload is waiting.")
    try:
        zone = wording.zone_named(request.GET.get("zone", "UTC"))
    except ValueError as error:
        raise ParseError(str(error)) from None
    return Response(msgspec.to_builtins(one) | {"note": note(found, one, zone)})


@extend_schema(request=SeriesSerializer, responses=ANY_OBJECT)
@api_view(["GET", "PUT"])
def history(request: Request, pk: int) -> Response:
    """The snapshot's series, and the figures of each snapshot in it, oldest first. PUT moves it to another."""
    snapshot = ready_snapshot(pk)
    if request.method == "PUT":
        series.place_in_series(snapshot, validated(SeriesSerializer, request.data)["series"])
        audit.record(request, "edit", snapshot)
    points = trend_points(series.members(snapshot))
    return Response(
        {
            "series": series.series_name(snapshot) or None,
            "mergedFrom": series.merged_from(snapshot),
            "snapshots": points,
        }
    )


def _changes(request: Request, pk: int) -> Changes:
    snapshot = ready_snapshot(pk)
    return Changes(snapshot, series.members(snapshot), request.GET)


@extend_schema(parameters=[SINCE], responses=ANY_OBJECT)
@api_view()
def changes(request: Request, pk: int) -> Response:
    """Every setting that differs between two snapshots of a series, and how many workloads did what."""
    found = _changes(request, pk)
    ends = {"before": found.before.snapshot.pk, "after": found.after.snapshot.pk}
    return Response(ends | {"settings": found.settings.to_dicts(), "workloads": found.counts})


@extend_schema(parameters=[SINCE, *LISTING_PARAMETERS], responses=ANY_OBJECT)
@api_view()
def changed_workloads(request: Request, pk: int) -> HttpResponse:
    """What became of each workload between two snapshots. Filter by `change` or `cluster_queue`."""
    return listing_response(request, _changes(request, pk).workloads, "changes")


@extend_schema(request=None, responses={202: SnapshotSerializer})
@api_view(["POST"])
def merge(request: Request, pk: int) -> Response:
    """Merge the series into a new snapshot, to replay and compare. Poll it as after an upload."""
    merged = series.start_merge(ready_snapshot(pk), created_by=request.user.get_username())
    audit.record(request, "merge", merged)
    return Response(SnapshotSerializer(merged, context={"request": request}).data, status.HTTP_202_ACCEPTED)


urlpatterns = [
    path("snapshots/<int:pk>/forecast/", forecast),
    path("snapshots/<int:pk>/forecast/cancel/", cancel),
    path("snapshots/<int:pk>/forecast/starts/", starts),
    path("snapshots/<int:pk>/forecast/starts/<str:cluster>/<path:key>/", start),
    path("snapshots/<int:pk>/history/", history),
    path("snapshots/<int:pk>/history/changes/", changes),
    path("snapshots/<int:pk>/history/changes/workloads/", changed_workloads),
    path("snapshots/<int:pk>/history/merge/", merge),
]
