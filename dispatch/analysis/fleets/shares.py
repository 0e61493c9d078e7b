"""Each LocalQueue's share of its ClusterQueue against its entitlement, measured alike whatever the admission mode.

The share is the largest, over resources, of what it holds over what the ClusterQueue can reach. The entitlement is its
weight over the weights of the LocalQueues that have work. It is short only of what the other LocalQueues hold: quota
that is idle, or used elsewhere in the cohort, is no matter of sharing.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from operator import itemgetter

from msgspec import Raw, Struct, field, json

from dispatch.analysis.metrics.summary import takes_part, wait_of
from dispatch.analysis.run import Outcome
from dispatch.core.admission.queues import ClusterQueue, LocalQueue
from dispatch.core.admission.quota import Charges
from dispatch.core.admission.workload import FINISHED, INACTIVE, PREEMPTED, Admission, Workload
from dispatch.words.units import duration

POINTS = 150
MOST_CHARTED = 12
# A shortfall of less than this, as a fraction of the ClusterQueue, is not worth a headline.
_NOTABLE = 0.02
MODES = {"": "No sharing", "UsageBasedAdmissionFairSharing": "Admission fair sharing", "WeightedShare": "WeightedShare"}

Span = tuple[int, int]


class Share(Struct, rename="camel"):
    local_queue: str
    weight: float
    workloads: int
    # Means over the time for which it had work waiting, which is when a share matters; if it never had, any work.
    waited: int  # for how many seconds it had; 1 or 0 where the clock stands still
    share: float
    entitlement: float
    shortfall: float  # what it would gain if all that is in use were divided by weight, up to its maximum
    mean_wait: float  # up to the end of the run, for those that still wait
    preempted: int
    # At each of the ClusterQueue's times, up to the next; only for the LocalQueues that matter most.
    # They stay JSON until asked for: a page draws a few of a run's thousands.
    shares_json: Raw = field(name="shares")
    entitlements_json: Raw = field(name="entitlements")

    @property
    def shares(self) -> list[float]:
        return json.decode(self.shares_json, type=list[float])

    @property
    def entitlements(self) -> list[float]:
        return json.decode(self.entitlements_json, type=list[float])


class QueueShares(Struct, rename="camel"):
    cluster_queue: str
    mode: str  # the admission mode in effect; empty for none
    preempts: bool
    times: list[int]  # below zero for the past that the snapshot records
    local_queues: list[Share]

    @property
    def label(self) -> str:
        return (
            MODES[self.mode]
            + (" with preemption" if self.preempts else "")
            + (" (proposed)" if self.mode == "WeightedShare" else "")
        )

    @property
    def worst(self) -> Share:
        return max(self.local_queues, key=lambda each: (each.shortfall >= _NOTABLE, each.shortfall * each.waited))

    @property
    def headline(self) -> str:
        worst = self.worst
        if worst.shortfall < _NOTABLE:
            return f"No LocalQueue of {self.cluster_queue} waits because another holds more than its part."
        when = f"For the {duration(worst.waited)} that its work waits" if self.times else "While its work waits"
        return (
            f"{when}, {worst.local_queue} holds {worst.share:.0%} of {self.cluster_queue}, "
            f"and its weight entitles it to {worst.entitlement:.0%}."
        )


class _Steps:
    """A value over time, which starts at zero."""

    def __init__(self, since: int) -> None:
        self.times, self.values, self.areas = [since], [0.0], [0.0]

    def set(self, time: int, value: float) -> None:
        if value != self.values[-1]:
            self.areas.append(self._area_until(time))
            self.times.append(time)
            self.values.append(value)

    def _area_until(self, time: int) -> float:
        last = bisect_right(self.times, time) - 1
        return self.areas[last] + self.values[last] * (time - self.times[last])

    def area(self, spans: Sequence[Span]) -> float:
        return sum(self._area_until(until) - self._area_until(since) for since, until in spans)

    def spans(self, since: int, until: int) -> list[Span]:
        """Those parts of a span in which it is above zero."""
        first, last = bisect_right(self.times, since), bisect_right(self.times, until)
        edges = pairwise([since, *self.times[first:last], until])
        return [(a, b) for (a, b), value in zip(edges, self.values[first - 1 : last], strict=True) if value and a < b]


class _Team:
    def __init__(self, local_queue: LocalQueue, workloads: list[Workload], since: int) -> None:
        self.local_queue, self.history = local_queue, workloads
        self.workloads = list(filter(takes_part, workloads))
        self.held: Counter[str] = Counter()
        self.present = self.reserving = 0
        self.share, self.active, self.waiting = _Steps(since), _Steps(since), _Steps(since)


def shares(outcome: Outcome) -> list[QueueShares]:
    """For each ClusterQueue, where users submit, that two or more LocalQueues have work for. The least fair first."""
    home = outcome.simulation.home
    shared = {queue for queue in home.cluster.queues.values() if len(queue.local_queues) > 1}
    work: dict[ClusterQueue, dict[LocalQueue, list[Workload]]] = defaultdict(lambda: defaultdict(list))
    if shared:
        for each in home.workloads:
            team = each.local_queue
            if team and team.queue in shared and (each.admissions or each.queued or each.admission):
                work[team.queue][team].append(each)
    reservations: dict[Workload, list[Admission]] = defaultdict(list)
    if work:
        for admission in home.history:
            reservations[admission.workload].append(admission)
    found = [
        _follow(queue, teams, reservations, outcome.end)
        for queue, teams in work.items()
        if sum(any(map(takes_part, workloads)) for workloads in teams.values()) > 1
    ]
    return sorted(found, key=lambda each: (-each.worst.shortfall, each.cluster_queue))


def _changes(
    team: _Team, reservations: dict[Workload, list[Admission]]
) -> Iterator[tuple[int, _Team, int, Charges | None]]:
    """A time and a sign: with charges for a reservation, without for a workload's coming and going."""
    for workload in team.history:
        yield workload.created, team, 1, None
        held = reservations[workload]
        if workload.state in (FINISHED, INACTIVE) or not (workload.queued or workload.admission):
            yield held[-1].until or 0, team, -1, None
        for admission in held:
            yield admission.reserved_at, team, 1, admission.grant.charges
            if admission.until is not None:
                yield admission.until, team, -1, admission.grant.charges


