"""Who goes when a workload preempts, without fair sharing."""

import pytest

from tests.builders import cohort, condition, job, queue, replay, running, simulate

OWN = {"withinClusterQueue": "LowerPriority"}
ANY = OWN | {"reclaimWithinCohort": "Any"}
NEW = job("a/new", at=20, priority=5)


def while_borrowing(**limit):
    return ANY | {"borrowWithinCohort": {"policy": "LowerPriority", **limit}}


@pytest.mark.parametrize(("mode", "holder"), [("now", running), ("replay", job)])
@pytest.mark.parametrize(
    ("victim", "spared"),
    [
        ({"at": 0}, {"at": 1, "priority": 1}),
        ({"at": 1}, {"at": 0}),
        ({"meta": {"uid": "1"}}, {"meta": {"uid": "2"}}),
    ],
    ids=["lower priority", "later reservation", "smaller uid"],
)
def test_the_order_of_victims(mode, holder, victim, spared):
    held = holder("a/victim", **victim) + holder("a/spared", **spared)
    assert simulate(queue("a", 2, preemption=OWN), held, NEW, mode=mode).victims_of("a/new") == {"victim"}


def test_the_last_to_get_quota_goes_first_though_it_is_older():
    work = job("a/short", 2, runtime=10), job("a/waited", 2, at=1), job("a/overtook", at=2)
    assert replay(queue("a", 3, preemption=OWN), *work, NEW).victims_of("a/new") == {"waited"}


def test_a_recorded_victim_is_ranked_by_its_reservation_and_not_by_its_admission():
    checked = running("a/checked")
    checked[0]["status"]["conditions"][1] = condition("Admitted", 9)
    result = simulate(queue("a", 2, preemption=OWN), checked, running("a/later", at=5), NEW)
    assert result.victims_of("a/new") == {"later"}


@pytest.mark.parametrize(("created", "victims"), [(4, {"peer"}), (5, set()), (6, set())])
def test_an_equal_priority_is_preempted_only_if_it_is_strictly_newer(created, victims):
    a = queue("a", 1, preemption={"withinClusterQueue": "LowerOrNewerEqualPriority"})
    assert simulate(a, running("a/peer", at=5), job("a/new", at=created)).victims_of("a/new") == victims


@pytest.mark.parametrize(("priority", "victims"), [(4, {"guest"}), (5, set())])
@pytest.mark.parametrize(
    ("policy", "nominal"),
    [({"reclaimWithinCohort": "LowerPriority"}, 1), (while_borrowing(), 0)],
    ids=["owns", "borrows"],
)
def test_lower_priority_means_strictly_lower(policy, nominal, priority, victims):
    queues = cohort("c", 1 - nominal) + queue("a", nominal, cohort="c", preemption=policy) + queue("b", 0, cohort="c")
    assert simulate(queues, running("b/guest", priority=priority), NEW).victims_of("a/new") == victims


def test_a_borrower_goes_before_the_queues_own_work_of_lower_priority():
    queues = queue("a", 2, cohort="c", preemption=ANY) + queue("b", 0, cohort="c")
    assert simulate(queues, running("a/own"), running("b/guest", priority=3), NEW).victims_of("a/new") == {"guest"}


def test_the_work_of_a_stopped_queue_cannot_be_reclaimed():
    queues = queue("a", 1, cohort="c", preemption=ANY) + queue("b", 0, cohort="c", stopPolicy="Hold")
    assert simulate(queues, running("b/guest"), NEW).named("running") == {"guest"}


@pytest.mark.parametrize(
    ("policy", "nominal", "lent", "victims"),
    [
        (ANY, 4, 1, {"guest", "small"}),
        (while_borrowing(maxPriorityThreshold=-1), 4, 1, {"large"}),
        (ANY, 3, 3, {"small"}),
    ],
    ids=["ends within nominal if it can", "borrows first where it may", "borrows once it is at nominal"],
)
def test_whether_a_preemptor_borrows_or_gets_back_within_its_quota(policy, nominal, lent, victims):
    queues = cohort("c", lent) + queue("a", nominal, cohort="c", preemption=policy) + queue("b", 0, cohort="c")
    held = running("a/small") + running("a/large", 2, priority=1) + running("b/guest", 2)
    assert simulate(queues, held, job("a/new", 2, at=1, priority=5)).victims_of("a/new") == victims


