"""The scenario editor. Its text is the scenario; the forms only rewrite that text."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from dispatch import what_if
from dispatch.comparisons import Draft, read_draft, start_comparison
from dispatch.scenarios.drafting import DRAFTED, Drafting
from dispatch.scenarios.text import line_of, with_comments
from kueueui.access.gate import open_to_viewers
from kueueui.pages.snapshots import snapshot_page
from kueueui.pages.what_if import event_forms, object_forms, policy_forms
from kueueui.pages.what_if.common import RunForm, named_draft, run_options, saved_scenario
from kueueui.pages.what_if.start import back_on_error
from queues.manifests.errors import InputError
from queues.manifests.writing import to_yaml
from queues.models import Snapshot

UNNAMED = "My scenario"
MOST_CHANGES_SHOWN = 30
_FORMS = {
    "Configuration": [*object_forms.FORMS, *policy_forms.FORMS],
    "Work": event_forms.WORK,
    "Capacity": event_forms.CAPACITY,
}


class ScenarioForm(forms.Form):
    name = forms.CharField(max_length=100)


def _read(text: str, name: str = UNNAMED) -> Draft:
    manifests = read_draft(name, text).manifests if text.strip() else []
    stated = (each.name[:100] for each in manifests if each.kind == "Scenario" and each.name != DRAFTED)
    return Draft(next(stated, name) if name == UNNAMED else name, manifests)


@require_http_methods(["GET", "HEAD", "POST"])
@snapshot_page
@back_on_error
def edit(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    problem, form = "", ScenarioForm(request.POST)
    if request.method == "POST":
        text = request.POST.get("manifests", "")
        try:
            if form.is_valid():
                return _act(request, snapshot, _read(text, form.cleaned_data["name"]))
        except InputError as error:
            problem = str(error)
    elif "saved" in request.GET and "nearest" not in request.GET:
        # Not read first: one that no longer passes must still open, to be mended.
        saved = saved_scenario(request.GET["saved"])
        text, form = saved.yaml(), ScenarioForm(initial={"name": saved.name})
    else:
        draft = named_draft(snapshot, request.GET) or Draft(UNNAMED, [])
        text, form = to_yaml(each.document() for each in draft.manifests), ScenarioForm(initial={"name": draft.name})
    context = _previewed(snapshot, text) | _built(
        snapshot, text, {key: request.GET.get(key, "") for key in ("form", "target")}
    )
    context |= {"form": form, "text": text, "run_form": RunForm(request.POST or None)}
    context |= {
        "problem": context.get("problem") or problem,
        "mode": request.POST.get("mode") or what_if.usual_mode(snapshot),
    }
    return render(request, "what_if/editor.html", context, status=400 if request.method == "POST" else 200)


def _act(request: HttpRequest, snapshot: Snapshot, draft: Draft) -> HttpResponse:
    if not draft.manifests:
        raise InputError("The scenario is empty: add a change, or paste manifests.")
    action, user = request.POST.get("action"), request.user.get_username()
    what_if.preview(snapshot, draft.manifests)
    if action not in ("save", "export"):
        return redirect(start_comparison(snapshot, drafts=[draft], created_by=user, **run_options(request.POST)))
    opened = None if "nearest" in request.GET else request.GET.get("saved")
    saved = what_if.save(draft, over=saved_scenario(opened) if opened else None, created_by=user)
    messages.success(request, f"Saved “{saved.name}”.")
    page = "scenario-edit" if action == "save" else "scenario-export"
    return redirect(reverse(page, args=[snapshot.pk], query={"saved": saved.pk}))


@open_to_viewers
@require_POST
@snapshot_page
def preview(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    return render(request, "what_if/preview.html", _previewed(snapshot, request.POST.get("manifests", "")))


def _previewed(snapshot: Snapshot, text: str) -> dict[str, Any]:
    try:
        found = what_if.preview(snapshot, _read(text).manifests)
    except InputError as error:
        return {"problem": str(error).removeprefix(f"{UNNAMED}: "), "line": line_of(error, text)}
    shown = found.changes[:MOST_CHANGES_SHOWN]
    return {"preview": found, "changes": shown, "more": len(found.changes) - len(shown)}


@open_to_viewers
@require_POST
@snapshot_page
def builder(request: HttpRequest, snapshot: Snapshot) -> HttpResponse:
    return render(request, "what_if/builder.html", _built(snapshot, request.POST.get("manifests", ""), request.POST))


def _built(snapshot: Snapshot, text: str, data: Any) -> dict[str, Any]:
    """The chosen form; where it was submitted and is sound, the scenario's new text too."""
    dump, problem = what_if.configuration(snapshot), ""
    try:
        drafting = Drafting(dump, _read(text).manifests, what_if.absent_queues(snapshot))
    except InputError:
        drafting, problem = Drafting(dump, []), "Mend the scenario's text first."
    groups = {
        title: {each.__name__: each for each in listed if each.suits(drafting)} for title, listed in _FORMS.items()
    }
    offered = {name: each for group in groups.values() for name, each in group.items()}
    context: dict[str, Any] = {
        "snapshot": snapshot,
        "groups": [
            (title, [(name, each.title) for name, each in group.items()]) for title, group in groups.items() if group
        ],
    }
    if not offered:
        return context
    chosen = data.get("form") if data.get("form") in offered else next(iter(offered))
    submitted = "add" in data
    form = offered[chosen](drafting, data.get("target", ""), data if submitted else None)
    if submitted and problem:
        form.add_error(None, problem)
    elif submitted and form.is_valid():
        try:
            form.save()
            what_if.preview(snapshot, drafting.manifests())
            context["new_text"] = with_comments(to_yaml(drafting.documents), text)
        except InputError as error:
            form.add_error(None, error.problem if not error.field else f"{error.field}: {error.problem}")
    return context | {"chosen": chosen, "builder": form}
