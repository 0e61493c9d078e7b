import pytest

from tests.builders import (
    GPU,
    configuration,
    groups,
    job,
    kube,
    local_queue,
    outcome_of,
    pod_set,
    queue,
    running,
    simulate,
)

CPU_QUEUE = queue("q", 0, resourceGroups=groups(100, resource="cpu"))


def container(**resources):
    return {"name": "c", "resources": resources}


def totals(*parts):
    ((_, workload),) = outcome_of(CPU_QUEUE, *parts).workloads()
    return workload.demand.totals


def limit_range(**limit):
    return kube("LimitRange", "defaults", "v1", {"namespace": "q"}, spec={"limits": [{"type": "Container", **limit}]})


def test_init_containers_sidecars_and_overhead():
    pod = {
        "containers": [container(requests={"cpu": 1}), container(requests={"cpu": "500m"})],
        "initContainers": [
            container(requests={"cpu": "250m"}) | {"restartPolicy": "Always"},
            container(requests={"cpu": 2}),
        ],
        "runtimeClassName": "kata",
    }
    runtime_class = kube(
        "RuntimeClass", "kata", "node.k8s.io/v1", handler="kata", overhead={"podFixed": {"cpu": "100m"}}
    )
    assert totals(runtime_class, job("q/a", count=3, pod=pod)) == {"cpu": 7050}


def test_a_pod_level_request_replaces_the_containers():
    assert totals(job("q/a", requests={"cpu": 1}, pod={"resources": {"limits": {"cpu": 3}}})) == {"cpu": 3000}


@pytest.mark.parametrize(
    ("limit", "resources", "charged"),
    [
        ({"defaultRequest": {"cpu": 1}}, {"limits": {"cpu": 4}}, 1000),
        ({"default": {"cpu": 2}}, {}, 2000),
        ({"max": {"cpu": 8}}, {}, 8000),
        ({"min": {"cpu": "100m"}}, {}, 100),
        ({"defaultRequest": {"memory": 0}}, {"limits": {"cpu": 4}}, 4000),
    ],
)
def test_limit_range_defaults(limit, resources, charged):
    assert totals(limit_range(**limit), job("q/a", pod={"containers": [container(**resources)]}))["cpu"] == charged


@pytest.mark.parametrize(
    ("limit", "resources", "code"),
    [
        ({"max": {"cpu": 2}}, {"requests": {"cpu": 1}, "limits": {"cpu": 3}}, "AboveLimitRange"),
        ({"min": {"cpu": 2}}, {"requests": {"cpu": 1}}, "BelowLimitRange"),
        ({"default": {"cpu": 1}}, {"requests": {"cpu": 2}}, "RequestAboveLimit"),
        ({"type": "Pod", "max": {"cpu": 1}}, {"requests": {"cpu": 2}}, "AboveLimitRange"),
    ],
)
def test_a_workload_outside_its_limit_range_can_never_be_admitted(limit, resources, code):
    reason = simulate(CPU_QUEUE, limit_range(**limit), job("q/a", pod={"containers": [container(**resources)]}))[
        "a"
    ].reason
    assert (reason.code, reason.never) == (code, True)


def test_an_invalid_head_blocks_a_strict_queue_only():
    jobs = job("q/bad", pod={"containers": [container(requests={GPU: 2}, limits={GPU: 1})]}) + job("q/good", at=1)
    assert [simulate(queue("q", 8, strict=strict), jobs)["good"].state for strict in (True, False)] == [
        "pending",
        "running",
    ]


def test_transformations_multiply_and_round_up_once():
    rule = {"input": "example.com/vgpu-memory", "strategy": "Replace", "multiplyBy": GPU, "outputs": {"cpu": "1500u"}}
    settings = configuration(resources={"transformations": [rule], "excludeResourcePrefixes": ["ephemeral"]})
    requests = {"example.com/vgpu-memory": 3, GPU: 1, "ephemeral-storage": "1Gi"}
    assert totals(settings, job("q/a", count=2, requests=requests)) == {GPU: 2, "cpu": 10}


def test_an_uncovered_resource_refuses_unless_it_is_zero_or_ignored():
    jobs = job("q/some", requests={"cpu": 1, GPU: 1}) + job("q/zero", requests={"cpu": 1, GPU: 0})
    ignoring = configuration(resources={"quotaCheckStrategy": "IgnoreUndeclared"})
    assert simulate(CPU_QUEUE, jobs).named("running") == {"zero"}
    assert simulate(CPU_QUEUE, ignoring, jobs).named("running") == {"some", "zero"}


def test_pods_are_counted_where_the_queue_covers_them():
    pods = queue("q", 0, resourceGroups=groups(3, resource="pods"))
    assert simulate(pods, job("q/a", count=2, requests={}), job("q/b", at=1, count=2, requests={})).named(
        "running"
    ) == {"a"}


def test_reclaimable_pods_free_quota():
    wide = running("q/wide", 2, count=4, status={"reclaimablePods": [{"name": "main", "count": 3}]})
    wide[0]["status"]["admission"]["podSetAssignments"][0] |= {"count": 4, "resourceUsage": {GPU: 8}}
    assert simulate(queue("q", 8), wide, job("q/fits", 6, at=1), job("q/not", 1, at=2)).named("running") == {
        "wide",
        "fits",
    }


def test_partial_admission_takes_as_many_pods_as_fit():
    admission = simulate(queue("q", 7), job("q/a", count=10, minCount=4))["a"].admissions[0]
    assert admission["podSets"]["main"]["count"] == 7


