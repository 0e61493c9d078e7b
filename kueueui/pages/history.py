"""A snapshot among the others of its cluster: trends, what changed, and merging them."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from dispatch import series
from dispatch.forecasts import find_forecast, forecast_of, hindsight_of
from dispatch.words.units import noun
from kueueui.access import audit
from kueueui.charts.forecasts import trend
from kueueui.charts.theme import PALETTE, QUOTA_COLORS, Figure, label
from kueueui.pages.refusals import refusal_shown
from kueueui.pages.snapshots import snapshot_page
from kueueui.queries.forecasts import Changes, trend_points
from queues.manifests.errors import InputError
from queues.models import Snapshot

MOST_SETTINGS = 100


class SeriesForm(forms.Form):
    series = forms.CharField(max_length=100, required=False)
    with_the_rest = forms.BooleanField(required=False)


@require_safe
@snapshot_page
def show(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    members = series.members(snapshot)
    context: dict[str, Any] = {
        "snapshot": snapshot,
        "series": series.series_name(snapshot),
        "names": series.series_names(),
        "members": members[::-1],
        "merged_from": series.merged_from(snapshot),
    }
    context["sources"] = Snapshot.objects.filter(pk__in=context["merged_from"])[:20]
    if len(members) > 1:
        changes = Changes(snapshot, members, request.GET)
        if changes.workloads.wants_csv:
            return changes.workloads.csv("changes")
        earlier = changes.before.snapshot
        forecast = forecast_of(find_forecast(earlier))
        context |= {
            "changes": changes,
            "listing": changes.workloads,
            "settings": changes.settings.head(MOST_SETTINGS).to_dicts(),
            "trends": _trends(members),
            "span": members[-1].at - members[0].at,
            "hindsight": forecast and hindsight_of(earlier, forecast),
            "forecast_made": forecast is not None,
        }
    return render(request, "history/history.html", context)


def _trends(members: list[series.Member]) -> dict[str, Figure]:
    points, urls = trend_points(members), [reverse("history", args=[each.snapshot.pk]) for each in members]
    longest = max(each["waitP95"] or 0 for each in points)
    unit, suffix = (3600, " h") if longest >= 3 * 3600 else (60, " min") if longest >= 180 else (1, " s")
    counts = {"running": ("Running", QUOTA_COLORS["used"]), "waiting": ("Waiting", QUOTA_COLORS["waiting"])}
    used = {"utilisation": (label(noun(points[-1]["resource"] or "quota")), QUOTA_COLORS["used"])}
    waits = {"waitP50": ("P50", PALETTE[2]), "waitP95": ("P95", PALETTE[5])}
    return {
        "Workloads": trend(points, counts, urls),
        "Quota in use": trend(points, used, urls, tickformat=".0%"),
        "Waited so far": trend(points, waits, urls, unit, ticksuffix=suffix, hoverformat=".3~r"),
    }


@require_POST
@snapshot_page
def place(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    form = SeriesForm(request.POST)
    with refusal_shown(request):
        if not form.is_valid():
            raise InputError(f"The name of the series: {form.errors['series'][0]}")
        series.place_in_series(snapshot, form.cleaned_data["series"], with_the_rest=form.cleaned_data["with_the_rest"])
        audit.record(request, "edit", snapshot)
    return redirect("history", snapshot.pk)


@require_POST
@snapshot_page
def merge(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    with refusal_shown(request):
        merged = series.start_merge(snapshot, created_by=request.user.get_username())
        audit.record(request, "merge", merged)
        return redirect("history", merged.pk)
    return redirect("history", snapshot.pk)


urlpatterns = [
    path("snapshots/<int:pk>/history/", show, name="history"),
    path("snapshots/<int:pk>/history/series/", place, name="history-series"),
    path("snapshots/<int:pk>/history/merge/", merge, name="history-merge"),
]
