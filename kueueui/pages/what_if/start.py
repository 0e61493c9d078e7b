"""The what-if page: one click for each study that applies, pasted manifests and saved scenarios."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from dispatch import what_if as scenarios
from dispatch.comparisons import start_comparison
from dispatch.models import Mode, SavedScenario
from kueueui.access import audit
from kueueui.pages.refusals import refusal_shown
from kueueui.pages.snapshots import snapshot_page
from kueueui.pages.what_if.common import RunForm, run_options, saved_scenario
from queues.manifests.errors import InputError
from queues.models import Snapshot


def back_on_error(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Bad input leads back to the what-if page, with its message."""

    @wraps(view)
    def guarded(request: HttpRequest, snapshot: Snapshot, **parameters: Any) -> HttpResponse:
        with refusal_shown(request):
            return view(request, snapshot, **parameters)
        return redirect("what-if", snapshot.pk)

    return guarded


@require_safe
@snapshot_page
def what_if(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    context = {
        "snapshot": snapshot,
        "studies": scenarios.offers(snapshot).items(),
        "run_form": RunForm(),
        "page": Paginator(SavedScenario.objects.defer("data"), 25).get_page(request.GET.get("page")),
    }
    return render(request, "what_if/start.html", context)


@require_POST
@snapshot_page
@back_on_error
def compare_preset(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    options = run_options(request.POST, mode="") | {"created_by": request.user.get_username()}
    return redirect(scenarios.compare_preset(snapshot, request.POST.get("preset", ""), **options))


@require_POST
@snapshot_page
@back_on_error
def compare_saved(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    drafts = [scenarios.saved_draft(saved_scenario(each)) for each in request.POST.getlist("saved")]
    if not drafts:
        raise InputError("Tick the scenarios to compare.")
    for draft in drafts:
        scenarios.preview(snapshot, draft.manifests)
    options = run_options(request.POST) | {"created_by": request.user.get_username()}
    return redirect(start_comparison(snapshot, drafts=drafts, **options))


@require_POST
@snapshot_page
def replay(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    comparison = start_comparison(snapshot, Mode.REPLAY, [], name="Replay", created_by=request.user.get_username())
    return redirect(comparison)


@require_POST
def clone(request: HttpRequest, pk: int, saved: int) -> HttpResponse:
    scenarios.clone(get_object_or_404(SavedScenario, pk=saved), request.user.get_username())
    return redirect("what-if", pk)


@require_POST
def delete(request: HttpRequest, pk: int, saved: int) -> HttpResponse:
    scenario = get_object_or_404(SavedScenario, pk=saved)
    with audit.deleting(request, scenario):
        scenario.delete()
    messages.success(request, f"Deleted “{scenario.name}”.")
    return redirect("what-if", pk)