def test_a_pod_set_whose_requests_are_all_ignored_must_come_last():
    parts = queue("q", 8) + configuration(resources={"quotaCheckStrategy": "IgnoreUndeclared"})
    head, workers = pod_set(name="head", requests={"cpu": 1}), pod_set(name="workers")
    result = simulate(
        parts,
        job("q/first", pod_sets=[head, workers]),
        job("q/last", pod_sets=[workers, head]),
        job("q/empty", pod_sets=[pod_set(name="head", requests={}), workers]),
    )
    assert result.named("running") == {"last", "empty"}
    assert (result["first"].reason.code, result["first"].reason.never) == ("RequestsAllDropped", True)


def test_a_runtime_class_adds_its_overhead_unless_the_pod_states_one():
    kata = kube("RuntimeClass", "kata", "node.k8s.io/v1", handler="kata", overhead={"podFixed": {"cpu": "60"}})

    def state(**pod):
        return simulate(CPU_QUEUE, kata, job("q/a", requests={"cpu": 50}, pod=pod))["a"].state

    assert state(runtimeClassName="kata") == "pending"
    assert state(runtimeClassName="kata", overhead={"cpu": 1}) == state(runtimeClassName="absent") == "running"


def test_a_sidecar_runs_beside_the_containers():
    sidecar = container(requests={"cpu": 1}) | {"restartPolicy": "Always"}
    assert totals(job("q/a", requests={"cpu": 2}, pod={"initContainers": [sidecar]})) == {"cpu": 3000}


def test_a_pod_level_request_counts_only_for_cpu_memory_and_huge_pages():
    asked = dict.fromkeys(["memory", "hugepages-2Mi", GPU], 1)
    whole = {"resources": {"requests": dict.fromkeys(asked, 4)}}
    assert totals(job("q/a", requests=asked, pod=whole)) == {"memory": 4, "hugepages-2Mi": 4, GPU: 1}


@pytest.mark.parametrize("kind", ["containers", "initContainers"])
@pytest.mark.parametrize(("cpus", "state"), [(1, "pending"), (2, "running"), (4, "running"), (5, "pending")])
def test_the_tightest_bounds_of_a_namespace_hold_for_every_container(kind, cpus, state):
    bounds = [{"type": "Container", "min": {"cpu": least}, "max": {"cpu": most}} for least, most in [(2, 4), (1, 8)]]
    limits = kube("LimitRange", "bounds", "v1", {"namespace": "q"}, spec={"limits": bounds})
    pod = {"containers": [container(requests={"cpu": 3})]}
    pod[kind] = [container(requests={"cpu": cpus}, limits={"cpu": cpus})]
    assert simulate(CPU_QUEUE, limits, job("q/a", pod=pod))["a"].state == state


@pytest.mark.parametrize(
    ("rules", "charged"),
    [
        ([{"input": "a", "outputs": {"credits": 2}}], {"a": 1, "b": 3, "credits": 2}),
        ([{"input": "a", "outputs": {"b": 2}, "strategy": "Replace"}], {"b": 5}),
        ([{"input": name, "outputs": {"credits": 2}} for name in "ab"], {"a": 1, "b": 3, "credits": 8}),
        ([{"input": "a", "outputs": {"b": -2}}], {"a": 1, "b": 3}),
        ([{"input": "a", "outputs": {"credits": 2}, "multiplyBy": "b"}], {"a": 1, "b": 3, "credits": 6}),
        ([{"input": "a", "outputs": {"credits": 2}, "multiplyBy": "excluded"}], {"a": 1, "b": 3, "credits": 2}),
        ([{"input": "excluded", "outputs": {"credits": 2}}], {"a": 1, "b": 3}),
    ],
    ids=["retains", "replaces", "sums", "never subtracts", "multiplies", "not by the excluded", "not of the excluded"],
)
def test_a_transformation(rules, charged):
    settings = configuration(resources={"transformations": rules, "excludeResourcePrefixes": ["excluded"]})
    assert totals(settings, job("q/a", requests={"a": 1, "b": 3, "excluded": 7})) == charged


@pytest.mark.parametrize("left_out", [["count"], ["resourceUsage"], ["count", "resourceUsage"]])
def test_what_a_recorded_admission_leaves_out_is_taken_from_the_spec(left_out):
    wide = running("q/wide", 2, count=3)
    recorded = {"name": "main", "count": 3, "flavors": {GPU: "default"}, "resourceUsage": {GPU: 6}}
    wide[0]["status"]["admission"]["podSetAssignments"] = [{k: v for k, v in recorded.items() if k not in left_out}]
    result = simulate(queue("q", 8), wide, job("q/fits", 2, at=1), job("q/not", at=2))
    assert (result.named("pending"), result["wide"].admissions[0]["podSets"]["main"]["count"]) == ({"not"}, 3)


def test_a_limit_range_for_volumes_does_not_concern_pods():
    bounds = [{"type": "PersistentVolumeClaim", "max": {"cpu": 1}}, {"type": "Container", "default": {"cpu": 2}}]
    limits = kube("LimitRange", "bounds", "v1", {"namespace": "q"}, spec={"limits": bounds})
    assert totals(limits, job("q/a", requests={})) == {"cpu": 2000}
    assert simulate(CPU_QUEUE, limits, job("q/a", requests={}))["a"].state == "running"


def test_one_invalid_pod_set_spoils_the_workload():
    bad = pod_set(name="bad", pod={"containers": [container(requests={GPU: 2}, limits={GPU: 1})]})
    assert simulate(queue("q", 8), job("q/a", pod_sets=[bad, pod_set()]))["a"].reason.code == "RequestAboveLimit"


def test_a_limit_range_concerns_only_its_own_namespace():
    parts = CPU_QUEUE, local_queue("free", "q"), limit_range(max={"cpu": 1})
    work = [job(f"{namespace}/in-{namespace}", requests={"cpu": 2}) for namespace in ("q", "free")]
    assert simulate(*parts, *work).named("running") == {"in-free"}
