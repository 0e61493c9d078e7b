"""Each edit of a Scenario document, by what becomes of the workloads."""

import json
from pathlib import Path
from random import Random

import pytest

from dispatch.analysis.metrics.summary import summary
from dispatch.scenarios import presets
from dispatch.scenarios.deletions import with_deletions
from queues.manifests.errors import InputError
from queues.manifests.reading import from_documents, read_manifests
from tests.builders import (
    GPU,
    configuration,
    dump_of,
    edits,
    flavor,
    job,
    kube,
    local_queue,
    manager,
    node,
    outcome_of,
    queue,
    replay,
    running,
    simulate,
)
from tests.scenarios.inputs import batch_job, of, run_on, sample


def forecast(*parts, **options):
    return simulate(*parts, mode="forecast", at=0, **options)


def test_a_raised_priority_goes_first():
    scenario = edits({"setPriority": of("a", "second") | {"priority": 5}})
    assert simulate(queue("a", 1), job("a/first"), job("a/second", at=1), scenario=scenario).named("running") == {
        "second"
    }


def test_a_hold_evicts_and_ends():
    result = forecast(queue("a", 1), running("a/old"), scenario=edits({"at": "10s", "for": "20s", "hold": of("a")}))
    assert result["old"].ends == [(10, "evicted"), (130, "finished")]


def test_a_hold_also_catches_work_that_arrives_meanwhile():
    scenario = edits({"for": "50s", "hold": of("a")})
    result = replay(queue("a", 2), job("a/x"), job("a/y", at=20), job("a/z", at=200), scenario=scenario)
    assert [result[name].starts for name in "xyz"] == [[50], [50], [200]]


@pytest.mark.parametrize("when", [{}, {"at": "10s"}])
def test_a_deleted_job_gets_no_new_workload(when):
    scenario = edits(when | {"deleteWorkloads": of("a", "train")})
    result = forecast(queue("a", 1), batch_job("a/train"), job("a/next", priority=-1), scenario=scenario)
    assert result["next"].starts == [10 if when else 0]


def test_only_waiting_work_is_rerouted():
    parts = [queue("a", 1), queue("b", 4), local_queue("a", "b", "other"), running("a/old"), job("a/new")]
    result = simulate(*parts, scenario=edits({"reroute": of("a") | {"toLocalQueue": "other"}}))
    assert (result["old"].clusterQueue, result["new"].clusterQueue, result["new"].state) == ("a", "b", "running")


@pytest.mark.parametrize(("factor", "count"), [(0, 0), (0.5, 2), (1.5, 6), (3, 12)])
def test_load_is_scaled_for_one_team(factor, count):
    jobs = [job(f"{team}/{team}{n}", at=n) for team in "ab" for n in range(4)]
    result = replay(queue("a", 1), queue("b", 1), *jobs, scenario=edits({"scaleLoad": of("a") | {"factor": factor}}))
    assert [sum(each.namespace == team for each in result.values()) for team in "ab"] == [count, 4]


def test_a_burst_copies_only_what_arrives_in_its_window():
    scenario = edits({"at": "5s", "for": "10s", "scaleLoad": of("a") | {"factor": 2}})
    result = replay(queue("a", 9), job("a/x"), job("a/y", at=10), job("a/z", at=20), scenario=scenario)
    assert set(result) == {"x", "y", "y-copy-2", "z"}


def test_shifted_work_arrives_later():
    parts, scenario = [queue("a", 2), running("a/old"), job("a/new")], edits({"shiftLoad": of("a") | {"later": "1h"}})
    result = forecast(*parts, scenario=scenario)
    assert (result["old"].starts, result["new"].starts) == ([0], [3600])
    assert set(simulate(*parts, scenario=scenario)) == {"old"}


def test_a_job_is_submitted_at_its_time_and_not_in_mode_now():
    parts, scenario = (
        [queue("a", 2), running("a/old")],
        edits({"at": "1h", "apply": {"manifests": batch_job("a/late")}}),
    )
    (late,) = (each for name, each in forecast(*parts, scenario=scenario).items() if "late" in name)
    assert (late.starts, late.ends) == ([3600], [(3700, "finished")])
    now = simulate(*parts, scenario=scenario)
    assert (set(now), "EventsLeftOut" in now.caveats) == ({"old"}, True)