def _follow(
    queue: ClusterQueue, work: dict[LocalQueue, list[Workload]], reservations: dict[Workload, list[Admission]], end: int
) -> QueueShares:
    # The past is drawn only where the cluster has kept finished workloads, and takes half the chart at most.
    since = max(-end, min((each.created for own in work.values() for each in own if not takes_part(each)), default=0))
    since = min(0, since)
    teams = [_Team(local_queue, workloads, since) for local_queue, workloads in work.items()]
    reach = {pair.resource: queue.total_of(pair.resource, "ceiling") for pair in queue.accounts}
    changes = sorted((change for team in teams for change in _changes(team, reservations)), key=itemgetter(0))
    changes = [(max(since, time), team, sign, charges) for time, team, sign, charges in changes if time <= end]
    # What one unit of weight is entitled to.
    per_weight, active = _Steps(since), {}
    # The same, of what is in use.
    in_use_per_weight, in_use = _Steps(since), 0.0
    for time, team, sign, charges in changes:
        if charges is None:
            team.present += sign
            if (team.present > 0) != (team in active):
                active[team] = team.local_queue.weight
                if team.present <= 0:
                    del active[team]
                team.active.set(time, team in active)
                per_weight.set(time, 1 / total if (total := sum(active.values())) else 0)
        else:
            team.reserving += sign
            for account, units in charges:
                team.held[account.pair.resource] += sign * units
            share = _dominant(team.held, reach)
            in_use += share - team.share.values[-1]
            team.share.set(time, share)
        in_use_per_weight.set(time, per_weight.values[-1] * min(1, in_use))
        team.waiting.set(time, team.present > team.reserving)

    # Where the clock stands still, the one instant is measured as if it lasted a second.
    last = end or 1
    times = sorted({since, last, *(change[0] for change in changes)})
    if len(times) > POINTS:
        times = sorted({since + (last - since) * point // POINTS for point in range(POINTS + 1)})
    teams = [team for team in teams if team.workloads]
    charted = sorted(teams, key=lambda team: -_prominence(team, per_weight, last))[:MOST_CHARTED] if end else []
    rows = [
        _measure(team, per_weight, in_use_per_weight, reach, times if team in charted else [], end) for team in teams
    ]
    mode = queue.spec.admission_mode if queue.sharing else ""
    rows.sort(key=lambda each: (-each.weight, each.local_queue))
    return QueueShares(queue.name, mode, queue.preempts_for_share, times if end else [], rows)


def _dominant(held: Mapping[str, int], reach: Mapping[str, int]) -> float:
    return max((units / reach[name] for name, units in held.items() if reach.get(name)), default=0)


def _highest_share(team: _Team, reach: Mapping[str, int]) -> float:
    """Where its maximum stops it, if it runs the mix of resources that it asks for."""
    asked: Counter[str] = Counter()
    for each in team.workloads:
        asked.update(each.demand.totals)
    allowed = min((most / asked[name] for name, most in team.local_queue.maximum.items() if asked[name]), default=1)
    return allowed * _dominant(asked, reach)


def _prominence(team: _Team, per_weight: _Steps, end: int) -> float:
    """A team that is starved matters as much as one that holds a lot."""
    return max(team.share.area([(0, end)]), team.local_queue.weight * per_weight.area(team.active.spans(0, end)))


def _measure(
    team: _Team, per_weight: _Steps, in_use_per_weight: _Steps, reach: Mapping[str, int], times: list[int], end: int
) -> Share:
    weight, waiting = team.local_queue.weight, team.waiting.spans(0, end or 1)
    spans = waiting or team.active.spans(0, end or 1)
    length = sum(until - since for since, until in spans) or 1
    share, due = team.share.area(spans) / length, weight * in_use_per_weight.area(waiting) / length
    if team.local_queue.maximum:
        due = min(due, _highest_share(team, reach))
    return Share(
        team.local_queue.key,
        weight,
        len(team.workloads),
        length if waiting else 0,
        share,
        weight * per_weight.area(spans) / length,
        max(0.0, round(due - share, 9)),
        sum(wait_of(each, end) for each in team.workloads) / len(team.workloads),
        sum(admission.end == PREEMPTED for each in team.workloads for admission in each.admissions),
        _means(times, lambda a, b: team.share.area([(a, b)])),
        _means(times, lambda a, b: weight * per_weight.area(team.active.spans(a, b))),
    )


def _means(times: list[int], area: Callable[[int, int], float]) -> Raw:
    return Raw(json.encode([round(area(a, b) / (b - a), 4) for a, b in pairwise(times)]))
