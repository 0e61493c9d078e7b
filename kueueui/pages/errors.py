"""Error pages. They use no session or database, which may be what failed."""

import logging
import sys

from django.core.exceptions import DisallowedHost
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from kueueui.access.gate import wants_json
from queues.blobs import UnknownFormatError

logger = logging.getLogger(__name__)


def answer(request: HttpRequest, status: int, title: str, detail: str) -> HttpResponse:
    if wants_json(request):
        return JsonResponse({"detail": detail}, status=status)
    return HttpResponse(render_to_string("error.html", {"title": title, "detail": detail}), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return answer(
            request, 400, "Unknown address", "Set KUEUEUI_URL to the address that people use for this server."
        )
    return answer(request, 400, "Bad request", "The request is malformed or too large.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return answer(request, 403, "Not allowed", str(exception) or "Your account may not do this.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return answer(request, 403, "The form is out of date", "Go back, reload the page and try again.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return answer(request, 404, "Not found", "There is nothing at this address. It may have been deleted.")


def crashed(request: HttpRequest) -> HttpResponse:
    detail = "KueueUI met a fault of its own. The server's log has the details; please report it."
    return storage_trouble(request, sys.exception()) or answer(request, 500, "Something broke", detail)


def storage_trouble(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    """A 503 that names the cause, where the fault lies with the disk or the database and not with the request."""
    if isinstance(error, UnknownFormatError):
        return answer(request, 503, "Not available", str(error))
    if not isinstance(error, OperationalError | InterfaceError | OSError):
        return None
    logger.error("%s %r: %s", request.method, request.path, error)
    # The error's own text may name hosts and users, and the caller may not be signed in.
    return answer(request, 503, "Not available", "The server cannot use its storage: it is full, or out of reach.")
