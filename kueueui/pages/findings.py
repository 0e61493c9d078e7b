"""The findings of a snapshot, and the panel of fixes on a waiting workload's page."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import retarget

from dispatch.advice import findings_of, fixes_in, how_to_admit, try_out
from dispatch.analysis.findings import headline
from dispatch.analysis.fixes.effects import consequences
from dispatch.inquiries import ask, cancel_inquiry, find_inquiry
from dispatch.models import Mode
from dispatch.runs import QUICK_OBJECTS
from dispatch.snapshots import baseline
from kueueui.links import Links
from kueueui.pages.snapshots import snapshot_page
from kueueui.templatetags.ui import progress
from queues.models import Snapshot


@require_safe
@snapshot_page
def show_findings(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    forecast = baseline(snapshot, Mode.FORECAST)
    found = findings_of(snapshot, with_forecast=forecast.finished)
    context = {"snapshot": snapshot, "findings": found, "headline": headline(found), "forecast": forecast}
    return render(request, "advice/findings.html", context | {"run": baseline(snapshot, Mode.NOW)})


@require_POST
@snapshot_page
def try_finding(request: HttpRequest, snapshot: Snapshot, number: int) -> HttpResponse:
    """The number is from the list as it was shown, which a forecast that has ended since would reorder."""
    finding = dict(enumerate(findings_of(snapshot, with_forecast="early" not in request.GET), 1)).get(number)
    if finding is None or finding.fix is None:
        raise Http404
    return redirect(try_out(snapshot, [finding.fix], finding.mode, created_by=request.user.get_username()))


@require_http_methods(["GET", "POST"])
@snapshot_page
def fixes_panel(request: HttpRequest, snapshot: Snapshot, cluster: str, key: str) -> HttpResponse:
    """A look at the workload starts the search, unless the snapshot is large: then it takes a click."""
    question = how_to_admit(snapshot, key, cluster)
    inquiry = find_inquiry(snapshot, question)
    if inquiry and "cancel" in request.POST:
        cancel_inquiry(inquiry)
    elif request.method == "POST" or (inquiry is None and snapshot.object_count <= QUICK_OBJECTS):
        inquiry = ask(snapshot, question, created_by=request.user.get_username())
    context: dict[str, object] = {"snapshot": snapshot, "inquiry": inquiry, "address": request.path}
    if inquiry and not inquiry.finished:
        context |= progress(inquiry) | {"url": f"{request.path}?poll"}
        if "poll" in request.GET:
            return render(request, "fragments/progress.html", context)
    elif answer := fixes_in(inquiry):
        rows = []
        for fix in answer.fixes:
            names = (*fix.displaced[:4], *fix.also_admitted[:4], *(each.workload for each in fix.delayed[:4]))
            mentions = {name: Links(snapshot).workload(cluster, name) for name in names}
            rows.append((fix, consequences(fix, answer.runtimes_guessed), mentions))
        context |= {"answer": answer, "rows": rows}
    return retarget(render(request, "advice/fixes.html", context), "#fixes")


urlpatterns = [
    path("snapshots/<int:pk>/findings/", show_findings, name="findings"),
    path("snapshots/<int:pk>/findings/<int:number>/try/", try_finding, name="finding-try"),
    path("snapshots/<int:pk>/fixes/<str:cluster>/<path:key>/", fixes_panel, name="fixes"),
]
