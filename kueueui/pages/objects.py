"""The lists and pages of ClusterQueues, LocalQueues, cohorts, flavors and clusters."""

import polars as pl
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from dispatch.analysis.tables import inventory
from dispatch.analysis.tables.inventory import IS_QUEUE
from dispatch.words.units import resource_order
from kueueui.charts.heat_map import MOST_QUEUES, heat_map
from kueueui.charts.positions import queue_positions
from kueueui.charts.quota import MOST_BARS, domain_room, loans, quota_bars
from kueueui.charts.theme import Figure
from kueueui.pages.browsing import as_yaml, catalog_page, missing, show
from kueueui.queries.catalog import MOST_LEAVES, Catalog

MOST_NAMED = 12


def _equal(**values: object) -> pl.Expr:
    return pl.all_horizontal(pl.col(name) == value for name, value in values.items())


def _loans(catalog: Catalog, ledger: pl.DataFrame) -> Figure | None:
    return loans(ledger, catalog.resource, catalog.table("quota")["flavor"].unique().to_list())


def _borrowing(ledger: pl.DataFrame) -> dict[str, object]:
    borrowers = ledger.filter(pl.col("borrowed") > 0).select("cluster", "name")
    return {"borrowers": borrowers.n_unique(), "borrowed": ledger["borrowed"].sum()}