def test_manifests_apply_for_a_while():
    scenario = edits({"at": "10s", "for": "20s", "apply": {"manifests": queue("a", 2)}})
    result = forecast(queue("a", 1), *(job(f"a/{name}") for name in "xyz"), scenario=scenario)
    assert [result[name].starts for name in "xyz"] == [[0], [10], [110]]


def test_a_lost_flavor_evicts_its_work_until_it_is_back():
    parts = [queue("a", {"x": 1, "y": 1}), job("a/pinned", on="x"), job("a/spared", on="y")]
    result = forecast(*parts, scenario=edits({"at": "10s", "for": "1m", "loseFlavor": {"name": "x"}}))
    assert (result["pinned"].starts, result["spared"].starts) == ([0, 70], [0])


def on_nodes(*nodes):
    topology = kube("Topology", "hosts", spec={"levels": [{"nodeLabel": "kubernetes.io/hostname"}]})
    return [queue("a", 100), flavor("default", topologyName="hosts"), topology, *nodes]


def test_a_lost_node_evicts_only_its_own_pods():
    parts = [*on_nodes(node("n1", 1), node("n2", 1)), job("a/x"), job("a/y")]
    result = forecast(*parts, scenario=edits({"at": "10s", "for": "20s", "loseNodes": {"names": ["n2"]}}))
    assert sorted(each.starts for each in result.values()) == [[0], [0, 30]]


def test_a_placement_that_waits_for_provisioning_is_made_after_a_timed_edit():
    check = kube("AdmissionCheck", "nodes", spec={"controllerName": "kueue.x-k8s.io/provisioning-request"})
    checked = queue("b", 100, cohort="all", admissionChecksStrategy={"admissionChecks": [{"name": "nodes"}]})
    parts = [checked, check, *on_nodes(node("n1", 1)), job("b/provisioned"), job("a/later", at=70)]
    parts.append([each for each in queue("a", 100, cohort="all") if each["kind"] == "ClusterQueue"])
    scenario = edits({"at": "30s", "apply": {"manifests": flavor("unused")}}, delays={"admissionChecks": "1m"})
    assert replay(*parts, scenario=scenario)["later"].starts == [160]


def test_added_nodes_take_work():
    parts = [*on_nodes(node("n1", 1)), *(job(f"a/{n}") for n in range(4))]
    assert len(simulate(*parts, scenario=edits({"addNodes": {"like": "n1", "count": 2}})).named("running")) == 3


def test_nodes_without_a_topology_are_said_to_change_nothing():
    assert "NodesNotRead" in simulate(queue("a", 1), node("n1", 1), scenario=edits({"loseNodes": {"count": 1}})).caveats


def test_work_leaves_a_lost_worker_after_the_timeout():
    workers = {"east": queue("a", 1), "west": queue("a", 1)}
    parts = [manager("a", ["east", "west"]), configuration(multiKueue={"dispatcherName": "kueueui/ordered"})]
    scenario = edits({"at": "100s", "loseCluster": {"name": "east"}})
    result = replay(*parts, job("a/long", runtime=5000), workers=workers, scenario=scenario)
    assert (result["long"].clusters, result["long"].ends[0]) == (["east", "west"], (1000, "evicted"))


def test_the_manager_does_not_hear_of_work_that_ends_on_a_lost_worker():
    parts, workers = [manager("a", ["east"]), job("a/x", runtime=200)], {"east": queue("a", 1)}
    back_soon = replay(
        *parts, workers=workers, scenario=edits({"at": "100s", "for": "5m", "loseCluster": {"name": "east"}})
    )
    gone = replay(*parts, workers=workers, scenario=edits({"at": "100s", "loseCluster": {"name": "east"}}))
    assert (back_soon["x"].ends, gone["x"].ends) == ([(400, "finished")], [(1000, "evicted")])


@pytest.mark.parametrize(("when", "start"), [({}, 0), ({"at": "30s"}, 30)])
def test_a_new_worker_is_a_copy_without_the_work(when, start):
    workers = {"east": [*queue("a", 1), *running("a/own", runtime=999)]}
    scenario = edits(when | {"addCluster": {"name": "west", "like": "east"}})
    result = forecast(manager("a", ["east"]), job("a/x"), workers=workers, scenario=scenario)
    assert (result["x"].clusters, result["x"].starts) == (["west"], [start])


