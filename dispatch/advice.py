"""A stored snapshot's findings, fixes and advice, and the comparisons that try them."""

from collections.abc import Sequence

import msgspec
from django.utils.text import Truncator

from dispatch.analysis.advisor.answer import Advice
from dispatch.analysis.advisor.moves import Lever
from dispatch.analysis.advisor.question import WhatToChange
from dispatch.analysis.findings import worst_first
from dispatch.analysis.findings.finding import Finding
from dispatch.analysis.fixes.drafts import Suggestion
from dispatch.analysis.fixes.question import Fixes, HowToAdmit
from dispatch.analysis.metrics.conditions import parse_condition
from dispatch.comparisons import Draft, start_comparison
from dispatch.inquiries import ask
from dispatch.models import Comparison, Inquiry, Mode
from dispatch.runs import options_for
from queues.jobs import State
from queues.manifests.reading import from_documents
from queues.models import Snapshot


def findings_of(snapshot: Snapshot, *, with_forecast: bool = True) -> list[Finding]:
    ready = snapshot.runs.filter(baseline=True, state=State.READY)
    runs = [*ready.filter(mode=Mode.NOW), *(ready.filter(mode=Mode.FORECAST) if with_forecast else ())]
    return worst_first(*(run.document("findings", list[Finding]) for run in runs))


def how_to_admit(snapshot: Snapshot, workload: str, cluster: str = "") -> HowToAdmit:
    return HowToAdmit(workload=workload, cluster=cluster, options=options_for(snapshot, Mode.NOW))


def ask_advisor(
    snapshot: Snapshot, goal: str, levers: Sequence[Lever], *, add_quota: bool, mode: str = "", created_by: str = ""
) -> Inquiry:
    """Raises InputError for a goal that cannot be read."""
    question = WhatToChange(
        goal=str(parse_condition(goal)),
        levers=tuple(sorted(levers)),
        add_quota=add_quota,
        options=options_for(snapshot, mode or Mode.NOW),
        any_mode=not mode,
    )
    return ask(snapshot, question, created_by=created_by)


def fixes_in(inquiry: Inquiry | None) -> Fixes | None:
    return msgspec.convert(inquiry.answer, Fixes) if inquiry and inquiry.answer else None


def advice_in(inquiry: Inquiry) -> Advice | None:
    return msgspec.convert(inquiry.answer, Advice) if inquiry.answer else None


def suggested_by(inquiry: Inquiry) -> tuple[Sequence[Suggestion], str]:
    """With the mode in which a comparison shows them."""
    if inquiry.kind == WhatToChange.kind:
        advice = advice_in(inquiry)
        return (advice.options, advice.mode) if advice else ([], "")
    fixes = fixes_in(inquiry)
    return fixes.fixes if fixes else [], Mode.FORECAST


def try_out(snapshot: Snapshot, suggestions: Sequence[Suggestion], mode: str, *, created_by: str = "") -> Comparison:
    # A title is an order, which reads badly as the subject of a verdict's sentences.
    titles = [Truncator(each.title).chars(100) for each in suggestions]
    names = [f"{number}. “{title}”" for number, title in enumerate(titles, 1)] if titles[1:] else ["The fix"]
    drafts = [Draft(name, from_documents(each.manifests, name)) for name, each in zip(names, suggestions, strict=True)]
    name = Truncator("; ".join(each.title for each in suggestions)).chars(200)
    return start_comparison(snapshot, mode, drafts, name=name, created_by=created_by)
