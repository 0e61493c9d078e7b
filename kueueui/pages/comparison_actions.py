"""Renaming, running again, cancelling and deleting a comparison."""

from django.contrib import messages
from django.forms import modelform_factory
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_POST

from dispatch.analysis.comparing.knobs import go_duration
from dispatch.comparisons import cancel_comparison, delete_comparison, read_duration, run_again, with_nearest_deployable
from dispatch.models import Column, Comparison, Mode
from dispatch.snapshots import amend
from kueueui.access import audit
from kueueui.pages.refusals import refusal_shown

NameForm = modelform_factory(Comparison, fields=["name"])


@require_POST
def rename(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison, pk=pk)
    form = NameForm(request.POST, instance=comparison)
    if form.is_valid():
        form.save()
    else:
        messages.error(request, "Give the comparison a name of up to 200 characters.")
    return redirect(comparison)


@require_POST
def again(request: HttpRequest, pk: int) -> HttpResponse:
    """In the posted mode. A typical runtime is kept with the snapshot, so that it is asked for only once."""
    comparison = get_object_or_404(Comparison, pk=pk)
    mode, arriving, runtime = (request.POST.get(name, "").strip() for name in ("mode", "keep_arriving", "runtime"))
    with refusal_shown(request):
        options = {"keep_arriving": read_duration(arriving) if arriving else None}
        options |= {"default_runtime": read_duration(runtime)} if runtime else {}
        mode = mode if mode in Mode.values else comparison.mode
        repeated = run_again(comparison, mode, created_by=request.user.get_username(), **options)
        if runtime and not comparison.snapshot.typical_runtime:
            amend(comparison.snapshot, typical_runtime=go_duration(read_duration(runtime)))
            audit.record(request, "edit", comparison.snapshot)
        return redirect(repeated)
    return redirect(comparison)


@require_POST
def add_nearest(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    column = get_object_or_404(Column, comparison=pk, position=position)
    with refusal_shown(request):
        return redirect(with_nearest_deployable(column.comparison, column, created_by=request.user.get_username()))
    return redirect(column.comparison)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison, pk=pk)
    cancel_comparison(comparison)
    return redirect(comparison)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison, pk=pk)
    with audit.deleting(request, comparison):
        delete_comparison(comparison)
    messages.success(request, f"Deleted “{comparison.name}”.")
    return redirect("snapshot-comparisons", comparison.snapshot_id)


urlpatterns = [
    path("comparisons/<int:pk>/again/", again, name="comparison-again"),
    path("comparisons/<int:pk>/nearest/<int:position>/", add_nearest, name="comparison-nearest"),
    path("comparisons/<int:pk>/rename/", rename, name="comparison-rename"),
    path("comparisons/<int:pk>/cancel/", cancel, name="comparison-cancel"),
    path("comparisons/<int:pk>/delete/", delete, name="comparison-delete"),
]
