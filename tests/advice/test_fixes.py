"""A fix admits the workload when its manifests are applied, and one unit less does not."""

import json
from copy import deepcopy
from random import Random

import pytest

from dispatch.analysis.fixes.effects import consequences
from dispatch.analysis.fixes.question import HowToAdmit
from dispatch.analysis.questions import answer
from dispatch.analysis.run import RunOptions
from dispatch.analysis.run import simulate as run
from dispatch.scenarios.edits import quotas_of
from queues.manifests.errors import InputError
from queues.manifests.reading import from_documents, read_paths
from tests.advice.clusters import BLOCKED, RACK, fixes_for, racked, racks
from tests.builders import DATA, GPU, Result, flavor, job, kube, manager, node, pod_set, queue, running, simulate

FULL = (queue("a", 8), running("a/first", 8), job("a/next", 4, at=1))
LIMITS = {"limits": [{"type": "Pod", "max": {GPU: 2}}]}
SELECTOR = {"matchLabels": {"kubernetes.io/metadata.name": "other"}}


def titles(answered):
    return [fix.title for fix in answered.fixes]


@pytest.mark.parametrize(
    ("parts", "title"),
    [
        (FULL, "Add 4 GPUs of default to a"),
        ((*FULL, queue("b", 16)), "Move 4 GPUs of default from b to a"),
        ((*FULL, job("a/ahead", 3), job("a/also", 2)), "Add 9 GPUs of default to a"),
        (
            (queue("a", 8, cohort="all", limits={"borrowingLimit": 1}), queue("b", 16, cohort="all"), *FULL[1:]),
            "Raise the borrowingLimit of a for default by 3 GPUs",
        ),
        (
            (queue("a", 8, cohort="all"), queue("b", 16, cohort="all", limits={"lendingLimit": 2}), *FULL[1:]),
            "Raise the lendingLimit of b for default by 2 GPUs",
        ),
        ((queue("a", 8, cohort="all"), queue("b", {"spot": 8}, cohort="all"), *FULL[1:]), "List flavor spot in a"),
        ((*BLOCKED[:3], job("a/next", 8, at=2, on="large")), "Switch a to BestEffortFIFO"),
        (
            (queue("a", 8), running("a/first", 8), job("a/next", priority=1)),
            "Set withinClusterQueue: LowerPriority on a",
        ),
        (
            (
                queue("a", 8, preemption={"withinClusterQueue": "LowerPriority"}),
                running("a/first", 8, priority=70),
                FULL[2],
            ),
            "Raise its priority from 0 to 71",
        ),
        ((queue("a", 8), job("a/next", 2, count=7)), "Shrink it by 3 pods"),
        ((queue("a", 8), job("a/next", 11)), "Ask for 3 GPUs less"),
        (
            (queue("a", 8), flavor("spot"), job("a/next", 2, on="spot")),
            "List flavor spot in a, and add 2 GPUs of spot to a",
        ),
        ((queue("a", 8), job("a/next", spec={"queueName": "mian"})), "Send it to LocalQueue main"),
        ((queue("a", 8, namespaceSelector=SELECTOR), job("a/next")), "Add a to the namespaceSelector of a"),
        ((queue("a", {"h1000": 8})[1:], flavor("h100"), job("a/next")), "List flavor h100 instead of h1000"),
        (
            (queue("a", 8), kube("LimitRange", "cap", "v1", {"namespace": "a"}, spec=LIMITS), job("a/next", 5)),
            "Raise the maximum of LimitRange cap by 3 GPUs",
        ),
        (
            (
                racks(racked("n1", "r1"), racked("n2", "r2")),
                job("a/next", 8, count=2, topologyRequest={"required": RACK}),
            ),
            "Require one example.com/hall instead of one example.com/rack",
        ),
        (
            (racks(racked("n1", "r1")), job("a/next", 8, count=3, topologyRequest={"required": RACK})),
            "Add 2 Nodes beside n1",
        ),
    ],
)
def test_the_fix_is_offered_and_every_fix_works(parts, title):
    answered = fixes_for("a/next", *parts)
    assert title in titles(answered)
    for fix in answered.fixes:
        assert simulate(*parts, scenario=fix.manifests)["next"].state == "running"


def test_moving_idle_quota_comes_before_adding_and_keeps_the_donor_valid():
    parts = (*FULL, queue("b", 6, cohort="other", limits={"lendingLimit": 6}))
    assert [fix.kind for fix in fixes_for("a/next", *parts).fixes][:2] == ["move", "quota"]


def test_it_says_who_is_displaced_and_who_is_delayed():
    parts = (queue("a", 8), running("a/first", 8), job("a/ahead", 8, at=1), job("a/next", 8, at=2, runtime=700))
    fix = next(each for each in fixes_for("a/next", *parts).fixes if each.displaced)
    assert fix.displaced == ["a/first"]
    assert [(each.workload, each.seconds) for each in fix.delayed] == [("a/ahead", 702)]


def test_one_that_only_loses_its_turn_is_not_said_to_be_preempted():
    fix = fixes_for("a/next", queue("a", 8), job("a/first", 8), job("a/next", 8, at=1)).fixes[0]
    assert (fix.title, fix.displaced, fix.preempted) == ("Raise its priority from 0 to 1", ["a/first"], [])
    assert "Nobody is preempted. It takes the place of a/first" in " ".join(consequences(fix, False))


