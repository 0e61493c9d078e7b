"""What the dashboards show: a snapshot's objects as they stand, and a run over time."""

from collections.abc import Callable
from dataclasses import asdict
from inspect import getdoc

from django.http import HttpResponse
from django.urls import URLPattern, path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from dispatch.analysis.explaining.holders import reason_of
from dispatch.analysis.explaining.situation import run_conclusion, waiting_groups
from dispatch.analysis.tables import inventory, series
from kueueui.api.fields import ANY_OBJECT
from kueueui.api.ready import ready_run, ready_snapshot
from kueueui.api.tables import LISTING_PARAMETERS, json_response, listing_response
from kueueui.links import PAGES
from kueueui.queries.catalog import Catalog, Row
from kueueui.queries.listing import Listing

RESOURCE = OpenApiParameter("resource", str, description="Of the amounts, in Kueue's units. Default: the scarce one.")


def overview(catalog: Catalog) -> Row:
    """The conclusion, the caveats, the check against Kueue's own status, why workloads wait, and quota by flavor."""
    waiting = catalog.workloads(inventory.IS_WAITING).table
    return catalog.about | {
        "conclusion": asdict(catalog.conclusion()),
        "agreement": catalog.run.document("agreement"),
        "summary": catalog.summary,
        "runs": {"now": catalog.run.pk, "forecast": catalog.forecast.pk},
        "resource": catalog.resource,
        "waiting": waiting_groups(waiting).to_dicts(),
        "flavors": inventory.totals(catalog.quota(), "cluster", "flavor").to_dicts(),
    }


def over_time(catalog: Catalog) -> Row:
    """Use and quota by flavor (by cluster in a fleet), the backlog, and the distribution of waits."""
    table, end, by = catalog.table, catalog.summary["end"], catalog.lines_by
    return {
        "conclusion": asdict(run_conclusion(table, catalog.summary, catalog.about)),
        "resource": catalog.resource,
        "use": series.use_over_time(table, catalog.resource, end, by=by).to_dicts(),
        "quota": series.capacity(table, catalog.resource, by=by),
        "backlog": series.backlog(table, end).drop("key").to_dicts(),
        "waits": series.wait_distribution(table),
    }


def _found(catalog: Catalog, kind: str, cluster: str, name: str) -> Row:
    if row := catalog.find(kind, cluster, name):
        return row
    raise NotFound(f"Cluster {cluster} has no {kind} {name}.")


def _detail(kind: str) -> Callable[..., Row]:
    def detail(catalog: Catalog, cluster: str, name: str) -> Row:
        """Its row in the list, and its manifest. A namespaced object's `name` is `namespace/name`."""
        row = _found(catalog, kind, cluster, name)
        more = {"url": catalog.links.to(kind, cluster, name), "manifest": catalog.manifest(kind, row)}
        if kind == "Workload":
            return row | more | _history(catalog, row)
        return row | more | ({"quota": catalog.quota_of(kind, row)} if kind in ("ClusterQueue", "Cohort") else {})

    return detail


def _history(catalog: Catalog, row: Row) -> Row:
    return {"reason": reason_of(catalog.table, row["id"]), "admissions": catalog.admissions(row)}


def workload_in_run(catalog: Catalog, cluster: str, name: str) -> Row:
    """A workload, as `namespace/name`, with its admissions and its queue position over time."""
    row = _found(catalog, "Workload", cluster, name)
    positions = series.position_over_time(catalog.table, row["id"], catalog.summary["end"])
    return row | _history(catalog, row) | {"positions": positions.to_dicts()}


def holders(catalog: Catalog, cluster: str, name: str) -> Listing:
    """Who holds the quota that a workload, `namespace/name`, lacks, and why each may or may not be preempted."""
    return catalog.holders(_found(catalog, "Workload", cluster, name))


def cluster(catalog: Catalog, name: str) -> Row:
    """Its row in the list, and the object that registers it with the manager."""
    row, manifest = catalog.find_cluster(name), catalog.cluster_manifest(name)
    if row is None and manifest is None:
        raise NotFound(f"There is no cluster {name}.")
    return (row or {"name": name}) | {"url": catalog.links.cluster(name), "manifest": manifest}


def _route(owner: str, name: str, read: Callable[..., Row | Listing], rest: str = "") -> URLPattern:
    is_list = read.__annotations__["return"] is Listing

    @extend_schema(
        operation_id=f"{owner}_{name}_{'list' if is_list else 'retrieve'}".replace("-", "_"),
        description=getdoc(read),
        parameters=[RESOURCE, *(LISTING_PARAMETERS if is_list else ())],
        responses=ANY_OBJECT,
    )
    @api_view(["GET"])
    def view(request: Request, /, pk: int, **names: str) -> HttpResponse:
        run = ready_run(pk) if owner == "runs" else None
        catalog = Catalog(run.snapshot if run else ready_snapshot(pk), request.query_params, run)
        if request.query_params.get("resource", catalog.resource) != catalog.resource:
            raise NotFound(f"There is no quota of that resource. There is of: {', '.join(catalog.resources)}.")
        found = read(catalog, **names)
        if isinstance(found, Listing):
            return listing_response(request, found, name)
        return json_response(found)

    return path(f"{owner}/<int:pk>/{name}/{rest}", view)


_ONE = "<str:cluster>/<path:name>/"
_LISTS = (
    "workloads",
    "cluster-queues",
    "local-queues",
    "cohorts",
    "flavors",
    "clusters",
    "tree",
    "quotas",
    "ledger",
    "domains",
)
urlpatterns = [
    _route("snapshots", "overview", overview),
    *(_route("snapshots", name, getattr(Catalog, name.replace("-", "_"))) for name in _LISTS),
    *(_route("snapshots", f"{page}s", _detail(kind), _ONE) for kind, page in PAGES.items()),
    _route("snapshots", "clusters", cluster, "<path:name>/"),
    _route("snapshots", "holders", holders, _ONE),
    _route("runs", "over-time", over_time),
    _route("runs", "workloads", Catalog.workloads),
    _route("runs", "workloads", workload_in_run, _ONE),
]
