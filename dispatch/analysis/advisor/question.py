"""The advisor as a question: search on the earlier part of the history, then check the winners on all of it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import msgspec
from msgspec import structs

from dispatch.analysis.advisor.answer import Advice, Figure, Option, figure_text, gain, trade_offs, verdict
from dispatch.analysis.advisor.extras import extra_quota, hardware_behind, quota_in_all
from dispatch.analysis.advisor.moves import USUAL_LEVERS, Lever, Plan, Quota, drafted, suggestion_of
from dispatch.analysis.advisor.search import Searcher, Steps
from dispatch.analysis.advisor.trials import Part, Result, Trial, result_of, score, waits_by_group
from dispatch.analysis.fidelity.caveats import caveats, is_survivors
from dispatch.analysis.fixes.changes import objects_of
from dispatch.analysis.metrics.conditions import Condition, is_of_team, parse_condition
from dispatch.analysis.metrics.summary import head_counts
from dispatch.analysis.questions import Progress, Question, Rounds
from dispatch.analysis.run import Outcome, RunOptions, collector_paused, prepare
from dispatch.core.admission.workload import Workload
from dispatch.core.clock import Mode
from dispatch.scenarios.changes import object_changes, stand_ins, with_stand_ins
from queues.manifests.decoding import Document, Manifest
from queues.manifests.dump import Dump
from queues.manifests.errors import InputError
from queues.manifests.reading import from_documents

SEEN = 0.7  # of a history
_FEWEST_UNSEEN = 30
_OTHER_SEEDS = (1, 2)
_MOST_OPTIONS = 3
# The runs that a search may make are this many, over the number of workloads, within bounds.
_WORKLOADS_RUN = 160_000
_FEWEST_RUNS, _MOST_RUNS = 40, 200
_OF_THE_MOMENT = ("admitted", "running", "waiting")


def fitting_mode(goal: Condition, *, live: bool) -> Mode:
    """A trace is replayed. A live cluster is forecast, unless the goal counts workloads, which a forecast drains."""
    return "replay" if not live else "now" if goal.measure.name in _OF_THE_MOMENT else "forecast"


@dataclass
class _Ground:
    scenario: list[Manifest]
    unrun: Outcome
    goal: Condition
    # Where the unseen part begins, in seconds since the start; None where there is none.
    split: int | None


class WhatToChange(Question, frozen=True):
    kind = "advice"

    goal: str
    levers: tuple[Lever, ...] = USUAL_LEVERS
    add_quota: bool = False
    options: RunOptions = RunOptions()
    # Whether the input and the goal decide the mode, in place of the options.
    any_mode: bool = False
    scenario: tuple[Document, ...] = ()

    def _ground(self, dump: Dump) -> _Ground:
        if dump.derived.get(self.kind, (None,))[0] != self:
            goal, scenario, options = (
                parse_condition(self.goal),
                from_documents(self.scenario, "scenario"),
                self.options,
            )
            if self.any_mode:
                options = structs.replace(options, mode=fitting_mode(goal, live=_is_live(dump)))
            unrun = prepare(dump, scenario, options)
            dump.derived[self.kind] = self, _Ground(scenario, unrun, goal, _split(unrun, goal))
        ground: _Ground = dump.derived[self.kind][1]
        return ground

    def trial(self, dump: Dump, trial: object, progress: Progress) -> Result | None:
        ground, asked = self._ground(dump), msgspec.convert(trial, Trial)
        goal, split = ground.goal, ground.split or 0
        options = structs.replace(ground.unrun.options, seed=self.options.seed + asked.seed)
        try:
            edits = from_documents(drafted(asked.plan, objects_of(ground.unrun)).manifests(), "advice")
        except InputError:
            return None
        with collector_paused():
            outcome = prepare(dump, [*ground.scenario, *edits], options)
            left_out = _keep(outcome, lambda each: each.created < split) if asked.part == "seen" else []
            # Waits are measured on a cluster that the earlier work has filled. Other figures cannot be told apart so.
            if asked.part == "unseen" and not goal.measure.by_team:
                _keep(outcome, lambda each: each.created >= split)
            outcome.simulation.run(progress)
            result = result_of(outcome, goal, left_out)
            if asked.part == "whole" and not asked.seed:
                result.groups = waits_by_group(outcome) if outcome.end else {}
                result.caveats = [] if asked.plan else caveats(outcome)
            if asked.part == "unseen":
                later = [each for _, each in outcome.workloads() if each.created >= split and _counts(each, goal)]
                result.figures = structs.replace(result.figures, **head_counts(later, outcome))
            return result

    def rounds(self, dump: Dump) -> Rounds:
        ground = self._ground(dump)
        unrun, goal = ground.unrun, ground.goal
        size = sum(len(site.workloads) for site in unrun.simulation.sites.values())
        if not size:
            raise InputError("The input has no workloads, so there is nothing to measure a change by.")
        budget = min(_MOST_RUNS, max(_FEWEST_RUNS, _WORKLOADS_RUN // size))
        survivors = unrun.options.mode == "replay" and is_survivors(unrun)
        levers = [each for each in self.levers if not (survivors and each == "quotas")]
        searcher = Searcher(unrun, goal, levers, budget)
        parts: tuple[Part, ...] = ("whole",) if ground.split is None else ("seen", "whole", "unseen")
        yield from searcher.run("Running it as it is", (Trial((), part) for part in parts))
        baseline = searcher.result((), "whole")
        if goal.value(baseline.figures) is None:
            raise InputError(f"{goal}: this input has no figure for {goal.measure.name}")

        best = yield from searcher.climb(parts[0], budget // (3 if self.add_quota else 2) + 10)
        finalists = _finalists(searcher, best, parts[0], _MOST_OPTIONS - self.add_quota)
        yield from searcher.run("Checking the best on the whole history", (Trial(plan, "whole") for plan in finalists))
        plans = {
            plan: label
            for plan, label in finalists.items()
            if searcher.is_safe(plan, "whole") and searcher.beats(plan, (), "whole")
        }
        plans = {plan: label for plan, label in plans.items() if not _is_padded(searcher, plan, plans)}
        if plans:
            plans[min(plans, key=lambda plan: searcher.score(plan, "whole"))] = "The best with the quota there is"
        # What stands for each plan on the unseen part: itself, unless its size was set on the whole.
        tested = {plan: plan for plan in plans}
        if self.add_quota and not any(searcher.meets(plan, "whole") for plan in [(), *plans]):
            start = min(plans, key=lambda plan: searcher.score(plan, "whole"), default=())
            if grown := (yield from _least_extra(searcher, start, parts[0], budget // 2)):
                plans[grown[0]], tested[grown[0]] = "The least extra quota found", grown[1]
        seeds = _OTHER_SEEDS if any(_by_chance(searcher.result(plan, "whole")) for plan in [(), *plans]) else ()
        checks = [Trial(plan, "whole", seed) for plan in [(), *plans] for seed in seeds if plans]
        checks += [Trial(plan, "unseen") for plan in tested.values() if "unseen" in parts]
        yield from searcher.run("Checking on other seeds and on unseen history", checks)
        sound = [
            plan
            for plan in plans
            if all(searcher.is_safe(plan, "whole", seed) for seed in seeds)
            and ("unseen" not in parts or not _loops(searcher, tested[plan]))
        ]
        sound.sort(key=lambda plan: (not searcher.meets(plan, "whole"), searcher.score(plan, "whole"), len(plan)))
        options = [
            _option(searcher, plan, plans[plan], tested[plan] if "unseen" in parts else None, seeds) for plan in sound
        ]
        if searcher.meets((), "whole") and not options:
            options = [_option(searcher, (), "The goal is met", None, ())]
        return Advice(
            goal=str(goal),
            measure=goal.measure.title,
            mode=unrun.options.mode,
            verdict=verdict(
                goal,
                baseline.figures,
                options,
                may_add=self.add_quota,
                may_change=bool(self.levers),
                unchanged_meets=searcher.meets((), "whole"),
                misrouted=baseline.misrouted,
            ),
            baseline=baseline.overall,
            baseline_figure=figure_text(goal, baseline.figures),
            options=[_made_whole(each, Dump(objects_of(unrun))) for each in options],
            runs=len(searcher.results),
            method=list(_method(ground, options, dropped=len(plans) - len(sound), survivors=survivors)),
            caveats=baseline.caveats,
        )


def _is_live(dump: Dump) -> bool:
    """Whether any unfinished workload has a recorded state, which a replay would ignore. A merged series is a trace."""
    if dump.home.find("DumpInfo", "series"):
        return False
    statuses = (getattr(each.value, "status", None) for each in dump.home.manifests("Workload"))
    return any(status and not status.holds("Finished") for status in statuses)


def _counts(workload: Workload, goal: Condition) -> bool:
    return not goal.team or is_of_team(workload, goal.team)


def _split(unrun: Outcome, goal: Condition) -> int | None:
    workloads = unrun.simulation.home.workloads
    created = [each.created for each in workloads if _counts(each, goal)]
    index = int(len(created) * SEEN)
    enough = unrun.options.mode == "replay" and len(created) - index >= _FEWEST_UNSEEN
    return created[index] if enough and created[index] > created[index // 2] else None


def _keep(outcome: Outcome, wanted: Callable[[Workload], bool]) -> list[Workload]:
    """Before it runs. Returns the others."""
    others = []
    for site in outcome.simulation.sites.values():
        others += [each for each in site.workloads if not wanted(each)]
        site.workloads = list(filter(wanted, site.workloads))
    return others


def _by_chance(result: Result) -> bool:
    return result.overall.met_tie or bool(result.overall.races)


def _loops(searcher: Searcher, plan: Plan) -> bool:
    result = searcher.results[Trial(plan, "unseen")]
    return result is None or result.overall.livelock


def _finalists(searcher: Searcher, best: Plan, part: Part, most: int) -> dict[Plan, str]:
    """A few that differ in what they ask for."""
    good = [each.plan for each in searcher.results if each.part == part and searcher.beats(each.plan, (), part)]
    good.sort(key=lambda plan: (searcher.score(plan, part), len(plan)))
    preemptions = searcher.result((), part).overall.preemptions
    single: list[Plan] = [plan for plan in good if len(plan) == 1]
    kinds: dict[str, list[Plan]] = {
        "The most that one change does": single,
        "Without more preemption": [
            plan for plan in good if searcher.result(plan, part).overall.preemptions <= preemptions
        ],
        "Without moving quota": [plan for plan in good if not any(isinstance(move, Quota) for move in plan)],
        "Another single change": single[1:],
    }
    finalists = {best: "The best on the part that the search saw"} if best else {}
    for label, plans in kinds.items():
        is_new = plans and all(searcher.score(plans[0], part) != searcher.score(each, part) for each in finalists)
        if is_new and len(finalists) < most and not (best in plans and len(plans[0]) > 1):
            finalists[plans[0]] = label
    return finalists


def _is_padded(searcher: Searcher, plan: Plan, others: Iterable[Plan]) -> bool:
    """Whether some of its moves do as well on the whole history."""
    return any(set(each) < set(plan) and not searcher.beats(plan, each, "whole") for each in others)


def _least_extra(searcher: Searcher, plan: Plan, part: Part, runs: int) -> Steps[tuple[Plan, Plan] | None]:
    """Sized on the whole history, and as the seen part alone would have it."""
    early = (yield from searcher.grow(plan, part, runs // 2, {})) if part != "whole" else None
    grants = yield from searcher.grow(plan, "whole", runs // 2 if early else runs, early or {})
    if grants is None:
        return None
    return searcher.with_extra(plan, grants, "whole"), searcher.with_extra(plan, early or {}, part)


def _figure(searcher: Searcher, plan: Plan, part: Part, seed: int = 0) -> Figure:
    goal, before, after = searcher.goal, searcher.result((), part, seed), searcher.result(plan, part, seed)
    return Figure(
        figure_text(goal, before.figures),
        figure_text(goal, after.figures),
        goal.holds(after.figures, before.figures),
        score(goal, after, before)[0] < score(goal, before, before)[0],
    )


def _option(searcher: Searcher, plan: Plan, label: str, tested: Plan | None, seeds: tuple[int, ...]) -> Option:
    goal, result = searcher.goal, searcher.result(plan, "whole")
    suggestion = suggestion_of(plan, objects_of(searcher.unrun))
    before, extra = searcher.result((), "whole"), extra_quota(plan)
    hardware, lacking = hardware_behind(plan, searcher.unrun)
    return Option(
        suggestion.title,
        suggestion.manifests,
        suggestion.steps,
        label=label,
        meets_goal=searcher.meets(plan, "whole"),
        summary=result.overall,
        team_summary=result.figures if goal.team else None,
        figure=figure_text(goal, result.figures),
        unseen=None if tested is None else _figure(searcher, tested, "unseen"),
        seeds=[_figure(searcher, plan, "whole", seed) for seed in seeds],
        trade_offs=trade_offs(goal, before, result, extra, hardware),
        extra_quota=extra,
        needs_hardware=lacking,
        totals=quota_in_all(plan, searcher.unrun),
        gain=gain(goal, before.figures, result.figures),
        unseen_with="" if tested is None or extra_quota(tested) == extra else _sized_early(tested, searcher.unrun),
    )


def _sized_early(plan: Plan, unrun: Outcome) -> str:
    totals = quota_in_all(plan, unrun)
    if not totals:
        return "with no extra quota, since the earlier part called for none"
    return f"with the quota that the earlier part called for ({'; '.join(totals[:2])}{'; …' if totals[2:] else ''})"


def _made_whole(option: Option, dump: Dump) -> Option:
    """Where the queues were made up for a trace, a cluster needs all of them, changed or not."""
    if not stand_ins(dump):
        return option
    changes = with_stand_ins(dump, object_changes(dump, from_documents(option.manifests, "option")))
    return structs.replace(option, manifests=[each.after for each in changes if each.after])


def _method(ground: _Ground, options: list[Option], *, dropped: int, survivors: bool) -> Iterator[str]:
    if ground.split is not None:
        yield f"The search saw the first {SEEN:.0%} of the workloads. The unseen figure is that of the rest."
        if any(each.extra_quota for each in options):
            yield (
                "The extra quota was sized on the whole history. "
                "Its unseen figure is for the amount that the first part called for."
            )
    elif ground.unrun.options.mode == "replay":
        yield "The history is too short to keep part of it from the search, so the figures may flatter the options."
    else:
        yield (
            "Only the work in the snapshot was run, so the options suit this backlog. "
            "Import a trace to test them on history."
        )
        if ground.goal.measure.is_wait:
            yield "Waits include the time before the snapshot, which no change undoes."
    if options and not any(each.seeds for each in options):
        yield "No run met a tie or a race, so other seeds give the same figures."
    if dropped:
        yield f"Dropped, for a loop or a stranded workload in these checks: {dropped}."
    if survivors:
        yield "Quota was not moved: a replay of the workloads that are left understates the load."
