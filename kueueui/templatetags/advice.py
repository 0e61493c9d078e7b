"""Findings and suggestions in pages: `{% load advice %}`."""

from typing import Any

from django import template

from dispatch.advice import findings_of
from dispatch.analysis.findings import headline
from dispatch.analysis.findings.finding import Finding
from dispatch.analysis.fixes.drafts import Suggestion
from dispatch.models import Mode
from dispatch.snapshots import baseline
from kueueui.links import Links
from queues.manifests.writing import to_yaml
from queues.models import Snapshot

register = template.Library()

_ON_THE_OVERVIEW = 3


@register.inclusion_tag("advice/top_findings.html", takes_context=True)
def top_findings(context: template.Context, snapshot: Snapshot) -> dict[str, Any]:
    forecast = baseline(snapshot, Mode.FORECAST)
    found = findings_of(snapshot, with_forecast=forecast.finished)
    shown = {"findings": found[:_ON_THE_OVERVIEW], "headline": headline(found).rstrip(".")}
    return shown | {"snapshot": snapshot, "forecast": forecast, "user": context["user"]}


@register.simple_tag
def mentions_of(finding: Finding, snapshot: Snapshot) -> dict[str, str]:
    """For the filter `linked`. Where a flavor and a queue share a name, the first listed is meant."""
    links, named = Links(snapshot), [each.split(" ", 1) for each in reversed(finding.objects)]
    absent = finding.objects[0].split(" ", 1) if finding.code == "FlavorMissing" else None
    return {
        name: url for kind, name in named if [kind, name] != absent and (url := links.to(kind, finding.cluster, name))
    }


@register.filter
def as_manifests(suggestion: Suggestion) -> str:
    return to_yaml(suggestion.manifests)
