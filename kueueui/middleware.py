from collections.abc import Callable

from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from kueueui.pages.errors import storage_trouble
from queues.models import Snapshot

Handler = Callable[[HttpRequest], HttpResponseBase]


def health(get_response: Handler) -> Handler:
    """Answers /healthz before any other check, since probes come by IP address and without a sign-in."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path != "/healthz":
            return get_response(request)
        try:
            Snapshot.objects.exists()
        except Error:
            return HttpResponse("The database does not answer.\n", status=503, content_type="text/plain")
        return HttpResponse("ok\n", content_type="text/plain")

    return middleware


def refuse_nul(get_response: Handler) -> Handler:
    """No name has a NUL in it, and PostgreSQL fails a query that does."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if "%00" in request.get_full_path():
            return HttpResponse("The address has a NUL character.\n", status=400, content_type="text/plain")
        return get_response(request)

    return middleware


class StorageTrouble(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return storage_trouble(request, error)
