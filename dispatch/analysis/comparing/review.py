"""A whole comparison: the moment the edit is applied, what follows, and the verdict."""

from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from dispatch.analysis.comparing import effects
from dispatch.analysis.comparing.effects import GRAVE, ORDER, Effect
from dispatch.analysis.comparing.figures import NEGLIGIBLE, apart
from dispatch.analysis.comparing.phase import Phase
from dispatch.analysis.comparing.sides import Side
from dispatch.analysis.fleets.division import Stage
from dispatch.words.units import counted, duration, joined

NO_VERDICT = "No verdict: this replays only the Workloads that the cluster has not deleted."
NO_VERDICT_YET = "No verdict yet: the dump does not say how long its workloads run."


class Account(Struct):
    """What one scenario comes to."""

    position: int
    name: str
    proposed: bool
    broken: str
    gains: list[str]
    costs: list[str]
    sentence: str


class Verdict(Struct, rename="camel"):
    headline: str
    trade_off: str
    # A sentence for each scenario that those two leave out.
    rest: list[str]
    # What the figures over time are of, where work is assumed to arrive.
    basis: str
    # The positions of the scenarios that do best, and lose nothing that matters more than what they gain.
    best: list[int]
    # Chance played a part, and how large a part is not known yet.
    provisional: bool
    scenarios: list[Account]