@pytest.mark.parametrize(("gpus", "lacking"), [(12, None), (9, "lack 3 GPUs")])
def test_it_says_when_the_nodes_lack_the_hardware(gpus, lacking):
    fix = next(each for each in fixes_for("a/next", *FULL, node("n1", gpus)).fixes if each.kind == "quota")
    assert fix.needs_hardware == bool(lacking)
    assert (lacking in fix.hardware) if lacking else fix.hardware is None


def test_a_fleet_is_fixed_on_the_manager_and_on_a_worker():
    parts, workers = (manager("a", ["east"], gpus=2), job("a/next", 4)), {"east": queue("a", 3)}
    fix = next(each for each in fixes_for("a/next", *parts, workers=workers).fixes if each.kind == "quota")
    assert fix.title == "Add 2 GPUs of default to a on the manager, and add 1 GPU of default to a on east"
    assert simulate(*parts, workers=workers, scenario=fix.manifests)["next"].clusters == ["east"]


def test_there_is_no_fix_for_what_another_controller_decides():
    gated = job("a/next", meta={"annotations": {"kueue.x-k8s.io/admission-gated-by": "example.com/budget"}})
    answered = fixes_for("a/next", queue("a", 8), gated)
    assert (answered.fixes, answered.no_fix) == ([], "Only the controller that set the gate removes it.")


def test_a_shrunk_job_comes_without_its_secrets():
    pods = pod_set(2, count=7)
    pods["template"]["spec"]["containers"][0]["env"] = [{"name": "TOKEN", "value": "hunter2"}]
    fixes = fixes_for("a/next", queue("a", 8), job("a/next", pod_sets=[pods])).fixes
    assert "shrink" in [fix.kind for fix in fixes]
    assert "hunter2" not in json.dumps([fix.manifests for fix in fixes])


def test_a_workload_is_found_by_its_job_and_a_slip_is_pointed_out():
    owned = job("a/job-train-1a2b3", 9, meta={"ownerReferences": [{"kind": "Job", "name": "train"}]})
    assert fixes_for("a/train", queue("a", 8), owned).fixes
    with pytest.raises(InputError, match="did you mean a/train"):
        fixes_for("a/trian", queue("a", 8), owned)


@pytest.mark.parametrize("seed", range(8))
def test_a_search_in_part_of_a_large_snapshot_gives_the_fixes_of_the_whole(seed, monkeypatch):
    random, names = Random(seed), "abcdef"
    within = {"withinClusterQueue": "LowerPriority"}
    objects = [queue(name, 8, cohort=random.choice(["x", "y", "z", None]), preemption=within) for name in names]
    objects += [running(f"{name}/done-{n}", runtime=None, until=50 + n) for name in names for n in range(3)]
    objects += [running(f"{name}/runs", random.randint(1, 8), runtime=None) for name in names]
    objects += [job(f"{random.choice('ab')}/job-{n}", random.randint(2, 9), at=n, runtime=None) for n in range(8)]
    objects += [node(f"n{n}", 8) for n in range(4)]
    waiting = simulate(*objects)[random.choice(sorted(simulate(*objects).named("pending")))]
    whole = fixes_for(f"{waiting.namespace}/{waiting.name}", *objects)
    monkeypatch.setattr("dispatch.analysis.fixes.parts.WORTH_NARROWING", 0)
    assert whole.fixes
    assert fixes_for(f"{waiting.namespace}/{waiting.name}", *objects) == whole


@pytest.mark.parametrize("seed", range(15))
def test_added_quota_is_the_least_that_works(seed):
    random = Random(seed)
    queues = [queue(name, random.randint(0, 8), cohort="all", strict=random.random() < 0.3) for name in "ab"]
    parts = (*queues, *(job(f"{random.choice('ab')}/job-{n}", random.randint(1, 9), at=n) for n in range(8)))
    waiting = simulate(*parts)[random.choice(sorted(simulate(*parts).named("pending")))]
    fixes = fixes_for(f"{waiting.namespace}/{waiting.name}", *parts).fixes
    assert fixes
    for fix in fixes:
        assert simulate(*parts, scenario=fix.manifests)[waiting.name].state == "running"
        if fix.kind == "quota":
            less = deepcopy(fix.manifests)
            quota = quotas_of(next(each for each in less if each["metadata"]["name"] == waiting.namespace))[0][1]
            quota["nominalQuota"] = int(quota["nominalQuota"]) - 1
            assert simulate(*parts, scenario=less)[waiting.name].state == "pending"


@pytest.mark.parametrize("capture", ["teams", "topology", "fair-sharing"])
def test_every_waiting_workload_of_a_real_dump_has_a_fix_that_works(capture):
    dump = read_paths([DATA / f"{capture}.yaml.gz"])
    waiting = [each for _, each in run(dump, [], RunOptions()).workloads() if each.state == "pending"]
    assert waiting
    for workload in waiting:
        fix = answer(HowToAdmit(workload=workload.key), dump).fixes[0]
        assert Result(run(dump, from_documents(fix.manifests, "fix"), RunOptions()))[workload.name].state == "running"
