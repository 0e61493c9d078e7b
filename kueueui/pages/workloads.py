"""The list of workloads, and the page that says why one waits."""

import polars as pl
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from dispatch.analysis.explaining.holders import reason_of, tally
from kueueui.pages.browsing import as_yaml, catalog_page, missing, show
from kueueui.queries.catalog import Catalog


@catalog_page
def workload_list(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    listing = catalog.workloads()
    states = listing.table["state"].value_counts().sort("state").rows()
    return show(request, catalog, "objects/workloads", listing, states=states)


@catalog_page
def workload(request: HttpRequest, catalog: Catalog, cluster: str, name: str) -> HttpResponse:
    row = catalog.find("Workload", cluster, name)
    if row is None:
        return _by_another_name(request, catalog, name)
    reason, listing = reason_of(catalog.table, row["id"]), catalog.holders(row)
    places = [(cluster, reason), *reason.workers.items()] if reason else []
    blockers = {each.blocked_by: where for where, each in places if each.blocked_by}
    blocked = (pl.col("cluster") == cluster) & pl.col("reason").is_in(
        catalog.table("reasons").filter(blocked_by=name)["reason"].implode()
    )
    return show(
        request,
        catalog,
        "objects/workload",
        listing,
        row=row,
        reason=reason,
        mentions={key: catalog.links.workload(where, key) for key, where in blockers.items()},
        blocks=catalog.table("workloads").filter(blocked).height,
        tally=tally(listing.table),
        admissions=catalog.admissions(row),
        yaml=as_yaml(catalog.manifest("Workload", row)),
    )


def _by_another_name(request: HttpRequest, catalog: Catalog, name: str) -> HttpResponse:
    found = catalog.workloads_known_as(name)
    if found.height == 1:
        return redirect(catalog.links.workload(*found.select("cluster", "namespace", "name").row(0)))
    if found.height:
        return redirect(reverse("workloads", args=[catalog.snapshot.pk], query={"q": name.replace("/", " ")}))
    return missing(request, catalog, "Workload", name)


urlpatterns = [
    path("snapshots/<int:pk>/workloads/", workload_list, name="workloads"),
    path("snapshots/<int:pk>/workloads/<str:cluster>/<path:name>/", workload, name="workload"),
]
