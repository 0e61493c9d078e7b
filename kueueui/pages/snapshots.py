"""The list of snapshots, an import under way or refused, and what an import kept."""

from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from dispatch.snapshots import STATED_FIELDS, amend, analyse_again, delete_snapshot, keep_current
from dispatch.work.queueing import cancel
from kueueui.access import audit
from queues.jobs import State
from queues.manifests import allowlist
from queues.models import Snapshot


def snapshot_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Turns the `pk` of a URL into a ready snapshot. Until there is one, the page shows the import instead."""

    @wraps(view)
    def page(request: HttpRequest, pk: int, **parameters: Any) -> HttpResponse:
        snapshot = get_object_or_404(Snapshot, pk=pk)
        keep_current(snapshot)
        if snapshot.state != State.READY:
            return render(request, "snapshots/importing.html", {"snapshot": snapshot})
        return view(request, snapshot, **parameters)

    return page


class DetailsForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Snapshot
        fields = ["name", *STATED_FIELDS]
        labels = {"taken_at": "When it was taken (UTC)", "kueue_version": "Kueue version"}
        widgets = {"taken_at": forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S")}


@require_safe
def snapshot_list(request: HttpRequest) -> HttpResponse:
    snapshots = Snapshot.objects.annotate(comparison_count=Count("comparisons")).order_by("-id")
    if query := request.GET.get("q", "").replace("\0", "").strip():
        snapshots = snapshots.filter(name__icontains=query)
    page = Paginator(snapshots, 50).get_page(request.GET.get("page"))
    return render(request, "snapshots/list.html", {"page": page, "query": query})


@require_safe
def kept(request: HttpRequest, pk: int) -> HttpResponse:
    snapshot = get_object_or_404(Snapshot, pk=pk)
    if not snapshot.digest:
        return redirect(snapshot)
    return render_kept(request, snapshot, DetailsForm(instance=snapshot))


def render_kept(request: HttpRequest, snapshot: Snapshot, form: DetailsForm) -> HttpResponse:
    counts = [Counter(snapshot.kept[cluster]) for cluster in snapshot.clusters]
    totals = sum(counts, Counter[str]())
    context = {
        "snapshot": snapshot,
        "form": form,
        "kinds": [(kind, [each[kind] for each in counts]) for kind, _ in totals.most_common()],
        "clusters": snapshot.clusters,
        "skipped": Counter(snapshot.skipped).most_common(),
        "skipped_count": sum(snapshot.skipped.values()),
        "allow_list": allowlist.describe(),
    }
    return render(request, "snapshots/kept.html", context)


@require_POST
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    """Changes only the fields that are posted, so any page can ask for just one, such as `typical_runtime`."""
    snapshot = get_object_or_404(Snapshot, pk=pk)
    draft = Snapshot.objects.get(pk=pk)  # validation writes to its instance
    form = DetailsForm({**DetailsForm(instance=draft).initial, **request.POST.dict()}, instance=draft)
    if not form.is_valid():
        return render_kept(request, snapshot, form)
    amend(snapshot, **{name: value for name, value in form.cleaned_data.items() if name in request.POST})
    audit.record(request, "edit", snapshot)
    return redirect(snapshot)


@require_POST
def cancel_import(request: HttpRequest, pk: int) -> HttpResponse:
    snapshot = get_object_or_404(Snapshot, pk=pk)
    cancel(snapshot)
    return redirect(snapshot)


@require_POST
def try_again(request: HttpRequest, pk: int) -> HttpResponse:
    snapshot = get_object_or_404(Snapshot.objects.exclude(digest=""), pk=pk)
    analyse_again(snapshot)
    return redirect(snapshot)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    snapshot = get_object_or_404(Snapshot, pk=pk)
    with audit.deleting(request, snapshot):
        delete_snapshot(snapshot)
    messages.success(request, f"Deleted “{snapshot.name}” and everything that came from it.")
    return redirect("snapshots")


urlpatterns = [
    path("snapshots/", snapshot_list, name="snapshots"),
    path("snapshots/<int:pk>/kept/", kept, name="snapshot-kept"),
    path("snapshots/<int:pk>/edit/", edit, name="snapshot-edit"),
    path("snapshots/<int:pk>/cancel/", cancel_import, name="snapshot-cancel"),
    path("snapshots/<int:pk>/again/", try_again, name="snapshot-again"),
    path("snapshots/<int:pk>/delete/", delete, name="snapshot-delete"),
]
