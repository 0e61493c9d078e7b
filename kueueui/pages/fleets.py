"""The pages of a MultiKueue fleet, of LocalQueue shares and of Karmada. `?run=` shows any run of the snapshot."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_safe

from dispatch.analysis.fleets.shares import MOST_CHARTED
from dispatch.analysis.fleets.working import strategy_table
from dispatch.analysis.tables.bindings import binding_working
from dispatch.models import Mode, Run
from dispatch.snapshots import baseline
from kueueui.charts.theme import NEUTRAL
from kueueui.pages.snapshots import snapshot_page
from kueueui.queries.fleets import Board, Shown, bindings_listing
from queues.jobs import State
from queues.models import Snapshot


def timed_forecast(snapshot: Snapshot) -> Run | None:
    """The snapshot's own, unless it is not ready or its runtimes are mostly a guess."""
    run = baseline(snapshot, Mode.FORECAST)
    return None if run.state != State.READY or run.document("about")["runtimesGuessed"] else run


def _context(request: HttpRequest, snapshot: Snapshot, *, forecast_first: bool = False) -> dict[str, Any]:
    now, forecast, asked = baseline(snapshot, Mode.NOW), timed_forecast(snapshot), request.GET.get("run", "")
    if asked:
        number = int(asked) if asked.isdecimal() and len(asked) < 10 else 0
        run = get_object_or_404(snapshot.runs, pk=number, state=State.READY)
    else:
        run = forecast if forecast and forecast_first else now
    shown = Shown.of(run)
    board = Board(snapshot, [shown])
    column = run.shown_in()
    runs = {"run": run, "now": now, "forecast": forecast, "column": column}
    return {"snapshot": snapshot, "views": shown.views, "costs": shown.views.costs, "board": board} | runs


@require_safe
@snapshot_page
def show_fleet(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    context = _context(request, snapshot)
    fleet, board = context["views"].fleet, context["board"]
    if fleet:
        ahead = context["forecast"] if context["run"] == context["now"] else None
        timed = Board(snapshot, [Shown.of(ahead)]) if ahead else board
        timed.worker_colors = board.worker_colors
        context |= {"figures": fleet, "ahead": ahead, "overflow": timed.overflows[0]}
        context["workers"] = [
            (
                each,
                board.worker_colors.get(each.name, NEUTRAL),
                fleet.worded(each.work),
                "unknown" if each.own_work is None else fleet.worded(each.own_work),
            )
            for each in fleet.workers
        ]
    return render(request, "fleets/fleet.html", context)


@require_safe
@snapshot_page
def show_shares(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    context = _context(request, snapshot, forecast_first=True)
    if queues := {each.cluster_queue: each for each in context["views"].shares}:
        queue = queues.get(request.GET.get("queue", "")) or next(iter(queues.values()))
        context |= {"queue": queue, "queues": sorted(queues), "shares": context["board"].shares([queue], MOST_CHARTED)}
        context["page"] = Paginator(queue.local_queues, 50).get_page(request.GET.get("page"))
    return render(request, "fleets/shares.html", context)


@require_safe
@snapshot_page
def show_karmada(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    context = _context(request, snapshot)
    listing, division = bindings_listing(context["run"], request.GET), context["views"].karmada
    if listing.wants_csv:
        return listing.csv("bindings")
    if division:
        context["members"] = [
            (
                name,
                context["board"].member_colors.get(name, NEUTRAL),
                division.regions[name],
                division.recorded.get(name, 0),
                (each, division.rebalanced.members[name]),
            )
            for name, each in division.on_apply.members.items()
        ]
    return render(request, "fleets/karmada.html", context | {"listing": listing, "division": division})


@require_safe
@snapshot_page
def show_binding(request: HttpRequest, snapshot: Snapshot, name: str) -> HttpResponse:
    context = _context(request, snapshot)
    working = binding_working(context["run"].table, name)
    if working is None:
        raise Http404
    attempts = [working.on_apply, working.rebalanced]
    context |= {
        "name": name,
        "working": working,
        "attempts": attempts[: 1 if attempts[0].clusters == attempts[1].clusters else 2],
        "strategies": strategy_table(working),
    }
    return render(request, "fleets/binding.html", context)


urlpatterns = [
    path("snapshots/<int:pk>/fleet/", show_fleet, name="fleet"),
    path("snapshots/<int:pk>/shares/", show_shares, name="shares"),
    path("snapshots/<int:pk>/karmada/", show_karmada, name="karmada"),
    path("snapshots/<int:pk>/karmada/<path:name>/", show_binding, name="binding"),
]
