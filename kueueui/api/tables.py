"""A `Listing` as an answer of the API, paged like every other list."""

import msgspec
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import ParseError
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

from kueueui.queries.listing import Listing

LISTING_PARAMETERS = [
    OpenApiParameter("q", str, description="Words that must all occur in a row's names."),
    OpenApiParameter("sort", str, description="Fields, separated by commas; `-` before one reverses it."),
    OpenApiParameter("page", int),
    OpenApiParameter("format", str, enum=["csv"], description="Every matching row, as CSV."),
]


def json_response(value: object, status: int = 200) -> HttpResponse:
    """msgspec writes an infinite figure as null, where DRF's encoder would refuse it."""
    return HttpResponse(msgspec.json.encode(value), content_type="application/json", status=status)


def listing_response(request: Request, listing: Listing, name: str) -> HttpResponse:
    if not listing.sort_understood:
        raise ParseError(f"Cannot sort by that. The fields are: {', '.join(listing.table.columns)}.")
    if listing.wants_csv:
        return listing.csv(name)
    pages = PageNumberPagination()
    numbers = pages.paginate_queryset(range(listing.count), request)
    page = pages.get_paginated_response(listing.slice(numbers[0], len(numbers)) if numbers else [])
    return json_response(page.data)
