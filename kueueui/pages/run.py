"""One run, of a snapshot's own or of a comparison: what happens over time."""

import polars as pl
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_safe

from dispatch.analysis.explaining.situation import run_conclusion
from dispatch.models import Mode, Run
from dispatch.snapshots import baseline
from kueueui.charts import timeline
from kueueui.charts.positions import queue_positions
from kueueui.charts.quota import quota_bars
from kueueui.pages.browsing import show
from kueueui.pages.snapshots import snapshot_page
from kueueui.queries.catalog import Catalog, Row
from queues.jobs import State
from queues.models import Snapshot


@require_safe
def show_run(request: HttpRequest, pk: int) -> HttpResponse:
    return _run_page(request, get_object_or_404(Run.objects.select_related("snapshot"), pk=pk))


@require_safe
@snapshot_page
def over_time(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    return _run_page(request, baseline(snapshot, Mode.FORECAST))


def _run_page(request: HttpRequest, run: Run) -> HttpResponse:
    column = run.shown_in()
    if run.state != State.READY:
        return render(request, "runs/unready.html", {"snapshot": run.snapshot, "run": run, "column": column})
    if not run.snapshot.holds["kueue"]:
        return redirect(reverse("karmada", args=[run.snapshot_id], query={"run": run.pk}))
    catalog = Catalog(run.snapshot, request.GET, run)
    held_still = not catalog.summary["end"]
    order = "state,cluster,cluster_queue,position" if held_still else "created,name"
    listing = catalog.workloads(pl.col("takes_part"), sort=order)
    context: Row = {"column": column, "summary": catalog.summary, "about": catalog.about, "held_still": held_still}
    context["conclusion"] = run_conclusion(run.table, catalog.summary, catalog.about)
    if held_still:
        context["quota_chart"] = quota_bars(catalog.quota(), catalog.resource, catalog.links)
        context["positions_chart"] = queue_positions(listing.unordered, catalog.resource, catalog.links)
    elif not listing.wants_csv:
        context |= _over_time(request, catalog, listing.rows)
    return show(request, catalog, "runs/run", listing, **context)


def _over_time(request: HttpRequest, catalog: Catalog, rows: list[Row]) -> Row:
    table, end, query = catalog.table, catalog.summary["end"], request.GET.copy()
    for row in rows:
        query["workload"] = "{cluster}/{namespace}/{name}".format_map(row)
        row["url"] = f"?{query.urlencode()}#position"
    names = catalog.about["clusters"] if catalog.is_fleet else table("quota")["flavor"].unique().to_list()
    context = {
        "use_chart": catalog.derived(
            timeline.use_against_quota, catalog.resource, end, catalog.lines_by, tuple(sorted(names))
        ),
        "backlog_chart": catalog.derived(timeline.backlog, end),
        "waits_chart": timeline.waits(table),
        "gantt_chart": timeline.gantt(table, rows, end, [row["url"] for row in rows]),
    }
    cluster, _, key = request.GET.get("workload", "").partition("/")
    if key and (chosen := catalog.find("Workload", cluster, key)):
        return context | {"chosen": chosen, "position_chart": timeline.position(table, chosen["id"], end)}
    return context


urlpatterns = [
    path("runs/<int:pk>/", show_run, name="run"),
    path("snapshots/<int:pk>/over-time/", over_time, name="over-time"),
]
