"""Fair sharing between the queues of a cohort. Unless a test gives them quota, all that they use is borrowed."""

import pytest

from tests.builders import GPU, cohort, configuration, job, queue, running, simulate, together

FINAL, INITIAL = "LessThanOrEqualToFinalShare", "LessThanInitialShare"
RECLAIM = {"reclaimWithinCohort": "Any"}


def fair(*parts, strategies=(FINAL, INITIAL)):
    return simulate(configuration(fairSharing={"preemptionStrategies": strategies}), *parts)


def member(name, gpus=0, weight=1, cohort="c", **spec):
    return queue(name, gpus, cohort=cohort, fairSharing={"weight": weight}, **spec)


def last_gpu(*parts, priority=0):
    """Who gets the one that is left. Where shares tie, it goes to a, which asked first."""
    result = fair(*parts, job("a/a", at=1), job("b/b", at=2, priority=priority))
    (name,) = result.named("running") & {"a", "b"}
    return name


@pytest.mark.parametrize(
    ("weight", "held", "priority", "winner"),
    [(1, 1, 0, "a"), (1, 1, 1, "b"), (1, 2, 0, "b"), (2, 2, 1, "a"), (0, 0, 0, "b")],
    ids=["older", "higher priority", "lower share", "twice the weight", "no weight"],
)
def test_who_is_admitted_first(weight, held, priority, winner):
    work = running("a/held-a", held) + running("b/held-b")
    assert last_gpu(cohort("c", held + 2), member("a", weight=weight), member("b"), work, priority=priority) == winner


def test_shares_are_compared_unrounded():
    work = running("a/held-a", 5001) + running("b/held-b", 5000) + running("x/rest", 999)
    assert last_gpu(cohort("c", 11001), member("a"), member("b"), member("x"), work) == "b"


def test_what_is_borrowed_adds_up_over_flavors():
    pools = {"default": 0, "other": 0}
    work = running("a/one", 2) + running("a/two", 2, on="other") + running("b/three", 3)
    assert last_gpu(cohort("c", {"default": 6, "other": 2}), member("a", pools), member("b", pools), work) == "b"


@pytest.mark.parametrize(("weight", "winner"), [(1, "b"), (3, "a")])
def test_a_queue_competes_with_the_share_of_its_whole_branch(weight, winner):
    left = cohort("left", None, "c", fairSharing={"weight": weight}) + member("a", cohort="left")
    work = running("sibling/held", 3) + running("b/held-b")
    assert last_gpu(cohort("c", 5), left, member("sibling", cohort="left"), member("b"), work) == winner


def test_a_request_within_nominal_quota_goes_before_a_lower_share():
    both = together(default={GPU: 1, "cpu": 0})
    cpus = running("b/cpus")
    cpus[0]["status"]["admission"]["podSetAssignments"][0] |= {
        "flavors": {"cpu": "default"},
        "resourceUsage": {"cpu": 8},
    }
    pool = member("pool", resourceGroups=together(default={GPU: 1, "cpu": 8}))
    assert last_gpu(pool, member("a"), member("b", resourceGroups=both), cpus, running("pool/held")) == "b"


@pytest.mark.parametrize("strategies", [[FINAL], [INITIAL], [FINAL, INITIAL]])
def test_nobody_is_preempted_to_swap_equal_shares(strategies):
    parts = cohort("c", 2), member("a", preemption=RECLAIM), member("b"), running("b/held", 2), job("a/new", 2, at=1)
    assert fair(*parts, strategies=strategies).victims_of("a/new") == set()


@pytest.mark.parametrize(("strategies", "victim"), [([FINAL, INITIAL], "small"), ([INITIAL], "large")])
def test_the_final_share_passes_over_a_victim_that_would_leave_its_queue_behind(strategies, victim):
    held = running("b/large", 3) + running("b/small", 2, priority=1) + running("a/own")
    parts = cohort("c", 6), member("a", preemption=RECLAIM), member("b"), held, job("a/new", 2, at=1)
    assert fair(*parts, strategies=strategies).victims_of("a/new") == {victim}


@pytest.mark.parametrize(("held", "victim"), [(2, "of-b"), (1, "of-x")], ids=["higher share", "lower priority"])
def test_which_borrower_gives_back(held, victim):
    work = running("b/of-b", held, priority=1) + running("x/of-x")
    queues = member("a", held + 1, preemption=RECLAIM), member("b"), member("x")
    assert fair(*queues, work, job("a/new", at=1)).victims_of("a/new") == {victim}


def test_on_equal_shares_a_cohort_gives_back_before_a_queue():
    queues = member("a", 2, preemption=RECLAIM), member("b"), cohort("left", None, "c"), member("x", cohort="left")
    work = running("b/of-b") + running("x/of-x", priority=1)
    assert fair(*queues, work, job("a/new", at=1)).victims_of("a/new") == {"of-x"}


def test_the_preemptor_is_judged_by_the_share_of_its_branch():
    lower = {"reclaimWithinCohort": "LowerPriority"}
    left = cohort("left", None, "c"), member("a", cohort="left", preemption=lower), member("sibling", cohort="left")
    work = running("sibling/held", 3, priority=9) + running("b/one") + running("b/two")
    assert fair(cohort("c", 5), *left, member("b"), work, job("a/new", at=1, priority=1)).victims_of("a/new") == set()


def test_the_work_of_a_stopped_queue_cannot_be_reclaimed():
    queues = member("a", 1, preemption=RECLAIM), member("b", stopPolicy="Hold")
    assert fair(*queues, running("b/guest"), job("a/new", at=1)).named("running") == {"guest"}


def test_on_equal_shares_the_older_goes_first_whatever_its_queue():
    result = fair(cohort("c", 1), member("a"), member("b"), job("a/newer", at=1), job("b/older"))
    assert result.named("running") == {"older"}


def test_shares_are_worked_out_again_after_each_admission_of_a_cycle():
    left = cohort("left", None, "c"), member("a", cohort="left"), member("b", cohort="left")
    result = fair(cohort("c", 2), *left, member("x"), job("a/first"), job("b/sibling", at=1), job("x/other", at=2))
    assert result.named("running") == {"first", "other"}


def test_on_equal_shares_the_lower_priority_is_taken_whatever_its_queue():
    queues = member("a", 2, preemption=RECLAIM), member("b"), member("x")
    work = running("b/of-b"), running("x/of-x", priority=1)
    assert fair(*queues, *work, job("a/new", at=1)).victims_of("a/new") == {"of-b"}


def test_a_queue_that_is_back_within_its_quota_loses_no_more():
    lower = {"reclaimWithinCohort": "LowerPriority"}
    work = running("b/one"), running("b/two"), running("x/high", priority=9), job("a/new", 2, at=1, priority=1)
    assert fair(member("a", 2, preemption=lower), member("b", 1), member("x"), *work).victims_of("a/new") == set()


@pytest.mark.parametrize(("gpus", "victims"), [(1, {"low"}), (2, set())])
def test_a_queue_without_a_cohort_preempts_its_own(gpus, victims):
    alone = queue("a", 2, preemption={"withinClusterQueue": "LowerPriority"})
    work = running("a/low"), running("a/high", priority=9), job("a/new", gpus, at=1, priority=1)
    assert fair(alone, *work).victims_of("a/new") == victims


def test_a_queue_within_its_quota_preempts_its_own_where_it_may_not_reclaim():
    a = member("a", 2, preemption={"withinClusterQueue": "LowerPriority"})
    result = fair(a, member("b"), running("a/low"), running("b/guest"), job("a/new", at=1, priority=1))
    assert result.victims_of("a/new") == {"low"}
