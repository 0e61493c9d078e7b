"""The figures of dispatch, cost and shares."""

import pytest
from pytest import approx

from dispatch.analysis.fleets.costs import costs
from dispatch.analysis.fleets.dispatching import fleet_figures
from dispatch.analysis.fleets.shares import shares
from dispatch.analysis.fleets.views import fleet_table
from dispatch.analysis.metrics.summary import summary
from tests.builders import GPU, configuration, flavor, job, manager, outcome_of, queue, running, simulate
from tests.fleets.fleet import PREEMPTS, incremental, jobs, placed, ranked, worker, workers
from tests.fleets.teams import PREEMPTING, WEIGHTED, shared, team

AB = manager("team", ["a", "b"])


def priced(gpus, price):
    return worker(gpus) + flavor("default", {"kueueui/price-per-hour": f"{GPU}={price}"})


def test_the_share_on_the_preferred_cluster_is_of_work_and_not_of_workloads():
    work = job("team/long", 4, runtime=2700) + job("team/short", 4, runtime=900, at=1)
    found = fleet_figures(outcome_of(AB, incremental(), work, workers=workers(a=4, b=4), mode="replay"))
    assert [(each.name, each.work, each.round_wait) for each in found.workers] == [("a", 3, 0), ("b", 1, 300)]
    assert found.headline == (
        "75% of the work runs on a; 1 placement overflows to b. 1 waited for a later round, 5 min on average."
    )


def test_flows_lead_to_a_cluster_or_to_waiting_and_mark_races():
    found = fleet_figures(outcome_of(manager("team", ["a", "b"], gpus=3), jobs(4), workers=workers(a=1, b=1)))
    assert {each.cluster: each.workloads for each in found.flows} == {"a": 1, "b": 1, None: 2}
    assert (found.raced, found.waiting_for_worker, found.waiting_for_quota) == (1, 1, 1)


def test_wasted_preemptions_are_counted_on_the_worker_that_lost():
    fleet = {name: worker(4, job(f"team/own-{name}", 4, runtime=9000), **PREEMPTS) for name in "ab"}
    found = fleet_figures(outcome_of(AB, job("team/x", 4, at=1800, priority=9), workers=fleet, mode="replay"))
    assert sorted((each.placed, each.wasted_preemptions) for each in found.workers) == [(0, 1), (1, 0)]
    assert found.wasted_work == 2


def test_a_worker_with_no_dump_keeps_its_recorded_work_and_is_otherwise_unknown():
    outcome = outcome_of(AB, placed("team/x", 4, "a"), job("team/y", 4), workers={"b": priced(4, 2)})
    unseen, _ = fleet_figures(outcome).workers
    assert (unseen.has_dump, unseen.share, unseen.capacity, unseen.own_work) == (False, 0.5, None, None)
    assert (costs(outcome).total, costs(outcome).unpriced) == (8, ["a"])


def test_costs_use_the_workers_prices_and_add_up():
    outcome = outcome_of(AB, jobs(2, 4, runtime=1800), workers={"a": priced(4, 1), "b": priced(4, 3)}, mode="replay")
    assert costs(outcome).by == {"cluster": {"b": 6, "a": 2}, "flavor": {"default": 8}, "team": {"team/main": 8}}
    assert costs(outcome).total == summary(outcome).cost


def test_with_no_prices_there_is_no_cost():
    assert costs(outcome_of(AB, jobs(1), workers=workers(a=1))) is None


@pytest.mark.parametrize(("version", "nearest"), [("0.19.2", "stepSize: 1"), ("0.18.3", "list order need 0.19")])
def test_the_nearest_real_dispatcher_depends_on_the_version(version, nearest):
    parts, options = manager("team", ranked(a=1, b=2)), {"workers": workers(a=1, b=1), "version": version}
    assert nearest in fleet_figures(outcome_of(parts, **options)).dispatchers[0].nearest
    assert nearest in simulate(parts, **options).caveats["ProposedStrategy"]


