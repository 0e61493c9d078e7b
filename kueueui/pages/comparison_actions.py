"""Renaming, cancelling and deleting a comparison."""

from django.contrib import messages
from django.forms import modelform_factory
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_POST

from dispatch.comparisons import cancel_comparison, delete_comparison
from dispatch.models import Comparison
from kueueui.access import audit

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
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison, pk=pk)
    cancel_comparison(comparison)
    return redirect(comparison)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison, pk=pk)
    subject, snapshot = audit.describe(comparison), comparison.snapshot
    delete_comparison(comparison)
    audit.record(request, "delete", subject)
    messages.success(request, f"Deleted “{comparison.name}”.")
    return redirect(snapshot)


urlpatterns = [
    path("comparisons/<int:pk>/rename/", rename, name="comparison-rename"),
    path("comparisons/<int:pk>/cancel/", cancel, name="comparison-cancel"),
    path("comparisons/<int:pk>/delete/", delete, name="comparison-delete"),
]
