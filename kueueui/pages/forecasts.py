"""When will it start: the snapshot's page, and the panel on a waiting workload's page."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from dispatch.analysis.forecast import wording
from dispatch.analysis.forecast.starts import NO_HISTORY, Forecast
from dispatch.analysis.runtimes import SOURCES
from dispatch.forecasts import find_forecast, forecast_of, hindsight_of, request_forecast
from dispatch.inquiries import cancel_inquiry
from dispatch.models import Inquiry
from dispatch.runs import QUICK_OBJECTS
from dispatch.snapshots import amend
from kueueui.access import audit
from kueueui.charts.forecasts import start_ranges
from kueueui.links import Links
from kueueui.pages.snapshots import snapshot_page
from kueueui.queries.forecasts import note, starts_listing, zone_of
from queues.models import Snapshot


def _asked(request: HttpRequest, snapshot: Snapshot) -> Inquiry:
    """The first look starts it. One that was cancelled stays so until someone asks again."""
    return find_forecast(snapshot) or request_forecast(snapshot, created_by=request.user.get_username())


def _notes(forecast: Forecast) -> list[str]:
    return [each.message for each in forecast.caveats]


@require_safe
@snapshot_page
def show(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    inquiry = _asked(request, snapshot)
    forecast = forecast_of(inquiry)
    if forecast is None:
        return render(request, "forecasts/forecast.html", {"snapshot": snapshot, "inquiry": inquiry})
    listing, zone = starts_listing(forecast, request.GET), zone_of(request)
    if listing.wants_csv:
        return listing.csv("starts")
    starts = [forecast.starts[row["rank"]] for row in listing.rows]
    hindsight = hindsight_of(snapshot, forecast)
    started = hindsight.started if hindsight else {}
    rows = [
        {
            "start": each,
            "likely": wording.likely(each),
            "clock": wording.clock_time(forecast.taken_at + each.p50, zone) if each.p50 else "",
            "span": wording.span(forecast, each),
            "why": "" if each.why == NO_HISTORY else each.why,
            "started": wording.after(started[each.key]) if each.key in started else "",
        }
        for each in starts
    ]
    context = {
        "snapshot": snapshot,
        "forecast": forecast,
        "headline": wording.headline(forecast),
        "taken": wording.clock_time(forecast.taken_at, zone, full=True),
        "notes": _notes(forecast),
        "hindsight": hindsight,
        "listing": listing,
        "rows": rows,
        "figure": start_ranges(forecast, starts, started, Links(snapshot)),
    }
    return render(request, "forecasts/forecast.html", context)


@require_safe
@snapshot_page
def panel(request: HttpRequest, snapshot: Snapshot, cluster: str, namespace: str, name: str) -> HttpResponse:
    """A large snapshot's forecast is too much work to start for a glance at one workload."""
    inquiry = _asked(request, snapshot) if snapshot.object_count <= QUICK_OBJECTS else find_forecast(snapshot)
    forecast = forecast_of(inquiry)
    context: dict[str, object] = {"snapshot": snapshot, "inquiry": inquiry, "forecast": forecast}
    if forecast and (start := forecast.start_of(cluster, f"{namespace}/{name}")):
        context |= {
            "start": start,
            "likely": wording.likely(start),
            "span": wording.span(forecast, start),
            "lacks_history": start.why == NO_HISTORY,
            "awaited": [(each, SOURCES.get(each.runtime_source or "")) for each in start.waits_for],
            "note": note(forecast, start, zone_of(request)),
            "notes": [each.message for each in forecast.caveats if each.affects == "times"],
        }
    return render(request, "forecasts/panel.html", context)


@require_POST
@snapshot_page
def again(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    request_forecast(snapshot, created_by=request.user.get_username())
    return redirect("forecast", snapshot.pk)


@require_POST
@snapshot_page
def cancel(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    if inquiry := find_forecast(snapshot):
        cancel_inquiry(inquiry)
    return redirect("forecast", snapshot.pk)


@require_POST
@snapshot_page
def state_runtime(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    text = request.POST.get("typical_runtime", "").replace(" ", "")
    try:
        amend(snapshot, typical_runtime=Snapshot._meta.get_field("typical_runtime").clean(text, snapshot))
        audit.record(request, "edit", snapshot)
    except ValidationError as error:
        messages.error(request, error.messages[0])
    return redirect("forecast", snapshot.pk)


urlpatterns = [
    path("snapshots/<int:pk>/forecast/", show, name="forecast"),
    path("snapshots/<int:pk>/forecast/again/", again, name="forecast-again"),
    path("snapshots/<int:pk>/forecast/cancel/", cancel, name="forecast-cancel"),
    path("snapshots/<int:pk>/forecast/runtime/", state_runtime, name="forecast-runtime"),
    path("snapshots/<int:pk>/forecast/of/<str:cluster>/<str:namespace>/<path:name>/", panel, name="forecast-panel"),
]
