"""The shared parts of pages: `{% load ui %}`."""

from datetime import datetime
from typing import Any

from django import template
from django.forms import BoundField, CheckboxInput, Select
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, json_script
from django.utils.timesince import timesince

from dispatch.models import Comparison, Inquiry
from kueueui.charts.theme import Figure
from queues.jobs import Job

register = template.Library()

WORRYING_WAIT_SECONDS = 20


@register.inclusion_tag("fragments/progress.html")
def progress(job: Job | Comparison | Inquiry) -> dict[str, Any]:
    """A live bar that reloads the page when the work ends."""
    age = (timezone.now() - (job.created_at if isinstance(job, Comparison) else job.queued_at)).total_seconds()
    return {
        "job": job,
        "url": reverse("progress", args=[job._meta.model_name, job.pk]),
        "percent": round(job.progress * 100),
        # Most work ends within a second or two; after that, nobody counts milliseconds.
        "delay": 80 if age < 3 else 500,
        "waited_long": age > WORRYING_WAIT_SECONDS,
    }


@register.simple_tag
def chart(figure: Figure, label: str) -> str:
    """A Plotly figure. `label` says what it shows, for screen readers. Plotly loads with a page's first chart."""
    height = figure.get("layout", {}).get("height", 300)
    markup = '<div class="chart" role="figure" aria-label="{}" style="height: {}px" data-chart>{}</div>'
    return format_html(markup, label, height, json_script(figure))


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, title: str, name: str, *args: object, also: str = "") -> str:
    """A link that is marked current on the page of that URL name, and on those named in `also`."""
    match = context["request"].resolver_match
    current = match is not None and match.url_name in (name, *also.split())
    markup = '<a href="{}" aria-current="page">{}</a>' if current else '<a href="{}">{}</a>'
    return format_html(markup, reverse(name, args=args), title)


@register.inclusion_tag("fragments/field.html")
def field(bound: BoundField) -> dict[str, Any]:
    widget = bound.field.widget
    style = "form-check-input" if isinstance(widget, CheckboxInput) else "form-control"
    style = "form-select" if isinstance(widget, Select) else style
    return {"field": bound, "widget": bound.as_widget(attrs={"class": style + (" is-invalid" if bound.errors else "")})}


@register.filter
def ago(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    recent = (timezone.now() - moment).total_seconds() < 60
    words = "just now" if recent else f"{timesince(moment, depth=1)} ago"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), f"{moment:%F %T} UTC", words)


@register.filter
def thousands(number: int) -> str:
    return f"{number:,}"
