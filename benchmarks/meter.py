"""Runs inside the server: what each request cost, and three calls that put the server into a known state."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path

from dispatch.work import queueing
from kueueui import urls
from queues import store
from queues.jobs import UNFINISHED, Job

View = Callable[[HttpRequest], HttpResponse]


def meter(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        queries = []

        def count(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
            queries.append(sql)
            return execute(sql, *rest)

        wall, cpu = time.perf_counter(), time.process_time()
        with connection.execute_wrapper(count):
            response = get_response(request)
        cost = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu, "queries": len(queries)}
        response["Cost"] = json.dumps(cost)
        return response

    return middleware


def forget(request: HttpRequest) -> HttpResponse:
    """Empty the caches of stored data, which are the bounded ones, so that the next view is like the first."""
    for name, module in list(sys.modules.items()):
        for each in vars(module).values() if name.startswith(("kueueui.", "dispatch.", "queues.")) else ():
            if hasattr(type(each), "cache_info") and each.cache_info().maxsize:
                each.cache_clear()
    if store._dumps:
        store.make_room()
    return HttpResponse()


def _unfinished() -> list[Job]:
    return [job for kind in queueing.job_kinds() for job in kind.objects.filter(state__in=UNFINISHED)]


def busy(request: HttpRequest) -> HttpResponse:
    # Twice, since a job may queue another of a kind that has been looked at already.
    return JsonResponse(bool(_unfinished() or _unfinished()), safe=False)


def cancel(request: HttpRequest) -> HttpResponse:
    """Answers whether there was any work."""
    answer = busy(request)
    while jobs := _unfinished():
        for job in jobs:
            queueing.cancel(job)
    return answer


urlpatterns = [*urls.urlpatterns, *(path(f"meter/{view.__name__}/", view) for view in (forget, busy, cancel))]
