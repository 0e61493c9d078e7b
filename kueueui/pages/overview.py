"""The page that a snapshot opens on."""

from datetime import UTC, datetime

import polars as pl
from django.http import HttpRequest, HttpResponse
from django.urls import path

from dispatch.analysis.explaining.situation import waiting_groups
from dispatch.analysis.fidelity.agreement import Agreement
from dispatch.analysis.tables import inventory
from dispatch.what_if import is_trace
from dispatch.words.units import amounts
from kueueui.charts.positions import queue_positions
from kueueui.charts.quota import quota_bars
from kueueui.pages.advisor import GoalForm
from kueueui.pages.browsing import catalog_page, show
from kueueui.pages.fleets import show_karmada
from kueueui.queries.catalog import Catalog


@catalog_page
def overview(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    if not catalog.snapshot.holds["kueue"]:
        return show_karmada(request, catalog.snapshot.pk)
    if is_trace(catalog.snapshot):
        return _trace(request, catalog)
    resource, links, about = catalog.resource, catalog.links, catalog.about
    listing, conclusion = catalog.workloads(inventory.IS_WAITING), catalog.conclusion()
    hardware = inventory.totals(catalog.quota(~pl.col("dispatches")), "resource").to_dicts()
    return show(
        request,
        catalog,
        "snapshots/overview",
        listing,
        conclusion=conclusion,
        mentions={key: links.workload(cluster, key) for key, cluster in conclusion.workloads.items()},
        taken_at=datetime.fromtimestamp(about["takenAt"], UTC) if about["takenAt"] else None,
        agreement=catalog.run.document("agreement", Agreement),
        hardware=hardware[0] if hardware else None,
        groups=waiting_groups(listing.table).to_dicts(),
        longest_wait=listing.table["wait"].max(),
        asks_version=catalog.resources and not about["version"],
        asks_runtime=catalog.forecast.summary and catalog.forecast.document("about")["runtimesGuessed"],
        quota_chart=quota_bars(catalog.quota(), resource, links),
        positions_chart=queue_positions(listing.unordered, resource, links),
    )


def _trace(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    quotas: dict[str, dict[str, int]] = {}
    for row in inventory.totals(catalog.table("quota").filter(~pl.col("dispatches")), "flavor", "resource").to_dicts():
        quotas.setdefault(row["flavor"], {})[row["resource"]] = row["nominal"]
    return show(
        request,
        catalog,
        "snapshots/trace",
        None,
        span=catalog.workloads().table.select(pl.col("created").max() - pl.col("created").min()).item(),
        quotas=[(flavor, amounts(each)) for flavor, each in sorted(quotas.items())],
        goal=GoalForm()["goal"],
    )


urlpatterns = [path("snapshots/<int:pk>/", overview, name="snapshot")]
