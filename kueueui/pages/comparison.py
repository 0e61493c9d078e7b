"""A comparison's page, its progress, and the list of comparisons."""

from datetime import timedelta
from functools import lru_cache
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from dispatch.analysis.comparing import layout, telling
from dispatch.analysis.comparing.groups import GROUPINGS
from dispatch.analysis.comparing.knobs import go_duration
from dispatch.analysis.comparing.phase import Phase
from dispatch.analysis.comparing.review import Review
from dispatch.analysis.comparing.sides import KEY
from dispatch.comparisons import is_stale
from dispatch.models import Comparison, Inquiry, Mode, with_columns
from dispatch.reviews import repeats_of, review_of
from dispatch.scenarios.presets import KEEP_ARRIVING
from kueueui.charts import comparison as charts
from kueueui.charts.theme import Figure, colors
from kueueui.queries.listing import Listing, csv_response
from kueueui.templatetags.ui import progress
from queues.models import Snapshot

MOST_GROUPS = 12
# Other seeds that take longer than this, as those of more workloads in all would, follow a provisional verdict.
SHORT_WAIT, SOON_REPEATED = timedelta(seconds=0.6), 250


def _repeating(comparison: Comparison) -> list[Inquiry]:
    return [each for each in repeats_of(comparison) if not each.finished]


def _is_worth_waiting(comparison: Comparison) -> bool:
    if not comparison.finished:
        return True
    if sum(run.summary["workloads"] for run in comparison.runs if run.summary) > SOON_REPEATED:
        return False
    return any(timezone.now() - each.queued_at < SHORT_WAIT for each in _repeating(comparison))


def changes_listing(phase: Phase, query: QueryDict, size: int = 25) -> Listing:
    filters = {"change": "Change", "namespace": "Namespace"}
    return Listing(telling.changed_workloads(phase), query, search=["name", "namespace"], filters=filters, size=size)


def review_context(
    comparison: Comparison, review: Review, groupings: list[str], listing: Listing | None
) -> dict[str, Any]:
    """What the page and the report both show."""
    columns, sides = {column.position: column for column in comparison.columns}, review.sides
    now, timed, detailed = review.now, review.timed, review.detailed
    context: dict[str, Any] = {
        "comparison": comparison,
        "snapshot": comparison.snapshot,
        "review": review,
        "verdict": review.verdict,
        "cards": [
            {"account": account, "column": columns[side.position], "deployable": side.about.get("proposals")}
            | {
                "proposals": side.caveats("ProposedStrategy")
                + side.caveats("NeedsNewerKueue")
                + side.caveats("NoEffect")
            }
            for side, account in zip(sides[1:], review.verdict.scenarios, strict=True)
        ],
        "flavor_colors": colors(sides[0].table("quota")["flavor"].unique()),
        "listing": listing,
        "words": telling,
    }
    if now:
        context |= {"named": list(layout.named_at_once(now)), "use_now": list(layout.use_now(now))}
    if timed:
        context["charts"] = _charts(timed)
    if detailed and listing and sides[0].summary.workloads:
        context["groups"] = [_groups(detailed, grouping) for grouping in groupings]
        shown = listing.matching.slice(max(0, listing.page.start_index() - 1), listing.size)
        context["changed"] = list(zip(shown.to_dicts(), layout.fate_cells(detailed, shown), strict=True))
    return context


@lru_cache(maxsize=4)
def _charts(phase: Phase) -> dict[str, Figure | None]:
    return {each.__name__: each(phase) for each in (charts.use_by_flavor, charts.backlog, charts.waits, charts.starts)}


def _groups(phase: Phase, grouping: str) -> dict[str, Any]:
    return {
        "name": grouping,
        "title": GROUPINGS[grouping],
        "rows": list(layout.group_rows(phase, grouping, MOST_GROUPS)),
        "more": max(0, phase.groups(grouping)["group"].n_unique() - MOST_GROUPS),
        "chart": None if phase.clock_held else charts.group_changes(phase, grouping),
    }


def _modes(comparison: Comparison) -> list[dict[str, Any]]:
    arriving = comparison.options.get("keep_arriving")
    choices = [
        (Mode.NOW, False, "Now", "The clock is held: what happens the moment the edit is applied"),
        (Mode.FORECAST, False, "Forecast", "The clock runs until the snapshot's work is done"),
        (Mode.FORECAST, True, "Forecast with arrivals", "More work like the snapshot's keeps arriving"),
        (Mode.REPLAY, False, "Replay", "From empty clusters, each workload arriving when it was created"),
    ]
    return [
        {"mode": mode, "title": title, "hint": hint, "current": (mode, arrivals) == (comparison.mode, bool(arriving))}
        | {"keep_arriving": go_duration(arriving or KEEP_ARRIVING) if arrivals else ""}
        for mode, arrivals, title, hint in choices
    ]


@require_safe
def show_comparison(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison.objects.select_related("snapshot"), pk=pk)
    context = {"comparison": comparison, "snapshot": comparison.snapshot, "modes": _modes(comparison)}
    if _is_worth_waiting(comparison):
        return render(request, "comparisons/comparison.html", context | {"waiting": progress(comparison)})
    # Looked at first: seeds that end meanwhile then cost a reload, and never leave a provisional page behind.
    repeating = _repeating(comparison)
    if review := review_of(comparison):
        listing = changes_listing(review.detailed, request.GET) if review.detailed else None
        if review.detailed and listing and listing.wants_csv:
            return csv_response(review.detailed.changes.join(listing.matching, on=KEY, how="semi"), "changes")
        grouping = request.GET["by"] if request.GET.get("by") in GROUPINGS else "team"
        context |= review_context(comparison, review, [grouping], listing) | {"groupings": GROUPINGS}
    context |= {
        "repeating": repeating[-1] if repeating else None,
        "is_fleet": any("MultiKueueConfig" in kinds for kinds in comparison.snapshot.kept.values()),
        "is_stale": is_stale(comparison),
        "arriving": go_duration(comparison.options.get("keep_arriving") or KEEP_ARRIVING),
    }
    return render(request, "comparisons/comparison.html", context)


@require_safe
@never_cache
def show_progress(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = Comparison.objects.filter(pk=pk).first()
    if comparison is None or not _is_worth_waiting(comparison):
        return HttpResponseClientRefresh()
    return render(request, "comparisons/progress.html", {"comparison": comparison, "waiting": progress(comparison)})


@require_safe
def comparison_list(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    snapshot = None if pk is None else get_object_or_404(Snapshot, pk=pk)
    comparisons = snapshot.comparisons.all() if snapshot else Comparison.objects.select_related("snapshot")
    if query := request.GET.get("q", "").replace("\0", "").strip():
        comparisons = comparisons.filter(name__icontains=query)
    page = Paginator(comparisons.prefetch_related(with_columns()), 50).get_page(request.GET.get("page"))
    context = {"frame": "snapshots/base.html" if snapshot else "base.html", "snapshot": snapshot}
    return render(request, "comparisons/list.html", context | {"page": page, "query": query})


urlpatterns = [
    path("comparisons/", comparison_list, name="comparisons"),
    path("snapshots/<int:pk>/comparisons/", comparison_list, name="snapshot-comparisons"),
    path("comparisons/<int:pk>/", show_comparison, name="comparison"),
    path("comparisons/<int:pk>/progress/", show_progress, name="comparison-progress"),
]
