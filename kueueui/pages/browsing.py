"""What the pages of a snapshot's objects share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from kueueui.pages.snapshots import snapshot_page
from kueueui.queries.catalog import Catalog, Row
from kueueui.queries.listing import Listing
from queues.manifests.writing import to_yaml
from queues.models import Snapshot

View = Callable[..., HttpResponse]


def catalog_page(view: View) -> View:
    @require_safe
    @snapshot_page
    @wraps(view)
    def page(request: HttpRequest, snapshot: Snapshot, **parameters: Any) -> HttpResponse:
        return view(request, Catalog(snapshot, request.GET), **parameters)

    return page


def show(
    request: HttpRequest, catalog: Catalog, template: str, listing: Listing | None, **context: Any
) -> HttpResponse:
    """The page, or its list as CSV."""
    if listing and listing.wants_csv:
        return listing.csv(template.rpartition("/")[2])
    shared = {"snapshot": catalog.snapshot, "run": catalog.run, "resource": catalog.resource, "fleet": catalog.is_fleet}
    return render(request, f"{template}.html", shared | {"catalog": catalog, "listing": listing} | context)


def missing(request: HttpRequest, catalog: Catalog, kind: str, name: str) -> HttpResponse:
    """Objects name others that do not exist, so a link may well lead here."""
    response = show(request, catalog, "objects/missing", None, kind=kind, name=name)
    response.status_code = 404
    return response


def as_yaml(manifest: Row | None) -> str:
    return to_yaml([manifest]) if manifest else ""
