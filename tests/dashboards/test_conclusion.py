"""The sentence that the overview opens with."""

import json

from dispatch.analysis.explaining.situation import run_conclusion
from dispatch.analysis.report import build_report
from tests.builders import flavor, job, kube, manager, outcome_of, queue, running
from tests.dashboards.inputs import HEAD_OF_LINE, LOOP


def conclude(*parts, **options):
    report = build_report(outcome_of(*parts, **options))
    return run_conclusion(report.tables.__getitem__, report.summary, json.loads(report.documents["about"]))


def test_idle_quota_behind_a_head_leaves_out_what_the_head_is_saving_up():
    found = conclude(HEAD_OF_LINE)
    assert found.sentence == "2 workloads wait behind gpu/head while 16 b200 GPUs are idle."
    assert found.details == [
        "Each would fit now.",
        "1 more behind it would not.",
        "gpu/head is 6 GPUs short on b300, and gpu does not preempt.",
        "It is saving up the other 2 GPUs that they could use.",
    ]


def test_a_blocker_may_be_in_another_queue():
    owner = queue("owner", 8, strict=True, cohort="c", preemption={"reclaimWithinCohort": "LowerPriority"})
    found = conclude(
        owner, queue("guest", 0, cohort="c"), running("owner/one", 4), job("owner/two", 8), job("guest/small", at=1)
    )
    assert found.sentence == "1 workload waits behind owner/two while 4 default GPUs are idle."


def test_a_full_cluster_names_the_flavor_and_those_that_wait_in_vain():
    found = conclude(
        queue("a", {"h100": 8}), running("a/one", 8, on="h100"), job("a/two"), job("a/three"), job("a/huge", 9)
    )
    assert found.sentence == "3 workloads wait, 2 of them for quota: all 8 h100 GPUs are in use."
    assert "1 workload can never be admitted." in found.details


def test_a_head_that_can_never_start_is_named():
    found = conclude(
        queue("a", 8, strict=True), running("a/one", 8), job("a/huge", 9), job("a/x", at=1), job("a/y", at=2)
    )
    assert found.sentence == "2 workloads wait behind a/huge, which can never be admitted."


def test_a_healthy_cluster():
    assert (
        conclude(queue("a", 8), running("a/one", 6)).sentence
        == "Nothing waits. 1 workload runs, and 6 of 8 GPUs are in use."
    )


def test_configuration_without_workloads():
    sentence = conclude(queue("a", 8), queue("b", 4)).sentence
    assert sentence == "There are no workloads in this input. 2 ClusterQueues have quota for 12 GPUs on default."


def test_configuration_that_could_admit_nothing():
    found = conclude([each for each in queue("a", 8) + flavor("other") if each["metadata"]["name"] != "default"])
    assert found.sentence == "There are no workloads in this input. 1 ClusterQueue could admit nothing."
    assert "its flavor default does not exist" in found.details[0]


def test_nothing_to_schedule():
    assert "nothing to schedule" in conclude(kube("ResourceFlavor", "alone")).sentence


def test_a_fleet_counts_what_is_idle_on_the_workers_and_not_on_the_manager():
    workers = {"near": queue("a", 8) + running("a/local", 8), "far": queue("a", 8) + running("a/other", 6)}
    found = conclude(manager("a", list(workers)), job("a/one", 4), workers=workers)
    assert found.sentence == "1 workload waits for a worker cluster while 2 GPUs are idle on far."


def test_a_livelock_names_its_workloads_and_settings():
    found = conclude(LOOP)
    assert found.sentence.startswith("Preemption goes in a circle: ")
    assert found.workloads and all(key in found.sentence for key in found.workloads)
    assert "reclaimWithinCohort" in found.details[0]


def test_a_run_gives_no_times_that_rest_on_the_default_runtime():
    def sentence(runtime):
        return conclude(queue("a", 1), *(job(f"a/j{n}", runtime=runtime) for n in range(3)), mode="replay").sentence

    assert sentence(60) == "All 3 workloads get to run; half wait 1 min or less, and the longest wait is 2 min."
    assert sentence(None) == "All 3 workloads get to run."


def test_several_full_flavors_follow_the_noun():
    holders = (running("a/one", 8, on="a100"), running("a/two", 8, on="h100"))
    found = conclude(queue("a", {"a100": 8, "h100": 8}), *holders, job("a/three"))
    assert found.sentence == "1 workload waits for quota: all 16 GPUs on a100 and h100 are in use."


def test_a_count_of_some_of_the_quota_says_so():
    found = conclude(queue("a", {"h100": 8}), queue("b", {"h100": 4}), running("a/one", 8, on="h100"), job("a/two"))
    assert found.sentence == "1 workload waits for quota: within its reach, all 8 h100 GPUs are in use."