def placed(*listed, **spec):
    bindings = run_on(sample("karmada"), from_documents(edits(*listed, **spec), "")).raw["bindings"]
    return {each["name"].removesuffix("-deployment"): each["clusters"] for each in bindings}


def test_karmada_members_come_and_go_and_are_rebalanced():
    assert placed({"loseCluster": {"name": "us-east"}})["indexer"] == {"eu-west": 3, "us-west": 5}
    assert "ap-south" in placed({"addCluster": {"name": "ap-south", "like": "eu-west"}})["storefront"]
    assert (len(placed()["indexer"]), len(placed(rebalance=True)["indexer"])) == (1, 3)


def test_delays_hold_up_checks_and_pods():
    checked = queue("a", 1, admissionChecksStrategy={"admissionChecks": [{"name": "budget"}]})
    check = kube("AdmissionCheck", "budget", spec={"controllerName": "example.com/budget"})
    result = replay(checked, check, job("a/x"), scenario=edits(delays={"admissionChecks": "1m", "podStartup": "30s"}))
    assert (result["x"].starts, result["x"].ends) == ([60], [(190, "finished")])


def test_a_price_makes_a_cost():
    scenario = edits(prices=[{"flavor": "default", "perHour": {GPU: 3.2}}])
    assert summary(
        outcome_of(queue("a", 2), job("a/x", 2, runtime=3600), mode="replay", scenario=scenario)
    ).cost == pytest.approx(6.4)


def test_a_sync_prunes_only_the_kinds_that_the_folder_has():
    dump = dump_of(queue("a", 1), queue("b", 1), job("a/x"), job("b/y"))
    result = run_on(dump, with_deletions(dump, from_documents(local_queue("a", "a"), "git")))
    assert (result["x"].state, result["y"].reason.code) == ("running", "LocalQueueMissing")


def test_deleting_the_last_local_queue_does_not_make_the_kind_unknown():
    live = [each | {"status": {}} if each["kind"] == "ClusterQueue" else each for each in queue("a", 1)]
    scenario = edits({"delete": {"kind": "LocalQueue", "namespace": "a", "name": "main"}})
    assert simulate(live, job("a/x"), scenario=scenario)["x"].reason.code == "LocalQueueMissing"


def test_a_flavor_in_use_outlives_its_deletion():
    result = simulate(
        queue("a", 1), job("a/x"), scenario=edits({"delete": {"kind": "ResourceFlavor", "name": "default"}})
    )
    assert (result["x"].state, "DeletionHeldUp" in result.caveats) == ("running", True)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"hold": of("a", "trian")}, r"hold.workloads.names: there is no workload or job trian; did you mean train\?"),
        ({"hold": of("zzz")}, "hold.workloads.namespace: there is no namespace zzz; the snapshot has a"),
        ({"reroute": of("a") | {"toLocalQueue": "x"}}, "reroute.toLocalQueue: there is no LocalQueue a/x"),
        ({"delete": {"kind": "Cohort", "name": "x"}}, "delete: there is no Cohort x; the snapshot has none"),
        ({"loseFlavor": {"name": "x"}}, "loseFlavor.name: there is no flavor x"),
        ({"loseCluster": {"name": "x"}}, "loseCluster.name: there is no worker or member x"),
        ({"cluster": "x", "hold": of("a")}, "cluster: there is no cluster x"),
        ({"loseNodes": {"count": 2}}, "loseNodes: matches 0 of"),
        ({"at": "1h"}, ": must have exactly one of apply, delete"),
        ({"at": "1d", "hold": of("a")}, "at: '1d' is not a duration"),
        ({"for": "1h", "deleteWorkloads": of("a")}, "for: this edit is not undone"),
    ],
)
def test_a_mistake_names_its_place(edit, message):
    with pytest.raises(InputError, match=rf"scenario: Scenario edits: spec.edits\[0\]\.?{message}"):
        forecast(queue("a", 1), job("a/train"), scenario=edits(edit))


