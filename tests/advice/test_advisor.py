"""The advisor's options are what they say, and keep within what may change."""

from copy import deepcopy

import pytest

from dispatch.analysis.metrics.summary import summary
from dispatch.scenarios.edits import quotas_of
from queues.manifests.errors import InputError
from tests.advice.clusters import BLOCKED, LOOP, LOPSIDED, advice_for
from tests.builders import GPU, configuration, job, manager, node, outcome_of, queue, replay


def nominal(manifests):
    return {each["metadata"]["name"]: int(quotas_of(each)[0][1]["nominalQuota"]) for each in manifests}


def test_an_option_gives_the_figures_that_it_states():
    advice = advice_for("p95-wait<=5m", *LOPSIDED)
    assert advice.mode == "replay"
    assert advice.options[0].meets_goal
    for option in advice.options:
        assert summary(outcome_of(*LOPSIDED, scenario=option.manifests, mode="replay")) == option.summary


def test_by_default_quota_is_moved_and_not_added():
    option = advice_for("p95-wait<=5m", *LOPSIDED, levers=("quotas",)).options[0]
    quotas = nominal(option.manifests)
    assert option.meets_goal
    assert quotas["busy"] > 8
    assert sum(quotas.values()) == 16


def test_a_job_that_never_starts_does_not_meet_a_goal_against_the_baseline():
    advice = advice_for("mean-wait<=baseline-10%", *LOPSIDED, job("calm/huge", 99), levers=("quotas",))
    assert advice.verdict.endswith("it can be 0 s for those that start, which meets the goal.")
    assert advice.options[0].meets_goal and advice.options[0].manifests


def test_only_what_may_change_does():
    assert not advice_for("p95-wait<=5m", *LOPSIDED, levers=("strategy", "preemption")).options


@pytest.mark.parametrize(("gpus", "states"), [(4, ["finished"]), (5, [])])
def test_no_option_strands_a_workload_even_one_that_the_search_did_not_see(gpus, states):
    """The best move leaves `calm` 4 GPUs, so it is offered only if the late workload fits in those."""
    parts = (*LOPSIDED, job("calm/late", gpus, at=11_900))
    advice = advice_for("p95-wait<=5m", *parts, levers=("quotas",))
    assert advice.runs > 3
    assert [replay(*parts, scenario=option.manifests)["late"].state for option in advice.options] == states


def test_the_extra_quota_is_the_least_that_meets_the_goal():
    parts = (LOPSIDED[0], *LOPSIDED[2:122])
    assert not advice_for("max-wait<=0s", *parts).options
    option = advice_for("max-wait<=0s", *parts, add_quota=True).options[0]
    assert (option.meets_goal, option.extra_quota) == (True, {"default": {GPU: 4}})
    less = deepcopy(option.manifests)
    quotas_of(less[0])[0][1]["nominalQuota"] = 11
    assert summary(outcome_of(*parts, scenario=less, mode="replay")).wait.longest > 0


@pytest.mark.parametrize(("nodes", "said"), [([12], []), ([8, 1], ["lack 3 GPUs"]), ([], ["is unknown"])])
def test_extra_quota_is_checked_against_the_nodes(nodes, said):
    parts = (LOPSIDED[0], *LOPSIDED[2:12], *(node(f"n{gpus}", gpus) for gpus in nodes))
    option = advice_for("max-wait<=0s", *parts, add_quota=True).options[0]
    assert [text for text in ("lack 3 GPUs", "is unknown") if text in " ".join(option.trade_offs)] == said
    assert option.needs_hardware == (nodes == [8, 1])


def test_quota_is_not_held_out_as_the_cure_for_work_that_reaches_no_queue():
    advice = advice_for("max-wait<=1m", *LOPSIDED[:12], job("busy/lost", spec={"queueName": "mian"}))
    assert "1 workload never starts" in advice.verdict
    assert "cannot mend what holds 1 workload" in advice.verdict
    assert advice.options[0].gain.startswith("Mean wait of those that start: ")


def test_a_gain_that_the_later_history_does_not_bear_out_is_shown_so():
    early = [job(f"a/early-{n}", 4, at=n * 100, runtime=300) for n in range(80)]
    late = [job(f"b/late-{n}", 4, at=50_000 + n * 100, runtime=190) for n in range(36)]
    option = advice_for("mean-wait<=0s", queue("a", 8), queue("b", 8), *early, *late, levers=("quotas",)).options[0]
    assert option.unseen.before == "0 s"
    assert not option.unseen.better


def test_an_unseen_figure_for_another_quota_names_it():
    early = [job(f"a/early-{n}", 4, at=n * 100, runtime=300) for n in range(80)]
    late = [job(f"a/late-{n}", 4, at=50_000 + n * 100, runtime=500) for n in range(36)]
    option = advice_for("max-wait<=0s", queue("a", 8), *early, *late, add_quota=True).options[0]
    assert ("20 GPUs" in option.totals[0], "12 GPUs" in option.unseen_with) == (True, True)


def test_a_goal_for_one_team_shows_what_the_others_pay():
    work = [job(f"{team}/job-{n}", 4, at=n * 100, runtime=250) for team in "ab" for n in range(40)]
    option = advice_for("a:max-wait<=0s", queue("a", 8), queue("b", 8), *work, levers=("quotas",)).options[0]
    assert (option.meets_goal, option.team_summary.wait.longest) == (True, 0)
    assert any("Longest wait overall" in line for line in option.trade_offs)
    assert any("Mean wait of namespace b" in line for line in option.trade_offs)


def test_a_live_backlog_is_judged_now_when_the_goal_counts_workloads():
    advice = advice_for("waiting<=1", *BLOCKED)
    assert (advice.mode, advice.options[0].title) == ("now", "Set queueingStrategy: BestEffortFIFO on a")


def test_a_proposed_strategy_is_offered_only_on_request():
    assert "StrictFIFOPerFlavor" not in repr(advice_for("waiting<=1", *BLOCKED).options)
    assert "StrictFIFOPerFlavor" in advice_for("waiting<=1", *BLOCKED, levers=("proposed",)).options[0].title


def test_dispatch_is_searched_and_races_are_checked_on_other_seeds():
    rounds = {
        "dispatcherName": "kueue.x-k8s.io/multikueue-dispatcher-incremental",
        "incrementalDispatcherConfig": {"stepSize": 1},
    }
    parts = (
        configuration(multiKueue=rounds),
        manager("a", ["east", "west"]),
        *(job(f"a/job-{n}", 8, at=n, runtime=900) for n in range(2)),
    )
    option = advice_for("max-wait<=1m", *parts, workers={"east": queue("a", 8), "west": queue("a", 8)}).options[0]
    assert option.title == "Switch the dispatcher to all-at-once"
    assert [each.meets_goal for each in option.seeds] == [True, True]


def test_it_finds_a_way_out_of_a_loop():
    advice = advice_for("never-started<=0", LOOP)
    assert advice.baseline.livelock
    assert advice.options
    assert not any(each.summary.livelock for each in advice.options)


@pytest.mark.parametrize(
    ("goal", "cause"), [("cost<1", "no figure for cost"), ("nobody:waiting<1", "no workload belongs")]
)
def test_a_goal_that_cannot_be_measured_is_refused(goal, cause):
    with pytest.raises(InputError, match=cause):
        advice_for(goal, *BLOCKED)
