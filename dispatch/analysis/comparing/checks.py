"""Holding each scenario of a comparison against conditions that must not be met."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from msgspec import Struct

from dispatch.analysis.comparing.sides import Side
from dispatch.analysis.findings.finding import Finding
from dispatch.analysis.metrics.conditions import Condition
from dispatch.analysis.metrics.summary import Summary
from queues.manifests.errors import InputError


class Check(Struct):
    run: str
    condition: str
    failed: bool
    found: str


def checks(
    sides: Sequence[Side], conditions: Sequence[Condition], of_teams: Mapping[tuple[int, str], Summary]
) -> Iterator[Check]:
    """`of_teams` has each team's figures, by position and team. A broken run fails every check."""

    def seeds(side: Side, condition: Condition) -> list[Summary]:
        return [of_teams[side.position, condition.team]] if condition.team else side.seeds

    for side, condition in product(sides[1:], conditions):
        own, baseline, measure = seeds(side, condition), seeds(sides[0], condition), condition.measure
        # As in the table, the median seed stands for a run.
        own, baseline = (sorted(each, key=lambda figures: measure.of(figures) or 0) for each in (own, baseline))
        usual, usual_before = own[(len(own) - 1) // 2], baseline[(len(baseline) - 1) // 2]
        if side.broken:
            yield Check(side.label, condition.text, True, "a preemption loop")
        elif condition.value(usual) is None or condition.limit(usual_before) is None:
            raise InputError(f"{condition}: these runs have no {measure.name}, so the check could never fail")
        elif measure.name == "never-started" and usual.mode == "now":
            raise InputError(f"{condition}: with the clock held this is always 0; use --mode forecast")
        elif condition.of_baseline is None:
            yield Check(side.label, condition.text, condition.holds(usual), measure.text(measure.of(usual)))
        else:
            # A difference that chance could explain fails nothing.
            failed = all(condition.holds(*pair) for pair in product(own, baseline))
            ours, theirs = condition.comparable(usual, usual_before)
            before = "a preemption loop" if theirs.livelock else measure.text(measure.of(theirs))
            found = f"{measure.text(measure.of(ours))}, against {before}"
            found += "" if theirs is usual_before else " of those that start"
            by_chance = not failed and condition.holds(usual, usual_before)
            yield Check(side.label, condition.text, failed, found + ("; no clear difference" if by_chance else ""))


def new_findings(run: str, before: Sequence[Finding], after: Sequence[Finding], severity: str) -> list[Check]:
    """A failed check for each finding this bad, or worse, that only `after` has; or else one that passed."""
    before, after = ([each for each in found if each.severity in ("error", severity)] for found in (before, after))
    known = {(each.code, each.cluster, name) for each in before for name in each.objects or [""]}
    # One that stands for many cases does not name them all, so it is new if there are more of them.
    grown = _cases(after) - _cases(before)
    new = [
        each
        for each in after
        if (each.code in grown if each.cases > 1 else (each.code, each.cluster, [*each.objects, ""][0]) not in known)
    ]
    condition = f"a new {severity}"
    return [Check(run, condition, True, each.message) for each in new] or [Check(run, condition, False, "none")]


def _cases(found: Sequence[Finding]) -> Counter[str]:
    return Counter(each.code for each in found for _ in range(each.cases))
