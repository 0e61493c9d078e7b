"""The advisor's answer, and its wording."""

from math import inf

from msgspec import Struct

from dispatch.analysis.advisor.trials import Result
from dispatch.analysis.fidelity.caveats import Caveat
from dispatch.analysis.fixes.drafts import Suggestion
from dispatch.analysis.metrics.conditions import Condition
from dispatch.analysis.metrics.measures import MEASURES
from dispatch.analysis.metrics.summary import Summary
from dispatch.core.clock import Mode
from dispatch.words.units import amounts, counted, duration, noun

_WATCHED = ("mean-wait", "max-wait", "preemptions", "work-lost", "goodput", "fairness", "overflow", "cost")
_NOTICEABLE = 0.1


class Figure(Struct, rename="camel"):
    """The goal's figure in one run, with and without the option."""

    before: str
    after: str
    meets_goal: bool
    better: bool


class Option(Suggestion):
    label: str
    meets_goal: bool
    summary: Summary
    team_summary: Summary | None
    figure: str
    # On the latest part of the history, which the search did not see.
    unseen: Figure | None
    # On other seeds, where Kueue had ties or races to decide.
    seeds: list[Figure]
    trade_offs: list[str]
    extra_quota: dict[str, dict[str, int]]  # by flavor and resource, in Kueue's units
    needs_hardware: bool = False
    # What gets better, where the goal's own figure does not.
    gain: str = ""
    # What each queue that gets extra quota then has in all.
    totals: list[str] = []
    # Where `unseen` is for another quota: the one that the earlier part of the history called for.
    unseen_with: str = ""


class Advice(Struct, rename="camel"):
    goal: str
    measure: str
    mode: Mode
    verdict: str
    baseline: Summary
    baseline_figure: str
    options: list[Option]
    runs: int
    method: list[str]
    caveats: list[Caveat]


def figure_text(goal: Condition, figures: Summary) -> str:
    if figures.livelock:
        return "a preemption loop"
    judged, _ = goal.comparable(figures, figures)
    return goal.measure.text(goal.value(judged)) + ("" if judged is figures else " for those that start")


def gain(goal: Condition, before: Summary, after: Summary) -> str:
    """The figure by which the search told the two apart, if it was not the goal's."""
    if figure_text(goal, before) != figure_text(goal, after):
        return ""
    for name in ("never-started", "waiting"):
        measure = MEASURES[name]
        if (old := measure.of(before) or 0) > (new := measure.of(after) or 0):
            return f"{measure.title}: {measure.text(old)} → {measure.text(new)}"
    was, becomes = (duration(each.wait.mean_started or 0) for each in (before, after))
    return f"Mean wait of those that start: {was} → {becomes}" if was != becomes else ""


def trade_offs(
    goal: Condition, before: Result, after: Result, extra: dict[str, dict[str, int]], hardware: list[str]
) -> list[str]:
    """The quota that it takes, the figures that get noticeably worse, and who is hit hardest."""
    lines = [f"Extra quota of {flavor}: {amounts(by_resource)}" for flavor, by_resource in sorted(extra.items())]
    lines += hardware
    if before.overall.livelock:
        return lines
    for name in dict.fromkeys([goal.measure.name, *_WATCHED] if goal.team else _WATCHED):
        measure = MEASURES[name]
        old, new = measure.of(before.overall), measure.of(after.overall)
        if old is not None and new is not None and (old - new) * measure.better > _NOTICEABLE * abs(old):
            unit = f" {noun(after.overall.resource or '', plural=False)}-hours" if name == "work-lost" else ""
            title = measure.title + (" overall" if goal.team else "")
            lines.append(f"{title}: {measure.text(old)} → {measure.text(new)}{unit}")
    # Means can be compared only where as many started.
    means = [
        (group, was, after.groups[group][1])
        for group, (count, was) in before.groups.items()
        if after.groups.get(group, (0,))[0] == count
    ]
    hit = sorted(
        (each for each in means if each[2] > 1 + (1 + _NOTICEABLE) * each[1]), key=lambda each: each[1] - each[2]
    )
    for kind in ("namespace", "priority"):
        for group, was, becomes in [each for each in hit if each[0].startswith(kind)][:1]:
            lines.append(f"Mean wait of {group}: {duration(was)} → {duration(becomes)}")
    return lines


def verdict(
    goal: Condition,
    baseline: Summary,
    options: list[Option],
    *,
    may_add: bool,
    may_change: bool,
    unchanged_meets: bool,
    misrouted: int,
) -> str:
    """`misrouted` workloads never get in line for quota, so that nothing which the advisor may change admits them."""
    title = f"The {goal.measure.name} count" if goal.measure.unit == "count" else goal.measure.title
    subject = f"{title} in {goal.team}" if goal.team else title
    now = "The run ends in a preemption loop" if baseline.livelock else f"{subject} is {figure_text(goal, baseline)}"
    if is_endless := not baseline.livelock and goal.value(baseline) == inf:
        stranded = counted(baseline.wait.never_started, "workload never starts", "workloads never start")
        now = f"{subject} has no end, since {stranded}"
    within = next((each for each in options if each.manifests and not each.extra_quota), None)
    extra = next((each for each in options if each.extra_quota), None)
    if unchanged_meets:
        return f"{now}, which meets the goal already." + (f" It could be {within.figure}." if within else "")
    if within and within.meets_goal:
        return f"{now}. With the quota there is, it can be {within.figure}, which meets the goal."
    if extra and extra.meets_goal and not may_change:
        return f"{now}. With the least extra quota found, it is {extra.figure}, which meets the goal."
    best = "No change that was tried betters it"
    if within and within.figure != figure_text(goal, baseline):
        best = f"Without more quota, the best found is {within.figure}"
    if extra:
        return f"{now}. {best}; the goal takes extra quota{' and more Nodes' if extra.needs_hardware else ''}."
    if misrouted and (is_endless or goal.measure.name in ("waiting", "never-started")):
        return f"{now}. {best}. The advisor cannot mend what holds {counted(misrouted, 'workload')}: see the findings."
    return f"{now}. {best}, " + (
        "and no amount of extra quota that was tried meets the goal."
        if may_add
        else "so the goal may take extra quota."
    )


def checks(option: Option) -> list[str]:
    lines = [f"{option.gain}."] if option.gain else []
    if unseen := option.unseen:
        sized = f", {option.unseen_with}" if option.unseen_with else ""
        lines.append(
            f"On unseen history{sized}: {unseen.before} → {unseen.after}{'' if unseen.better else ', no better'}."
        )
    if option.seeds:
        lines.append(f"On other seeds: {'; '.join(f'{each.before} → {each.after}' for each in option.seeds)}.")
    return lines
