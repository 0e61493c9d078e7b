"""What the fleet, shares and Karmada pages show of a run."""

import msgspec
from django.http import Http404, HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from dispatch.analysis.fleets.views import stored_views
from dispatch.analysis.tables.bindings import binding_working
from kueueui.api.fields import ANY_OBJECT
from kueueui.api.ready import ready_run
from kueueui.api.tables import LISTING_PARAMETERS, json_response, listing_response
from kueueui.queries.fleets import bindings_listing


@extend_schema(responses=ANY_OBJECT)
@api_view()
def views(request: Request, pk: int) -> HttpResponse:
    """`fleet` (MultiKueue's dispatch), `costs`, `shares` and `karmada`; each is empty where the run has none."""
    return json_response(stored_views(ready_run(pk).document))


@extend_schema(operation_id="runs_bindings_list", parameters=LISTING_PARAMETERS, responses=ANY_OBJECT)
@api_view()
def bindings(request: Request, pk: int) -> HttpResponse:
    """Karmada's bindings, on apply and after a rebalance. Filter by `status`, `strategy`, `namespace` or `clusters`."""
    return listing_response(request, bindings_listing(ready_run(pk), request.GET), "bindings")


@extend_schema(responses=ANY_OBJECT)
@api_view()
def binding(request: Request, pk: int, name: str) -> Response:
    """The working behind the binding `namespace/name`, and its split under each of the four strategies."""
    working = binding_working(ready_run(pk).table, name)
    if working is None:
        raise Http404
    return Response(msgspec.to_builtins(working))


urlpatterns = [
    path("runs/<int:pk>/views/", views),
    path("runs/<int:pk>/bindings/", bindings),
    path("runs/<int:pk>/bindings/<path:name>/", binding),
]
