"""`{% load what_if %}`."""

from typing import Any

from django import template
from django.utils.html import format_html, format_html_join

from dispatch.what_if import is_trace, offers, usual_mode
from queues.models import Snapshot

register = template.Library()
register.filter(is_trace)
register.filter(usual_mode)


@register.inclusion_tag("what_if/studies.html", takes_context=True)
def what_if_studies(context: template.Context, snapshot: Snapshot) -> dict[str, Any]:
    """A panel that starts, in one click, each comparison that applies to the snapshot."""
    studies = list(offers(snapshot))
    return {"snapshot": snapshot, "studies": studies, "may_start": context["user"].is_operator}


@register.filter
def with_code(text: str) -> str:
    """What stands between backticks is shown as code."""
    parts = (format_html("<code>{}</code>", part) if index % 2 else part for index, part in enumerate(text.split("`")))
    return format_html_join("", "{}", ((part,) for part in parts))