@dataclass(eq=False)
class Review:
    """A replay has no `now`, and a comparison with the clock held no `over_time`."""

    now: Phase | None
    over_time: Phase | None

    @property
    def phases(self) -> list[Phase]:
        return [phase for phase in (self.now, self.over_time) if phase]

    @property
    def sides(self) -> list[Side]:
        return list(self.phases[-1].sides)

    @property
    def runtimes_guessed(self) -> bool:
        return bool(self.over_time and self.over_time.baseline.about["runtimesGuessed"])

    @property
    def survivors_only(self) -> bool:
        return bool(self.sides[0].caveats("SurvivorsOnly"))

    @property
    def timed(self) -> Phase | None:
        """The phase whose start times and waits may be shown."""
        return None if self.runtimes_guessed else self.over_time

    @property
    def detailed(self) -> Phase | None:
        """The phase that says who gains and who loses."""
        return self.timed or self.now

    @property
    def _arriving(self) -> bool:
        return bool(self.over_time and self.over_time.arrivals_end)

    @cached_property
    def _effects(self) -> dict[Side, list[Effect]]:
        return {side: self._effects_of(side) for side in self.sides[1:]}

    def _effects_of(self, side: Side) -> list[Effect]:
        found = list(effects.of_loop(self.phases[-1], side))
        now = next((each for each in self.now.sides if each.position == side.position), None) if self.now else None
        if side.broken:
            # A loop that is not the scenario's doing leaves what happens at once worth telling.
            return [*found, *effects.at_once(self.now, now)] if self.now and now and self.sides[0].broken else found
        found += [*effects.of_karmada(self.phases[-1], side), *effects.of_dropped(self.phases[-1], side)]
        if self.over_time:
            found += effects.of_starvation(self.over_time, side)
        passing = []
        if self.now and now:
            found += effects.at_once(self.now, now)
            if not self.timed:
                found += effects.of_figures(self.now, now)
            if not any(each.topic == "starved" and not each.good for each in found):
                passing = list(effects.of_passing(self.timed, side)) if self.timed and self._arriving else []
                found += passing or effects.of_lost_guard(self.now, now)
        if self.timed:
            found += [*effects.of_figures(self.timed, side), *effects.of_groups(self.timed, side, sizes=not passing)]
            gained = any(each.good for each in found)
            found += [each for each in effects.of_workloads(self.timed, side) if not (each.good and gained)]
        return sorted(found, key=lambda each: (ORDER.index(each.topic), not each.good))

    def _told(self, side: Side, *, good: bool) -> list[Effect]:
        found = [each for each in self._effects[side] if each.good == good and each.text]
        # A sentence has room for two: what happens at once, and harm to single workloads, are told first.
        if good:
            found.sort(key=lambda each: (each.topic != "at-once", each.topic == "starved"))
        else:
            found.sort(key=lambda each: each.topic not in (*GRAVE, "dropped", "at-once", "preempted", "unguarded"))
        return found

    def _sentence(self, side: Side, *, leading: bool = False) -> str:
        """One that leads may be quoted alone, so it says which of its figures rest on assumed work."""
        gains, costs = self._told(side, good=True)[:2], self._told(side, good=False)
        costs = costs[: 1 if self._harmful(side) or gains[1:] else 2]
        first = next((each for each in (*gains, *costs) if each.assumed and leading), None)
        halves = (
            joined(each.text + (" with assumed arrivals" if each is first else "") for each in half)
            for half in (gains, costs)
        )
        return f"{side.label} {', but '.join(filter(None, halves)) or self._nothing(side)}."

    def _account(self, side: Side) -> Account:
        if self.survivors_only and not side.broken:
            return Account(side.position, side.label, side.proposed, "", [], [], "")
        gains, costs = ([each.text for each in self._told(side, good=good)] for good in (True, False))
        return Account(side.position, side.label, side.proposed, side.broken, gains, costs, self._sentence(side))

    def _basis(self) -> str:
        if not (self.timed and self.timed.arrivals_end) or self.sides[0].broken:
            return ""
        rows = self.timed.baseline.workloads
        if (assumed := rows.filter("assumed")).is_empty():
            return ""
        runtime = assumed["runtime"].sort()[assumed.height // 2]
        asked = self.timed.baseline.about.get("arrivalsAsked") or 0  # which runs stored by 0.1.0 lack
        cut = f" ({duration(asked)} of them would be too many to simulate)" if asked > self.timed.arrivals_end else ""
        return (
            f"Figures over time count {counted(rows.height - assumed.height, 'workload')} of the snapshot and "
            f"{assumed.height:,} assumed ones, which arrive over {duration(self.timed.arrivals_end)}{cut} and "
            f"typically run for {duration(runtime)}."
        )

    def _nothing(self, side: Side) -> str:
        phase = self.detailed or self.phases[-1]
        side = next(each for each in phase.sides if each.position == side.position)
        if any(each.judgement == "unclear" for each in phase.cells(side).values()):
            return "makes no clear difference: chance alone moves the figures as much"
        if phase.counts(side) or any(each.difference for each in phase.cells(side).values()):
            return "changes little"
        if not side.summary.workloads:
            return _replicas_elsewhere(phase.baseline, side) or "moves no replica"
        return "changes nothing at once" if phase.clock_held else "changes no workload's start"

    def _harmful(self, side: Side) -> bool:
        """A risk of starvation counts unless a forecast with arrivals has tried it."""
        grave = GRAVE if self._arriving else (*GRAVE, "unguarded")
        return any(each.topic in grave and not each.good for each in self._effects[side])

    def _leaders(self) -> list[Side]:
        """Of those that lose nothing weightier than what they gain, the best on the first topic on which any gains."""
        field = [side for side, found in self._effects.items() if found and found[0].good and not self._harmful(side)]
        for topic in ORDER:
            merits = {s: each.merit for s in field for each in self._effects[s] if each.good and each.topic == topic}
            if merits:
                low, high = max(merits.values(), key=sum)
                level = (low - NEGLIGIBLE * abs(low), high)
                field = [side for side, merit in merits.items() if not apart(merit, level)]
                if topic not in GRAVE:
                    break
        return sorted(field, key=lambda side: (side.proposed, len(self._told(side, good=False))))

    @cached_property
    def verdict(self) -> Verdict:
        accounts = {side: self._account(side) for side in self.sides[1:]}
        provisional = any(side.spread_unknown for phase in self.phases for side in phase.sides)
        leaders: list[Side] = []
        told = list(accounts)
        if self.survivors_only:
            headline = NO_VERDICT
            trade_off = "Finished work is missing, so the load is understated. Use a forecast, or replay a full trace."
        elif self.detailed is None and not any(self._effects.values()):
            headline, trade_off = NO_VERDICT_YET, ""
        else:
            leaders = self._leaders()
            # What the others cost, the gravest first, goes with the verdict; the rest is beside their names.
            others = [side for side in accounts if side not in leaders and accounts[side].costs]
            others.sort(key=lambda side: (not self._harmful(side), not accounts[side].gains))
            headline, trade_off = self._words(leaders, others[:2], accounts)
            told = [*leaders, *others[:2]] if len(accounts) > 1 else told
        rest = [account.sentence for side, account in accounts.items() if side not in told]
        best = [side.position for side in leaders]
        return Verdict(headline, trade_off, rest, self._basis(), best, provisional, list(accounts.values()))

    def _alone(self) -> str:
        cells = self.timed.cells(self.sides[0]) if self.timed and not self.sides[0].broken else {}
        if "p95-wait" not in cells or self.sides[0].summary.wait.never_started:
            return "There is no scenario to compare."
        return f"As it is, the mean wait is {cells['mean-wait'].text} and the P95 wait {cells['p95-wait'].text}."

    def _words(self, leaders: list[Side], others: list[Side], accounts: dict[Side, Account]) -> tuple[str, str]:
        if len(accounts) <= 1:
            sentences = (self._sentence(side, leading=True) for side in accounts)
            return next(sentences, "") or self._alone(), ""
        rest = [accounts[side].sentence for side in others]
        if not leaders:
            if self.sides[0].broken:
                return "No scenario ends the preemption loop.", " ".join(rest)
            if any(each.gains for each in accounts.values()):
                return "No scenario is a clear gain: each gain comes at a cost.", " ".join(rest)
            return "No scenario does clearly better than the snapshot as it is.", " ".join(rest)
        first, equals = accounts[leaders[0]], [side.label for side in leaders[1:]]
        if equals:
            alike = all((accounts[s].gains, accounts[s].costs) == (first.gains, first.costs) for s in leaders)
            rest.insert(
                0, f"{joined(equals)} {'do' if equals[1:] else 'does'} {'the same' if alike else 'about as well'}."
            )
        return self._sentence(leaders[0], leading=True), " ".join(rest)


def _replicas_elsewhere(baseline: Side, side: Side) -> str:
    """A policy may move nothing that runs, and still decide where new replicas go."""
    theirs, ours = (each.views and each.views.karmada for each in (baseline, side))
    if not (theirs and ours):
        return ""
    if differing := _differing(theirs.result, ours.result):
        return f"changes where replicas run: {differing}"
    if differing := _differing(theirs.rebalanced, ours.rebalanced):
        return f"moves no replica until a rebalance, which then leaves {differing}, against a rebalance alone"
    return ""


def _differing(theirs: Stage, ours: Stage) -> str:
    before = {name: member.replicas for name, member in theirs.members.items()}
    return joined(
        f"{member.replicas:,} on {name} in place of {before.get(name, 0):,}"
        for name, member in ours.members.items()
        if member.replicas != before.get(name, 0)
    )
