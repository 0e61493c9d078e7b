"""Amounts and durations as people write them, and the caveats that go beside them: `{% load units %}`."""

from typing import Any

from django import template

from dispatch.models import Run
from dispatch.words import units

register = template.Library()
register.filter(units.counted)
register.filter(units.first_amount)
register.filter(units.noun)


@register.filter
def duration(seconds: float | None) -> str:
    return "" if seconds is None else units.duration(seconds)


@register.filter
def figure(value: float | None, resource: str) -> str:
    """`{{ row.used|figure:resource }}`: `1.5 TiB`, `8`."""
    return "" if value is None else units.figure(resource, value)


@register.filter
def amount(value: float | None, resource: str) -> str:
    """`8 GPUs`."""
    return "" if value is None else units.amount(resource, value)


@register.filter
def percent(fraction: float | None) -> str:
    return "" if fraction is None else f"{fraction:.0%}"


@register.inclusion_tag("fragments/caveats.html")
def caveats(runs: Run | list[Run], *affects: str) -> dict[str, Any]:
    """`{% caveats run "times" %}`, beside the numbers affected: `admission`, `times` or `placement`; by default all."""
    ready = [run for run in ([runs] if isinstance(runs, Run) else runs) if run.summary]
    found = (each for run in ready for each in run.document("about")["caveats"])
    return {
        "messages": list(dict.fromkeys(each["message"] for each in found if each["affects"] in affects or not affects))
    }
