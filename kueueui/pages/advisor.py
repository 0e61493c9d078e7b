"""Asking the advisor, and its answers."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dispatch.advice import advice_in, ask_advisor, suggested_by, try_out
from dispatch.analysis.advisor.moves import LEVERS, USUAL_LEVERS
from dispatch.analysis.metrics.conditions import MAX_LENGTH, parse_condition
from dispatch.analysis.metrics.measures import MEASURES
from dispatch.inquiries import cancel_inquiry, delete_inquiry
from dispatch.models import Inquiry, Mode
from kueueui.access import audit
from kueueui.pages.snapshots import snapshot_page
from queues.manifests.errors import InputError
from queues.manifests.writing import to_yaml
from queues.models import Snapshot

_MOST_LISTED = 20


class GoalForm(forms.Form):
    goal = forms.CharField(
        max_length=MAX_LENGTH,
        initial="p95-wait<=30m",
        help_text="For one team, put its namespace first: team-a:p95-wait<=30m. Or relative: mean-wait<=baseline-25%.",
    )
    mode = forms.ChoiceField(
        label="Measured in",
        choices=[("", "What suits the input"), *Mode.choices],
        required=False,
        help_text="A trace is replayed, and a live cluster forecast.",
    )
    levers = forms.MultipleChoiceField(
        choices=list(LEVERS.items()), initial=USUAL_LEVERS, required=False, widget=forms.CheckboxSelectMultiple
    )
    add_quota = forms.BooleanField(required=False)

    def clean_goal(self) -> str:
        try:
            return str(parse_condition(self.cleaned_data["goal"]))
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


def _page(request: HttpRequest, snapshot: Snapshot, form: GoalForm, **more: Any) -> HttpResponse:
    earlier = snapshot.inquiries.filter(kind="advice")[:_MOST_LISTED]
    context = {"snapshot": snapshot, "form": form, "earlier": earlier, "measures": ", ".join(MEASURES), **more}
    return render(request, "advice/advisor.html", context, status=400 if form.errors else 200)


@require_http_methods(["GET", "HEAD", "POST"])
@snapshot_page
def advisor(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    form = GoalForm(request.POST or None)
    if not form.is_valid():
        return _page(request, snapshot, form)
    inquiry = ask_advisor(snapshot, **form.cleaned_data, created_by=request.user.get_username())
    return redirect("advice", inquiry.pk)


@require_safe
def show_advice(request: HttpRequest, pk: int) -> HttpResponse:
    inquiry = get_object_or_404(Inquiry, pk=pk, kind="advice")
    asked = inquiry.question
    form = GoalForm(initial=asked | {"mode": "" if asked["any_mode"] else asked["options"].get("mode", Mode.NOW)})
    advice = advice_in(inquiry)
    notes = [each.message for each in advice.caveats] if advice else []
    return _page(request, inquiry.snapshot, form, inquiry=inquiry, advice=advice, notes=notes)


@require_safe
def download_option(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    options, _ = suggested_by(get_object_or_404(Inquiry, pk=pk, kind="advice"))
    if not 1 <= number <= len(options):
        raise Http404
    disposition = content_disposition_header(as_attachment=True, filename=f"advice-{pk}-option-{number}.yaml")
    headers = {"Content-Disposition": disposition}
    return HttpResponse(to_yaml(options[number - 1].manifests), "application/yaml", headers=headers)


@require_POST
def try_suggestions(request: HttpRequest, pk: int) -> HttpResponse:
    """One fix or option by its number, or without one, all of them side by side."""
    inquiry = get_object_or_404(Inquiry, pk=pk, kind__in=["advice", "fixes"])
    suggestions, mode = suggested_by(inquiry)
    chosen = [each for number, each in enumerate(suggestions, 1) if request.POST.get("number") in (None, str(number))]
    if not chosen:
        raise Http404
    return redirect(try_out(inquiry.snapshot, chosen, mode, created_by=request.user.get_username()))


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    cancel_inquiry(get_object_or_404(Inquiry, pk=pk, kind="advice"))
    return redirect("advice", pk)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    inquiry = get_object_or_404(Inquiry, pk=pk, kind="advice")
    with audit.deleting(request, inquiry):
        delete_inquiry(inquiry)
    return redirect("advisor", inquiry.snapshot_id)


urlpatterns = [
    path("snapshots/<int:pk>/advisor/", advisor, name="advisor"),
    path("advice/<int:pk>/", show_advice, name="advice"),
    path("advice/<int:pk>/options/<int:number>/", download_option, name="advice-option"),
    path("advice/<int:pk>/try/", try_suggestions, name="advice-try"),
    path("advice/<int:pk>/cancel/", cancel, name="advice-cancel"),
    path("advice/<int:pk>/delete/", delete, name="advice-delete"),
]
