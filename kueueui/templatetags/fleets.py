"""The parts of the fleet, shares and Karmada pages: `{% load fleets %}`."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from dispatch.analysis.comparing.review import Review
from dispatch.analysis.fleets.division import unsplit
from dispatch.models import Comparison, Run
from dispatch.scenarios.releases import PROPOSED
from kueueui.queries.fleets import comparison_sections

register = template.Library()

MOST_CLUSTERS = 6


@register.inclusion_tag("fleets/comparison.html", takes_context=True)
def fleet_sections(
    context: template.Context, comparison: Comparison, review: Review, *, leading: bool = False
) -> dict[str, Any]:
    return comparison_sections(comparison, review, leading=leading) | {"report": context.get("report")}


@register.inclusion_tag("fleets/split.html")
def split(replicas: str, before: str | None = None) -> dict[str, Any]:
    """Replicas by cluster, with the change from `before`. Where there are many, those that change most."""
    now, earlier = unsplit(replicas), unsplit(before or replicas)
    names = sorted(now | earlier, key=lambda name: (-abs(now.get(name, 0) - earlier.get(name, 0)), -now.get(name, 0)))
    parts = [
        (name, now.get(name, 0), change(now.get(name, 0), earlier.get(name, 0)))
        for name in sorted(names[:MOST_CLUSTERS])
    ]
    return {"same": replicas == before and replicas, "parts": parts, "more": len(names[MOST_CLUSTERS:])}


@register.filter
def change(now: int, before: int) -> str:
    return f"{now - before:+,}".replace("-", "−") if now != before else ""


@register.filter
def marked(strategy: str) -> str:
    """A queueing strategy or admission mode, tagged if Kueue does not have it."""
    return format_html('{} <span class="tag proposed">proposed</span>', strategy) if strategy in PROPOSED else strategy


@register.filter
def negated(number: int) -> int:
    return -number


@register.simple_tag
def binding_url(binding: str, run: Run) -> str:
    return reverse("binding", args=[run.snapshot_id, binding], query=None if run.baseline else {"run": run.pk})