def test_too_many_timed_edits_or_copies_are_refused():
    with pytest.raises(InputError, match="at most 100 may have"):
        from_documents(edits(*({"at": f"{n + 1}s", "hold": of("a")} for n in range(101))), "")
    with pytest.raises(InputError, match="the most is 300,000"):
        simulate(queue("a", 1), job("a/x"), scenario=edits(*[{"scaleLoad": of("a") | {"factor": 100}}] * 3))
    with pytest.raises(InputError, match="the most is 50,000"):
        simulate(node("n", 1), scenario=edits(*[{"addNodes": {"like": "n", "count": 10_000}}] * 5))


def test_manifests_inside_a_scenario_are_redacted_too():
    (leaky,) = batch_job("a/x")
    leaky["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "TOKEN", "value": "hunter2"}]
    secret = kube("Secret", "s", "v1", stringData={"token": "hunter2"})
    (document,) = edits({"at": "1h", "apply": {"manifests": [leaky, *secret]}})
    (kept,) = read_manifests("scenario", json.dumps(document).encode(), redact=True)
    assert b"hunter2" not in kept.raw
    assert [each["kind"] for each in kept.value.spec.edits[0].apply.manifests] == ["Job"]


@pytest.mark.parametrize("seed", range(15))
def test_a_timed_edit_that_changes_nothing_changes_no_start(seed):
    random = Random(seed)
    preemption = {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}
    queues = [queue(name, 4, strict=True, cohort="all", preemption=preemption) for name in "ab"]
    jobs = [
        job(
            f"{random.choice('ab')}/j{n}",
            random.randint(1, 4),
            at=10 * n,
            runtime=10 * random.randint(1, 9),
            priority=random.randrange(3),
        )
        for n in range(25)
    ]
    scenario = edits(
        *({"at": f"{10 * random.randrange(30) + 5}s", "apply": {"manifests": queues[0]}} for _ in range(3))
    )
    assert replay(*queues, *jobs, scenario=scenario).raw["workloads"] == replay(*queues, *jobs).raw["workloads"]


@pytest.mark.parametrize(
    ("name", "preset"),
    [
        *(("head-of-line", each) for each in ("best-effort-fifo", "queue-per-flavor", "strict-fifo-per-flavor")),
        *(("fleet", each) for each in ("incremental", "ordered", "dynamic-weight")),
        *(("shares", each) for each in ("admission-fair-sharing", "weighted-share-preemption")),
    ],
)
def test_every_strategy_keeps_its_state_over_a_timed_edit(name, preset):
    dump = sample(name)
    scenario = presets.scenarios_for(preset, dump)[0][1]
    unused = {"apply": {"manifests": flavor("unused")}}
    timed = edits(*({"at": f"{997 * n}s", "cluster": each} | unused for n in range(1, 9) for each in dump.clusters))
    plain, struck = (
        run_on(dump, each, "forecast", keep_arriving=4 * 3600)
        for each in (scenario, scenario + from_documents(timed, ""))
    )
    assert struck.raw["workloads"] == plain.raw["workloads"]


def test_the_example_in_the_docs_runs():
    text = (Path(__file__).parents[2] / "docs/scenarios.md").read_text().split("```yaml")[1].partition("```")[0]
    result = run_on(sample("fleet"), read_manifests("docs", text.encode(), redact=True), "forecast")
    assert "eu-001" in {cluster for each in result.values() for cluster in each.clusters}


def test_editing_leaves_the_snapshot_as_it_was():
    dump = sample("fleet")
    before = run_on(dump, mode="forecast").raw
    scenario = edits(
        {"scaleLoad": of("search") | {"factor": 2}},
        {"addCluster": {"name": "new", "like": "jp-osa"}},
        {"at": "5m", "for": "1h", "hold": of("research")},
        {"at": "9m", "for": "1h", "cluster": "us-002", "loseFlavor": {"name": "h100"}},
        {"at": "20m", "for": "30m", "loseCluster": {"name": "jp-osa"}},
    )
    edited = run_on(dump, from_documents(scenario, ""), "forecast", keep_arriving=3600)
    assert {each.state for each in edited.values()} == {"finished"}
    assert run_on(dump, mode="forecast").raw == before