@catalog_page
def cluster_queue_list(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    listing = catalog.cluster_queues()
    queues = listing.table
    counts = {
        "waiting": (queues["pending"] > 0).sum(),
        "borrowing": (queues["borrowed"] > 0).sum(),
        "inactive": queues["inactive"].count(),
    }
    chart = heat_map(catalog.quota(), listing.matching, catalog.resource, catalog.links)
    return show(
        request, catalog, "objects/cluster_queues", listing, counts=counts, heat_map=chart, most_drawn=MOST_QUEUES
    )


@catalog_page
def cluster_queue(request: HttpRequest, catalog: Catalog, cluster: str, name: str) -> HttpResponse:
    row = catalog.find("ClusterQueue", cluster, name)
    if row is None:
        return missing(request, catalog, "ClusterQueue", name)
    own = _equal(cluster=cluster, cluster_queue=name)
    listing = catalog.workloads_of_queue(cluster, name)
    local_queues = catalog.table("local_queues").filter(own).sort("pending", "namespace", descending=[True, False])
    quota = catalog.quota(_equal(cluster=cluster, node=name) & IS_QUEUE)
    return show(
        request,
        catalog,
        "objects/cluster_queue",
        listing,
        row=row,
        copies=catalog.table("copies").filter(own).height,
        local_queues=local_queues.head(MOST_NAMED).to_dicts(),
        more_local_queues=max(0, local_queues.height - MOST_NAMED),
        quota=catalog.quota_of("ClusterQueue", row),
        quota_chart=quota_bars(quota, catalog.resource, catalog.links),
        positions_chart=queue_positions(listing.unordered, catalog.resource, catalog.links),
        yaml=as_yaml(catalog.manifest("ClusterQueue", row)),
    )


@catalog_page
def local_queue_list(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    listing = catalog.local_queues()
    return show(request, catalog, "objects/local_queues", listing, waiting=(listing.table["pending"] > 0).sum())


@catalog_page
def local_queue(request: HttpRequest, catalog: Catalog, cluster: str, name: str) -> HttpResponse:
    row = catalog.find("LocalQueue", cluster, name)
    if row is None:
        return missing(request, catalog, "LocalQueue", name)
    listing = catalog.workloads(_equal(cluster=cluster, namespace=row["namespace"], local_queue=row["name"]))
    return show(
        request, catalog, "objects/local_queue", listing, row=row, yaml=as_yaml(catalog.manifest("LocalQueue", row))
    )


@catalog_page
def cohort_list(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    few = catalog.table("queues").height <= MOST_LEAVES
    ledger = inventory.ledger(catalog.table, catalog.resource)
    return show(
        request,
        catalog,
        "objects/cohorts",
        catalog.tree() if few else catalog.cohorts(),
        cohorts=catalog.table("cohorts").height,
        **_borrowing(ledger),
        loans_chart=_loans(catalog, ledger),
    )


@catalog_page
def cohort(request: HttpRequest, catalog: Catalog, cluster: str, name: str) -> HttpResponse:
    row = catalog.find("Cohort", cluster, name)
    if row is None:
        return missing(request, catalog, "Cohort", name)
    listing = catalog.tree(
        _equal(cluster=cluster) & (pl.col("path").list.head(pl.col("depth") + ~IS_QUEUE).list.contains(name))
    )
    members = listing.table.select("cluster", "kind", node="name")
    quota = catalog.quota().join(members, on=members.columns, how="semi")
    ledger = inventory.ledger(catalog.table, catalog.resource).filter(cluster=cluster, root=row["root"])
    return show(
        request,
        catalog,
        "objects/cohort",
        listing,
        row=row,
        quota=[each for each in catalog.quota_of("Cohort", row) if each["total"] or each["used"]],
        quota_chart=quota_bars(quota, catalog.resource, catalog.links),
        loans_chart=_loans(catalog, ledger),
        yaml=as_yaml(catalog.manifest("Cohort", row)),
    )


@catalog_page
def ledger_list(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    listing = catalog.ledger()
    chart = _loans(catalog, listing.unordered)
    return show(request, catalog, "objects/ledger", listing, **_borrowing(listing.table), loans_chart=chart)


@catalog_page
def flavor_list(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    listing = catalog.flavors()
    quota = catalog.quota().join(
        listing.unordered.select("cluster", flavor="name"), on=["cluster", "flavor"], how="semi"
    )
    idle = listing.table.filter(pl.col("idle") > 0).sort(-pl.col("idle"), "cluster", "name")
    return show(
        request,
        catalog,
        "objects/flavors",
        listing,
        idlest=next(idle.iter_rows(named=True), None),
        quota_chart=quota_bars(quota, catalog.resource, catalog.links),
    )


@catalog_page
def flavor(request: HttpRequest, catalog: Catalog, cluster: str, name: str) -> HttpResponse:
    row = catalog.find("ResourceFlavor", cluster, name)
    if row is None:
        # Once a worker's copy is gone, a workload is known only by the manager's flavors.
        if catalog.find("ResourceFlavor", catalog.links.home, name):
            return redirect(catalog.links.flavor(None, name))
        return missing(request, catalog, "ResourceFlavor", name)
    own = _equal(cluster=cluster, flavor=name)
    offered = catalog.table("quota").filter(own)["resource"].unique()
    if len(offered) and catalog.resource not in offered:
        catalog.resource = min(offered, key=resource_order)
        row = catalog.find("ResourceFlavor", cluster, name) or row
    domains, quota = catalog.domains(own), catalog.quota(own)
    queues = quota.filter(IS_QUEUE).select("cluster", name="node").sort("name")
    by_topology = domains.table.height > 0
    return show(
        request,
        catalog,
        "objects/flavor",
        domains if by_topology else catalog.quotas(own & IS_QUEUE & _equal(resource=catalog.resource)),
        row=row,
        by_topology=by_topology,
        levels=domains.table.sort("depth")
        .group_by("level", maintain_order=True)
        .agg(pl.col("free").max(), domains=pl.len())
        .to_dicts(),
        quota_chart=quota_bars(quota, catalog.resource, catalog.links),
        heat_map=heat_map(quota, queues, catalog.resource, catalog.links) if quota.height >= MOST_BARS else None,
        room_chart=domain_room(domains.table, catalog.resource),
        yaml=as_yaml(catalog.manifest("ResourceFlavor", row)),
    )


@catalog_page
def cluster_list(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    chart = quota_bars(catalog.quota(), catalog.resource, catalog.links)
    return show(request, catalog, "objects/clusters", catalog.clusters(), quota_chart=chart)


@catalog_page
def cluster(request: HttpRequest, catalog: Catalog, name: str) -> HttpResponse:
    row, manifest = catalog.find_cluster(name), catalog.cluster_manifest(name)
    if row is None and manifest is None:
        return missing(request, catalog, "cluster", name)
    own = _equal(cluster=name)
    return show(
        request,
        catalog,
        "objects/cluster",
        catalog.cluster_queues(own),
        name=name,
        row=row,
        quota_chart=quota_bars(catalog.quota(own), catalog.resource, catalog.links),
        yaml=as_yaml(manifest),
    )


_ONE = "<str:cluster>/<path:name>/"
urlpatterns = [
    path("snapshots/<int:pk>/cluster-queues/", cluster_queue_list, name="cluster-queues"),
    path(f"snapshots/<int:pk>/cluster-queues/{_ONE}", cluster_queue, name="cluster-queue"),
    path("snapshots/<int:pk>/local-queues/", local_queue_list, name="local-queues"),
    path(f"snapshots/<int:pk>/local-queues/{_ONE}", local_queue, name="local-queue"),
    path("snapshots/<int:pk>/cohorts/", cohort_list, name="cohorts"),
    path(f"snapshots/<int:pk>/cohorts/{_ONE}", cohort, name="cohort"),
    path("snapshots/<int:pk>/ledger/", ledger_list, name="ledger"),
    path("snapshots/<int:pk>/flavors/", flavor_list, name="flavors"),
    path(f"snapshots/<int:pk>/flavors/{_ONE}", flavor, name="flavor"),
    path("snapshots/<int:pk>/clusters/", cluster_list, name="clusters"),
    path("snapshots/<int:pk>/clusters/<path:name>/", cluster, name="cluster"),
]