BY_USAGE = configuration(admissionFairSharing={"usageHalfLifeTime": "1h"}) + shared(
    8, admissionScope={"admissionMode": "UsageBasedAdmissionFairSharing"}
)


@pytest.mark.parametrize(
    ("sharing", "label", "at_50", "at_100"),
    [
        (shared(8), "No sharing", 0, 0),
        (BY_USAGE, "Admission fair sharing", 0, 1),
        (shared(8, **WEIGHTED), "WeightedShare (proposed)", 0, 0.75),
        (shared(8, **PREEMPTING), "WeightedShare with preemption (proposed)", 0.75, 0.75),
    ],
)
def test_a_heavy_queue_that_joins_late_is_measured_alike_under_every_mode(sharing, label, at_50, at_100):
    (found,) = shares(
        outcome_of(sharing, team("light", 24), team("heavy", 24, 3, at=50), team("idle", 0, 9), mode="replay")
    )
    heavy, light = found.local_queues
    assert (found.label, found.times[:3]) == (label, [0, 50, 100])
    assert (light.entitlements[:2], heavy.entitlements[:2]) == ([1, 0.25], [0, 0.75])
    assert heavy.shares[:3] == [0, at_50, at_100]


def test_the_means_are_over_the_time_for_which_work_waited():
    (found,) = shares(outcome_of(shared(4), team("first", 4), team("late", 8, at=50), mode="replay"))
    first, late = found.local_queues
    assert (first.waited, late.waited) == (0, 150)
    assert (late.share, late.entitlement) == (approx(100 / 150), approx(125 / 150))


def test_a_long_run_is_thinned_and_keeps_its_area():
    work = [each for n in range(400) for each in job(f"{'ab'[n % 2]}/{n}", at=7 * n, runtime=10)]
    (found,) = shares(outcome_of(shared(4), team("a", 0), team("b", 0), work, mode="replay"))
    widths = [b - a for a, b in zip(found.times, found.times[1:], strict=False)]
    assert len(widths) <= 150
    assert sum(s * w for s, w in zip(found.local_queues[0].shares, widths, strict=True)) == approx(200 * 10 / 4, 0.001)


def test_the_recorded_past_is_drawn_and_counts_in_no_figure():
    past = running("a/done", 4, in_queue="shared", at=-80, until=-30)
    (found,) = shares(outcome_of(shared(4), past, team("a", 1), team("b", 1), mode="forecast"))
    assert (found.times, found.local_queues[0].shares, found.local_queues[0].workloads) == (
        [-80, -30, 0, 100],
        [1, 0, 0.25],
        1,
    )


LENT = shared(4, cohort="all") + queue("other", 12, cohort="all") + running("other/big", 12)


@pytest.mark.parametrize(
    ("parts", "shortfalls"),
    [
        (LENT + team("a", 2) + team("b", 8, at=1), [0, 0]),
        (LENT + team("a", 4) + team("b", 8, at=1), [0, 2 / 16]),
        (shared(8, **WEIGHTED) + team("a", 8, 3, most=2) + team("b", 8), [0, 0]),
    ],
)
def test_a_team_is_short_only_of_what_other_teams_hold(parts, shortfalls):
    (found,) = shares(outcome_of(parts))
    assert [each.shortfall for each in found.local_queues] == shortfalls
    assert found.headline.startswith("No LocalQueue") == (not any(shortfalls))


@pytest.mark.parametrize(("room", "said"), [(1, True), (0, False)])
def test_a_table_that_met_a_race_says_that_it_is_of_one_seed(room, said):
    found = fleet_figures(outcome_of(AB, jobs(1), workers=workers(a=1, b=room)))
    assert ("one seed" in fleet_table([""], [found]).note) == said


@pytest.mark.parametrize(("version", "too_old"), [("0.19.2", False), ("0.18.3", True)])
def test_a_step_size_on_an_older_kueue_names_what_that_accepts(version, too_old):
    caveats = simulate(AB, workers=workers(a=1, b=1), scenario=incremental(), version=version).caveats
    assert ("Nearest in Kueue 0.18.3: all-at-once" in caveats.get("NeedsNewerKueue", "")) == too_old
