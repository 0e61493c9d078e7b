"""Small wordings for the pages of workloads and queues: `{% load objects %}`."""

from typing import Any

from django import template

from dispatch.analysis.explaining.holders import share_text
from dispatch.analysis.reasons import FlavorReason
from dispatch.core.admission.evidence import FlavorVerdict, Shortfall
from dispatch.words import units
from kueueui.charts.positions import WHY_COLORS
from kueueui.links import Links
from kueueui.templatetags.links import linked, object_link

register = template.Library()
register.filter("share", share_text)

_VERDICTS = {
    "Fits": "Fits",
    "Preempts": "Needs preemption",
    "NoRoomOnNodes": "No room on Nodes",
    "Short": "Short of quota",
    "TooLargeForNodes": "Too large for Nodes",
    "TooLarge": "Too large",
    "Ineligible": "Cannot use it",
    "NotCovered": "Not covered",
}


@register.filter
def verdict_title(verdict: str) -> str:
    return _VERDICTS[verdict]


@register.filter
def verdict_note(row: FlavorReason) -> str:
    """What its message says beyond the shortfalls, which have columns of their own."""
    is_short = row.evidence.verdict in ("Short", "Preempts")
    why = row.message.rpartition("; ")[2].removeprefix("preemption ").removeprefix("it may not preempt: ")
    return f"Preemption: {why}" if is_short else row.message


@register.filter
def counts_earlier_pod_sets(short: Shortfall, verdict: FlavorVerdict) -> bool:
    return short.requested > verdict.requests.get(short.resource, short.requested)


@register.filter
def any_short(rows: list[FlavorReason]) -> bool:
    return any(row.evidence.shortfalls for row in rows)


@register.filter
def scarcest_first(shortfalls: list[Shortfall]) -> list[Shortfall]:
    return sorted(shortfalls, key=lambda each: units.resource_order(each.resource))


@register.filter
def why_color(why: str) -> str:
    return WHY_COLORS[why][0]


@register.filter
def some(value: float, resource: str) -> str:
    """A figure, or a dash for none, so that the eye finds the others."""
    text = units.figure(resource, value)
    return "–" if text in ("0", "0 B") else text


@register.filter
def level_name(label: str) -> str:
    return label.rpartition("/")[2]


@register.filter
def other_amounts(size: str) -> str:
    return size.partition(", ")[2].removesuffix(" memory")


@register.filter
def before_snapshot(seconds: int | None) -> str:
    if seconds is None:
        return ""
    return f"{units.duration(seconds)} {'before' if seconds < 0 else 'after'} the snapshot" if seconds else "now"


@register.filter
def since_start(seconds: int | None) -> str:
    return "–" if seconds is None else ("−" if seconds < 0 else "") + units.duration(seconds)


@register.simple_tag(takes_context=True)
def reason_text(context: template.Context, row: dict[str, Any]) -> str:
    """A workload's reason, with its blocker as a link."""
    blocker = row["blocked_by"]
    return linked(
        row["message"], {blocker: Links(context["snapshot"]).workload(row["cluster"], blocker)} if blocker else {}
    )


@register.simple_tag(takes_context=True)
def owner_link(context: template.Context, cluster: str, name: str) -> str:
    """To the ClusterQueue of this name, or else the cohort."""
    is_queue = context["catalog"].table("queues").filter(cluster=cluster, name=name).height
    return object_link(context, "ClusterQueue" if is_queue else "Cohort", cluster, name)