@pytest.mark.parametrize("policy", [ANY, while_borrowing()])
def test_a_cohort_takes_its_quota_back_from_outsiders_before_it_turns_on_its_own(policy):
    left = cohort("left", 2, "root") + queue("a", 0, cohort="left", preemption=policy) + queue("b", 0, cohort="left")
    held = running("b/sibling") + running("far/outsider", priority=3)
    assert simulate(left, queue("far", 0, cohort="root"), held, NEW).victims_of("a/new") == {"outsider"}


def test_a_branch_loses_work_only_until_it_is_back_within_its_quota():
    queues = queue("a", 2, cohort="root", preemption=ANY) + queue("b", 0, cohort="left") + queue("c", 0, cohort="root")
    held = running("b/first") + running("b/second", at=1) + running("c/high", priority=3)
    result = simulate(cohort("left", 1, "root"), queues, held, job("a/new", 2, at=2))
    assert result.victims_of("a/new") == {"second", "high"}


def test_borrowers_near_and_far_go_in_one_order():
    left = cohort("left", None, "root") + queue("a", 2, cohort="left", preemption=ANY) + queue("b", 0, cohort="left")
    held = running("b/near", priority=1) + running("c/far")
    assert simulate(left, queue("c", 0, cohort="root"), held, NEW).victims_of("a/new") == {"far"}


def test_trimming_spares_the_higher_priority_of_two_that_would_each_do():
    held = running("a/low") + running("a/mid", priority=1) + running("a/large", 2, priority=2)
    result = simulate(queue("a", 4, preemption=OWN), held, job("a/new", 3, at=1, priority=5))
    assert result.victims_of("a/new") == {"low", "large"}


def test_a_victim_keeps_its_place_in_the_queue():
    result = replay(queue("a", 1, preemption=OWN), job("a/victim"), job("a/waiting", at=1), NEW)
    assert (result["victim"].starts, result["waiting"].starts) == ([0, 120], [220])


@pytest.mark.parametrize(
    ("count", "least", "victims", "admitted"),
    [(4, 1, {"low"}, 4), (9, 1, {"low"}, 4), (9, 4, {"low"}, 4), (9, 5, set(), None)],
)
def test_a_workload_that_may_shrink_would_rather_preempt(count, least, victims, admitted):
    new = job("a/new", count=count, minCount=least, at=1, priority=1)
    result = simulate(queue("a", 4, preemption=OWN), running("a/low", 3), new)
    counts = [each["podSets"]["main"]["count"] for each in result["new"].admissions]
    assert (result.victims_of("a/new"), counts) == (victims, [admitted] if admitted else [])


def test_of_two_heads_that_choose_the_same_victim_only_the_first_evicts_it():
    owners = queue("a", 1, cohort="c", preemption=ANY) + queue("b", 1, cohort="c", preemption=ANY)
    work = running("guest/wide", 2), job("a/first", at=1), job("b/second", at=2)
    result = simulate(owners, queue("guest", 0, cohort="c"), *work)
    assert (result.victims_of("a/first"), result.named("running")) == ({"wide"}, {"first", "second"})


@pytest.mark.parametrize(("strict", "first"), [(False, "preemptor"), (True, "huge")])
def test_a_preemptor_that_lost_the_room_stays_first_unless_the_queue_is_strict(strict, first):
    a = queue("a", 0, cohort="c", strict=strict, preemption=while_borrowing())
    work = job("a/low"), job("b/owner", at=1, priority=9), job("a/preemptor", at=2, priority=1)
    result = replay(a, queue("b", 1, cohort="c"), *work, job("a/huge", 9, at=3, priority=5), horizon=5)
    assert (result.named("running"), result[first].position) == ({"owner"}, 0)


def test_a_borrower_above_the_threshold_is_still_taken_by_one_that_ends_within_its_quota():
    queues = queue("a", 2, cohort="c", preemption=while_borrowing(maxPriorityThreshold=0)) + queue("b", 0, cohort="c")
    work = running("a/own"), running("b/guest", priority=1), job("a/new", 2, at=1, priority=5)
    assert simulate(queues, *work).victims_of("a/new") == {"own", "guest"}


def test_to_be_preempted_by_one_arrival_after_another_is_no_loop():
    stream = [job(f"a/urgent-{n}", at=10 * n + 5, runtime=1, priority=1) for n in range(60)]
    result = replay(queue("a", 1, preemption=OWN), job("a/patient"), *stream)
    assert (result.livelock, len(result["patient"].starts), result["patient"].state) == (None, 61, "finished")
