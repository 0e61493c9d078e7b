"""The two searches: the best use of the quota that there is, and the least extra quota that meets the goal."""

from collections import Counter
from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from math import ceil, inf
from typing import Any

import msgspec

from dispatch.analysis.advisor.candidates import Holdings, apportion, settings
from dispatch.analysis.advisor.moves import Lever, Move, Plan, Quota, Setting
from dispatch.analysis.advisor.trials import Part, Place, Result, Trial, is_safe, score
from dispatch.analysis.metrics.conditions import Condition
from dispatch.analysis.questions import Round
from dispatch.analysis.run import Outcome

type Steps[T] = Generator[Round, list[Any], T]
Grants = dict[Place, int]

_MOST_MOVES = 5
_RETRIED_SETTINGS = 6
# A smaller gain is not worth a change, and is as likely to be chance.
_WORTHWHILE = 0.02
_GROWTH_ROUNDS = 6


class Searcher:
    def __init__(self, unrun: Outcome, goal: Condition, levers: Collection[Lever], budget: int) -> None:
        """`unrun` gives the configuration, and `budget` about how many runs to make in all."""
        self.unrun, self.goal, self.levers, self.budget = unrun, goal, levers, budget
        self.results: dict[Trial, Result | None] = {}  # None where the API would refuse the plan

    def run(self, stage: str, trials: Iterable[Trial]) -> Steps[None]:
        new = [each for each in dict.fromkeys(trials) if each not in self.results]
        done = len(self.results) + len(new)
        # The budget is a guide, so the last tenth is approached and never reached.
        progress = 0.9 * done / self.budget if done <= self.budget else 1 - 0.1 * self.budget / done
        results = yield Round(stage, progress, new)
        self.results |= zip(new, msgspec.convert(results, list[Result | None]), strict=True)

    def result(self, plan: Plan, part: Part, seed: int = 0) -> Result:
        found = self.results[Trial(plan, part, seed)]
        assert found
        return found

    def is_safe(self, plan: Plan, part: Part, seed: int = 0) -> bool:
        return is_safe(self.results[Trial(plan, part, seed)], self.result((), part, seed))

    def meets(self, plan: Plan, part: Part, seed: int = 0) -> bool:
        baseline = self.result((), part, seed).figures
        return self.is_safe(plan, part, seed) and self.goal.holds(self.result(plan, part, seed).figures, baseline)

    def score(self, plan: Plan, part: Part) -> tuple[float, ...]:
        return score(
            self.goal, self.results[Trial(plan, part)] if self.is_safe(plan, part) else None, self.result((), part)
        )

    def beats(self, plan: Plan, other: Plan, part: Part) -> bool:
        if self.meets(plan, part) != self.meets(other, part):
            return self.meets(plan, part)
        for new, old in zip(self.score(plan, part), self.score(other, part), strict=True):
            if new != old:
                return new < old and (abs(old) == inf or old - new >= _WORTHWHILE * abs(old))
        return False

    def climb(self, part: Part, runs: int) -> Steps[Plan]:
        """Take the best move, again and again. A setting that did not help is not tried again."""
        plan: Plan = ()
        promising = settings(self.unrun, self.levers, self.result(plan, part).loads)
        stop = len(self.results) + runs
        for step in range(_MOST_MOVES):
            shifts = (
                Holdings(self.unrun, plan, self.result(plan, part).loads).moves() if "quotas" in self.levers else ()
            )
            moves = [each for each in chain(*zip_longest(promising, shifts)) if each]
            room = stop - len(self.results)
            plans = [(*plan, move) for move in moves[: max(0, room if step else room * 2 // 3)]]
            if step and len(promising) > 1:
                plans.append((*plan, *_compatible(promising[:3])))
            yield from self.run(f"Trying changes, step {step + 1}", (Trial(each, part) for each in plans))
            better = sorted(
                (each for each in plans if self.beats(each, plan, part)), key=lambda each: self.score(each, part)
            )
            if not better:
                break
            helpful = [each[-1] for each in better if len(each) == len(plan) + 1 and isinstance(each[-1], Setting)]
            plan = better[0]
            fresh = settings(self.unrun, self.levers, self.result(plan, part).loads) if not step else []
            # Those that could not act before: a new cohort or fair sharing gives others their meaning.
            untried = [each for each in fresh if each not in moves]
            promising = [each for each in (*helpful, *untried) if _compatible([*plan, each])[-1] is each][
                :_RETRIED_SETTINGS
            ]
            if len(self.results) >= stop:
                break
        return (yield from self._pruned(plan, part))

    def _pruned(self, plan: Plan, part: Part) -> Steps[Plan]:
        """Without the moves that later ones made needless."""
        best = plan
        while len(plan) > 1:
            shorter = [plan[:index] + plan[index + 1 :] for index in range(len(plan))]
            yield from self.run("Leaving out what is not needed", (Trial(each, part) for each in shorter))
            as_good = [each for each in shorter if self.is_safe(each, part) and not self.beats(best, each, part)]
            if not as_good:
                break
            plan = min(as_good, key=lambda each: self.score(each, part))
        return plan

    def with_extra(self, plan: Plan, grants: Mapping[Place, int], part: Part) -> Plan:
        extra = Holdings(self.unrun, plan, self.result(plan, part).loads).extra(dict(sorted(grants.items())))
        return (*plan, extra) if extra.shifts else plan

    def grow(self, plan: Plan, part: Part, runs: int, start: Grants) -> Steps[Grants | None]:
        """Add quota where work waits until the goal is met, then take back all that can be. None if none will do."""
        stop, grants = len(self.results) + runs, start
        step = max(1, (sum(start.values()) or Holdings(self.unrun, plan, []).total()) // 8)
        yield from self._try_grants(plan, part, [grants])
        for _ in range(_GROWTH_ROUNDS):
            if self.meets(current := self.with_extra(plan, grants, part), part):
                return (yield from self._trimmed(plan, part, grants, stop))
            waited = Holdings(self.unrun, plan, self.result(current, part).loads).waited()
            larger = [dict(Counter(grants) + Counter(apportion(size, waited))) for size in (step, 2 * step)]
            meeting = yield from self._try_grants(plan, part, larger)
            usable = [each for each in larger if self.results[Trial(self.with_extra(plan, each, part), part)]]
            if not waited or not usable:
                break
            grants, step = (meeting or usable[-1:])[0], step * 3
        return (
            (yield from self._trimmed(plan, part, grants, stop))
            if self.meets(self.with_extra(plan, grants, part), part)
            else None
        )

    def _trimmed(self, plan: Plan, part: Part, grants: Grants, stop: int) -> Steps[Grants]:
        cut = ceil(sum(grants.values()) / 4)
        while cut and grants and len(self.results) < stop:
            total = sum(grants.values())
            ranked = sorted(grants, key=lambda each: -grants[each])
            evenly = [apportion(max(0, total - size), grants) for size in (2 * cut, cut)]
            singly = [
                grants | {place: max(0, grants[place] - cut)}
                for place in dict.fromkeys([ranked[0], ranked[-1], *ranked[1:3]])
            ]
            meeting = yield from self._try_grants(plan, part, evenly)
            meeting = meeting or (yield from self._try_grants(plan, part, singly[: 2 if cut > 1 else 4]))
            if meeting:
                grants = {
                    place: units for place, units in min(meeting, key=lambda each: sum(each.values())).items() if units
                }
            if not meeting or cut > 1:
                cut = ceil(cut / 2) if cut > 1 else 0
        return grants

    def _try_grants(self, plan: Plan, part: Part, options: Sequence[Grants]) -> Steps[list[Grants]]:
        """Returns those that meet the goal."""
        plans = [self.with_extra(plan, each, part) for each in options]
        yield from self.run("Sizing the extra quota", (Trial(each, part) for each in plans))
        return [grants for grants, each in zip(options, plans, strict=True) if self.meets(each, part)]


def _compatible(moves: Sequence[Move]) -> list[Move]:
    """Without those that would undo an earlier one."""
    kept: list[Move] = []
    for move in moves:
        if isinstance(move, Quota) or not any(
            isinstance(each, Setting)
            and (each.cluster, each.name) == (move.cluster, move.name)
            and (not move.queues or set(each.queues) & set(move.queues))
            for each in kept
        ):
            kept.append(move)
    return kept
