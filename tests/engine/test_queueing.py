from tests.builders import GPU, cohort, condition, job, kube, local_queue, queue, replay, running, simulate, when

POOLS = {"b200": 8, "b300": 8}
HEAD_OF_LINE = running("q/busy", 4, on="b300") + job("q/head", 8, on="b300", at=1) + job("q/small", 1, on="b200", at=2)


def test_strict_fifo_holds_a_job_behind_the_head_though_its_flavor_is_idle():
    result = simulate(queue("q", POOLS, strict=True), HEAD_OF_LINE)
    reason = result["small"].reason
    assert (reason.code, reason.blockedBy, reason.wouldFit) == ("BlockedByHead", "q/head", True)
    assert (result["head"].position, result["small"].position) == (0, 1)


def test_best_effort_fifo_passes_over_the_head():
    result = simulate(queue("q", POOLS), HEAD_OF_LINE)
    assert result.named("running") == {"busy", "small"}


def test_best_effort_fifo_starves_a_large_job_while_small_ones_keep_coming():
    stream = [job(f"q/small-{i}", 4, at=10 * i, runtime=15) for i in range(20)]
    starts = [
        replay(queue("q", 8, strict=strict), job("q/large", 8, at=1), *stream)["large"].starts
        for strict in (True, False)
    ]
    assert starts == [[15], [205]]


def test_the_order_is_priority_then_age_then_uid():
    jobs = (
        job("q/z", at=0)
        + job("q/b", at=1, meta={"uid": "2"})
        + job("q/c", at=1, meta={"uid": "1"})
        + job("q/u", at=9, priority=1)
    )
    result = simulate(queue("q", 0), jobs)
    assert sorted(result, key=lambda name: result[name].position) == ["u", "z", "c", "b"]


def test_workloads_that_share_a_uid_are_both_admitted():
    twins = job("q/a", meta={"uid": "same"}) + job("q/b", meta={"uid": "same"})
    assert replay(queue("q", 1), twins).named("finished") == {"a", "b"}


def test_a_preemptor_goes_ahead_of_a_higher_priority_that_cannot_fit():
    policy = {"withinClusterQueue": "LowerPriority"}
    result = replay(
        queue("q", 4, preemption=policy),
        job("q/low", 4),
        job("q/mid", 4, at=1, priority=1),
        job("q/huge", 9, at=1, priority=2),
    )
    assert (result["mid"].starts, result["low"].starts, result["huge"].reason.never) == ([1], [0, 101], True)


def test_a_rejected_namespace_does_not_block_a_strict_queue():
    selector = {"matchLabels": {"kubernetes.io/metadata.name": "q"}}
    result = simulate(
        queue("q", 8, strict=True, namespaceSelector=selector),
        local_queue("other", "q"),
        job("other/stray"),
        job("q/own", at=1),
    )
    assert (result["stray"].reason.code, result["stray"].position, result["own"].state) == (
        "NamespaceMismatch",
        0,
        "running",
    )


def test_an_absent_selector_matches_no_namespace():
    assert "no namespaceSelector" in simulate(queue("q", 8, namespaceSelector=None), job("q/a"))["a"].reason.message


def test_a_workload_without_a_queue_has_no_position():
    result = simulate(queue("q", 8), local_queue("lost", "nowhere"), job("lost/a"), job("typo/b"))
    assert [(each.position, each.reason.code) for each in result.values()] == [
        (None, "ClusterQueueMissing"),
        (None, "LocalQueueMissing"),
    ]


def test_a_gated_or_held_workload_is_not_in_line():
    gated = job("q/gated", meta={"annotations": {"kueue.x-k8s.io/admission-gated-by": "example.com/gate"}})
    held = job("q/held", status={"conditions": [condition("QuotaReserved", status="False", reason="OnHold")]})
    result = simulate(queue("q", 8), gated, held)
    assert {name: (each.reason.code, each.position) for name, each in result.items()} == {
        "gated": ("Gated", None),
        "held": ("OnHold", None),
    }


def test_a_workload_in_back_off_keeps_its_position_but_blocks_nobody():
    resting = job("q/resting", status={"requeueState": {"count": 1, "requeueAt": when(60)}})
    parts = (queue("q", 8, strict=True), resting, job("q/next", at=1))
    now, later = simulate(*parts, at=10), simulate(*parts, at=10, mode="forecast")
    assert (now["resting"].reason.code, now["resting"].position, now["next"].state) == ("Backoff", 0, "running")
    assert later["resting"].starts == [50]


def test_an_eviction_by_a_check_is_the_new_queue_time():
    sent_back = job("q/old", status={"conditions": [condition("Evicted", 50, reason="AdmissionCheck")]})
    preempted = job("q/victim", at=1, status={"conditions": [condition("Evicted", 50, reason="Preempted")]})
    result = simulate(queue("q", 0), sent_back, preempted, job("q/newer", at=20))
    assert [result[name].position for name in ("victim", "newer", "old")] == [0, 1, 2]


def test_stop_policies():
    work = running("q/runs") + job("q/waits", at=1)
    held, drained = (simulate(queue("q", 8, stopPolicy=policy), work) for policy in ("Hold", "HoldAndDrain"))
    assert (held.named("running"), held["waits"].reason.code) == ({"runs"}, "ClusterQueueInactive")
    assert (drained.named("pending"), drained["runs"].ends) == ({"runs", "waits"}, [(0, "evicted")])


def test_a_stopped_queue_still_lends():
    result = simulate(queue("idle", 8, cohort="c", stopPolicy="Hold"), queue("q", 0, cohort="c"), job("q/a", 8))
    assert result["a"].state == "running"


def test_a_circle_of_cohorts_admits_nothing():
    circle = kube("Cohort", "x", spec={"parentName": "y"}) + kube("Cohort", "y", spec={"parentName": "x"})
    assert "own ancestor" in simulate(circle, queue("q", 8, cohort="x"), job("q/a"))["a"].reason.message


def test_unlimited_quota_absorbs_any_request():
    result = simulate(
        queue("q", "9223372036854775807"), job("q/a", requests={GPU: "1E"}), job("q/b", requests={GPU: "2E"})
    )
    assert result.named("running") == {"a", "b"}


def test_a_missing_namespace_blocks_a_strict_queue():
    parts = queue("q", 8, strict=True) + kube("Namespace", "q", "v1") + local_queue("gone", "q")
    assert simulate(parts, job("gone/stray"), job("q/own", at=1))["own"].reason.blockedBy == "gone/stray"


def test_now_takes_in_what_was_created_after_the_stated_moment_and_a_forecast_waits_for_it():
    starts = [simulate(queue("q", 1), job("q/a", at=50), mode=mode, at=0)["a"].starts for mode in ("now", "forecast")]
    assert starts == [[0], [50]]


def test_the_seed_breaks_a_full_tie_between_queues():
    parts = cohort("c", 1), queue("a", 0, cohort="c"), queue("b", 0, cohort="c"), job("a/a"), job("b/b")
    assert {name for seed in range(12) for name in simulate(*parts, seed=seed).named("running")} == {"a", "b"}


def test_a_line_with_hundreds_of_sizes_still_finds_the_first_that_fits():
    holders = job("q/stays", 500, runtime=5000), job("q/goes", 500, runtime=1000)
    shrinking = (job(f"q/of-{gpus}", gpus, at=800 - gpus) for gpus in range(480, 800))
    assert replay(queue("q", 1000), *holders, *shrinking, horizon=1000).named("running") == {"stays", "of-500"}
