"""The advisor's answer, and its wording."""

from msgspec import Struct

from dispatch.analysis.advisor.trials import Result
from dispatch.analysis.caveats import Caveat
from dispatch.analysis.conditions import Condition
from dispatch.analysis.drafts import Suggestion
from dispatch.analysis.measures import MEASURES
from dispatch.analysis.metrics import Summary
from dispatch.analysis.units import amounts, duration
from dispatch.core.clock import Mode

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
    return "a preemption loop" if figures.livelock else goal.measure.text(goal.value(figures))


def trade_offs(goal: Condition, before: Result, after: Result, extra: dict[str, dict[str, int]]) -> list[str]:
    """The quota that it takes, the figures that get noticeably worse, and who is hit hardest."""
    lines = [f"Extra quota of {flavor}: {amounts(by_resource)}" for flavor, by_resource in sorted(extra.items())]
    if before.overall.livelock:
        return lines
    for name in dict.fromkeys([*[goal.measure.name] * bool(goal.team), *_WATCHED]):
        measure = MEASURES[name]
        old, new = measure.of(before.overall), measure.of(after.overall)
        if old is not None and new is not None and (old - new) * measure.better > _NOTICEABLE * abs(old):
            lines.append(f"{measure.title}{' overall' * bool(goal.team)}: {measure.text(old)} → {measure.text(new)}")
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


def verdict(goal: Condition, baseline: Summary, options: list[Option], *, may_add: bool, unchanged_meets: bool) -> str:
    title = goal.measure.title
    subject = (f"The {goal.measure.name} count" if goal.measure.unit == "count" else title) + f" in {goal.team}" * bool(
        goal.team
    )
    now = "The run ends in a preemption loop" if baseline.livelock else f"{subject} is {figure_text(goal, baseline)}"
    within = next((each for each in options if each.manifests and not each.extra_quota), None)
    extra = next((each for each in options if each.extra_quota), None)
    if unchanged_meets:
        return f"{now}, which meets the goal already." + (f" It could be {within.figure}." if within else "")
    if within and within.meets_goal:
        return f"{now}. With the quota there is, it can be {within.figure}, which meets the goal."
    best = f"Without more quota, the best found is {within.figure}" if within else "No change that was tried betters it"
    if extra:
        return f"{now}. {best}; the goal takes extra quota."
    return f"{now}. {best}, " + (
        "and no amount of extra quota that was tried meets the goal."
        if may_add
        else "so the goal may take extra quota."
    )


def checks(option: Option) -> list[str]:
    lines = []
    if unseen := option.unseen:
        lines.append(f"On unseen history: {unseen.before} → {unseen.after}{', no better' * (not unseen.better)}.")
    if option.seeds:
        lines.append(f"On other seeds: {'; '.join(f'{each.before} → {each.after}' for each in option.seeds)}.")
    return lines
