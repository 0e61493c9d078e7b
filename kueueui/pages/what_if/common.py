"""What the what-if pages share: how a comparison is to be run, and which scenario a URL means."""

from typing import Any

from django import forms
from django.http import Http404, QueryDict
from django.shortcuts import get_object_or_404

from dispatch import what_if
from dispatch.comparisons import Draft
from dispatch.models import Mode, SavedScenario
from dispatch.scenarios.presets import KEEP_ARRIVING, PRESETS
from dispatch.scenarios.proposals import nearest_deployable
from queues.manifests.errors import InputError
from queues.models import Snapshot

HOUR = 3600


class RunForm(forms.Form):
    mode = forms.ChoiceField(choices=Mode.choices, required=False)
    keep_arriving = forms.TypedChoiceField(
        coerce=int,
        required=False,
        choices=[
            (0, "No new work arrives"),
            *(
                (hours * HOUR, f"Work keeps arriving for {words}")
                for hours, words in ((1, "1 h"), (8, "8 h"), (24, "1 d"), (168, "7 d"))
            ),
        ],
        initial=KEEP_ARRIVING,
    )


def run_options(data: QueryDict, mode: str = Mode.FORECAST) -> dict[str, Any]:
    form = RunForm(data)
    if not form.is_valid():
        raise InputError("Choose a mode and a time for which work keeps arriving from those offered.")
    mode, seconds = form.cleaned_data["mode"] or mode, form.cleaned_data["keep_arriving"]
    # The choice of arrivals is sent even while another mode hides it.
    arrives = seconds != "" and mode in ("", Mode.FORECAST)
    return {"mode": mode} | ({"keep_arriving": seconds or None} if arrives else {})


def _id(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 18):
        raise Http404
    return int(text)


def saved_scenario(text: str) -> SavedScenario:
    return get_object_or_404(SavedScenario, pk=_id(text))


def named_draft(snapshot: Snapshot, query: QueryDict) -> Draft | None:
    """`saved`, `preset`, or `scenario` for a comparison's column; with `nearest`, the nearest deployable to it."""
    if saved := query.get("saved"):
        draft = what_if.saved_draft(saved_scenario(saved))
    elif column := query.get("scenario"):
        scenario = get_object_or_404(snapshot.scenarios, pk=_id(column))
        draft = Draft(scenario.name, scenario.manifests())
    elif preset := query.get("preset"):
        if preset not in PRESETS:
            raise Http404
        (draft,) = what_if.preset_drafts(snapshot, preset)
    else:
        return None
    if "nearest" not in query:
        return draft
    nearest = nearest_deployable(what_if.configuration(snapshot), draft.manifests, snapshot.kueue_version)
    return Draft(f"Nearest to {draft.name}"[:100], nearest.manifests)
