"""The small parts of a comparison's page: `{% load comparing %}`."""

import re
from typing import Any

from django import template
from django.utils.html import format_html

from dispatch.analysis.comparing import telling
from dispatch.analysis.comparing.figures import Cell
from dispatch.analysis.comparing.phase import Phase
from kueueui.charts.theme import NEUTRAL, scenario_color
from kueueui.links import Links
from kueueui.templatetags.links import anchor

register = template.Library()
_DURATION = re.compile(r"\d+ (d|h|min|s)\b( \d+ (h|min|s)\b)?")
_MARKS = {"better": "better: ", "worse": "worse: "}


@register.simple_tag
def swatch(position: int) -> str:
    return format_html('<span class="swatch" style="background: {}"></span>', scenario_color(position))


@register.simple_tag(takes_context=True)
def flavor_color(context: template.Context, flavor: str) -> str:
    return str(context["flavor_colors"].get(flavor, NEUTRAL))


@register.simple_tag
def compared(cell: Cell) -> str:
    """A figure and its difference. Colour is never the only sign of better or worse."""
    markup = (
        '<span class="value">{}</span> <span class="difference {}"><span class="visually-hidden">{}</span>{}</span>'
    )
    return format_html(markup, cell.text, cell.judgement, _MARKS.get(cell.judgement, ""), telling.remark(cell))


@register.simple_tag(takes_context=True)
def compared_workload(context: template.Context, row: dict[str, Any]) -> str:
    """A link, unless this is a report or the snapshot lacks the workload."""
    is_new = "added" in row["change"]
    url = Links(context["snapshot"]).workload(row["cluster"], row["namespace"], row["name"])
    return anchor("" if is_new or context.get("report") else url, row["name"])


@register.filter
def unbroken(sentence: str) -> str:
    """Keeps a duration such as `2 h 9 min` on one line."""
    return _DURATION.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), sentence)


@register.inclusion_tag("fragments/caveats.html")
def phase_caveats(phase: Phase, *affects: str) -> dict[str, Any]:
    return {"messages": telling.caveats_of(phase, affects, leave_out="ProposedStrategy")}
