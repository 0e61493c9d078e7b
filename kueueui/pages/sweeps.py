"""Choosing a number to sweep, and what the sweep found."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dispatch.analysis.comparing import sweep_telling
from dispatch.analysis.comparing.sweeps import Point, Target
from dispatch.models import Column, Comparison, Sweep
from dispatch.sweeps import (
    compare_value,
    delete_sweep,
    knobs_of,
    points_of,
    start_sweep,
    start_timeout_sweep,
    targets_of,
)
from dispatch.what_if import compare_preset
from kueueui.access import audit
from kueueui.charts import sweep as charts
from kueueui.pages.refusals import refusal_shown
from kueueui.queries.listing import csv_response
from queues.manifests.errors import InputError
from queues.models import Snapshot


def _column(comparison: Comparison, asked: QueryDict) -> Column:
    return next((each for each in comparison.columns if str(each.position) == asked.get("run")), comparison.columns[0])


@require_http_methods(["GET", "HEAD", "POST"])
def new_sweep(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison, pk=pk)
    asked = request.POST or request.GET
    column = _column(comparison, asked)
    targets = [str(each) for each in targets_of(column)]
    subject = asked["object"] if asked.get("object") in targets else targets[0]
    context = {"comparison": comparison, "snapshot": comparison.snapshot, "column": column, "asked": asked}
    context |= {"targets": targets, "subject": subject, "knobs": knobs_of(column, Target.parse(subject)).values()}
    if request.method == "POST":
        try:
            chosen = (asked.get("object", ""), asked.get("number", ""), asked.get("range", ""))
            return redirect(start_sweep(column, *chosen, created_by=request.user.get_username()))
        except InputError as error:
            context["error"] = str(error)
    return render(request, "comparisons/new_sweep.html", context, status=400 if "error" in context else 200)


@require_POST
def sweep_timeout(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison, pk=pk)
    with refusal_shown(request):
        return redirect(start_timeout_sweep(_column(comparison, request.POST), created_by=request.user.get_username()))
    return redirect(comparison)


@require_POST
def compare_and_sweep_timeout(request: HttpRequest, pk: int) -> HttpResponse:
    """The one click from a snapshot. A sweep belongs to a comparison, so the dispatchers are compared as well."""
    snapshot = get_object_or_404(Snapshot, pk=pk)
    with refusal_shown(request):
        comparison = compare_preset(snapshot, "dispatchers", created_by=request.user.get_username())
        return sweep_timeout(request, comparison.pk)
    return redirect(snapshot)


def _findings(sweep: Sweep, points: list[Point]) -> dict[str, Any]:
    measures = sweep_telling.swept_measures(points)
    wait = next((each for each in measures if "-wait" in each.name), None)
    price = next((each for each in measures if each.name in ("overflow", "cost")), None)
    return {
        "sentence": sweep_telling.sweep_sentence(points),
        "table": sweep_telling.sweep_section(points, sweep.number),
        "caveats": sweep_telling.sweep_caveats(points),
        "guessed": sweep_telling.has_caveat(points, "RuntimesMostlyDefault"),
        "proposed": sweep_telling.has_caveat(points, "ProposedStrategy"),
        "trade_off": wait and price and (f"Waiting against {price.name}", charts.trade_off(points, price, wait)),
        "charts": [(each.title, charts.against_value(points, each, sweep.number)) for each in measures],
    }


@require_safe
def show_sweep(request: HttpRequest, pk: int) -> HttpResponse:
    sweep = get_object_or_404(Sweep, pk=pk)
    context = {"sweep": sweep, "comparison": sweep.comparison, "snapshot": sweep.comparison.snapshot}
    if points := points_of(sweep):
        if request.GET.get("format") == "csv":
            return csv_response(sweep_telling.sweep_frame(points), f"sweep-{sweep.pk}")
        context |= _findings(sweep, points)
    return render(request, "comparisons/sweep.html", context)


@require_POST
def open_value(request: HttpRequest, pk: int) -> HttpResponse:
    sweep = get_object_or_404(Sweep, pk=pk)
    with refusal_shown(request):
        return redirect(compare_value(sweep, request.POST.get("value", ""), created_by=request.user.get_username()))
    return redirect(sweep)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    sweep = get_object_or_404(Sweep, pk=pk)
    with audit.deleting(request, sweep):
        delete_sweep(sweep)
    return redirect(sweep.comparison)


urlpatterns = [
    path("snapshots/<int:pk>/sweeps/timeout/", compare_and_sweep_timeout, name="snapshot-sweep-timeout"),
    path("comparisons/<int:pk>/sweeps/new/", new_sweep, name="sweep-new"),
    path("comparisons/<int:pk>/sweeps/timeout/", sweep_timeout, name="sweep-timeout"),
    path("sweeps/<int:pk>/", show_sweep, name="sweep"),
    path("sweeps/<int:pk>/compare/", open_value, name="sweep-compare"),
    path("sweeps/<int:pk>/delete/", delete, name="sweep-delete"),
]
