import json

import pytest
from django.core.management import CommandError

from dispatch.analysis import run
from dispatch.analysis.fidelity.agreement import agreement
from dispatch.scenarios import edits, presets
from dispatch.scenarios.proposals import nearest_deployable
from kueueui.pages.home import SAMPLES_DIR
from queues.manifests.errors import InputError
from tests.builders import GPU, dump_of, groups, job, kube, local_queue, queue, running
from tests.scenarios.inputs import batch_job, run_on, sample
from tests.support.output import printed

STUDY_OF = {"head-of-line": "head-of-line", "fleet": "dispatchers", "shares": "shares", "karmada": "karmada"}


def preset(name, dump):
    return presets.scenarios_for(name, dump)[0][1]


@pytest.mark.parametrize("name", ["head-of-line", "fleet", "shares"])
def test_a_sample_agrees_with_its_own_status(name):
    checked = agreement(run.simulate(sample(name), [], run.RunOptions()))
    assert checked.workloads > 20
    assert not checked.differences


def test_the_karmada_sample_splits_twelve_by_room():
    assert run_on(sample("karmada")).raw["bindings"][-1]["clusters"] == {"eu-west": 2, "us-east": 4, "us-west": 6}


@pytest.mark.parametrize(("name", "study"), STUDY_OF.items())
def test_each_preset_of_a_study_gives_another_outcome(name, study):
    dump, mode = sample(name), presets.STUDIES[study].mode
    scenarios = [[], *(manifests for _, manifests in presets.scenarios_for(study, dump))]
    results = [run_on(dump, each, mode, keep_arriving=presets.KEEP_ARRIVING).raw for each in scenarios]
    assert len({json.dumps([each["workloads"], each["bindings"]]) for each in results}) == len(scenarios) >= 4


def test_best_effort_fills_the_idle_gpus_and_starves_the_large_job():
    dump = sample("head-of-line")

    def large_start(scenario):
        result = run_on(dump, scenario, "forecast", keep_arriving=presets.KEEP_ARRIVING)
        return next(each.starts[0] for name, each in result.items() if "llm-70b" in name and "assumed" not in name)

    waiting = len(run_on(dump).named("pending"))
    for name in ("best-effort-fifo", "queue-per-flavor", "strict-fifo-per-flavor"):
        assert len(run_on(dump, preset(name, dump)).named("pending")) <= waiting - 5
        assert (large_start(preset(name, dump)) > 8 * 3600) == (name == "best-effort-fifo")


def test_after_a_split_running_work_is_still_charged_and_not_evicted():
    strict = queue("a", {"x": 4, "y": 4}, strict=True, preemption={"reclaimWithinCohort": "Any"})
    waiting = [job("a/head", 4, on="x", at=1), job("a/fits", 2, on="y", at=2), job("a/over", 1, on="y", at=3)]
    dump = dump_of(strict, running("a/on-x", 2, on="x"), running("a/on-y", 2, on="y"), *waiting)
    result = run_on(dump, preset("queue-per-flavor", dump))
    assert result.named("running") == {"on-x", "on-y", "fits"}
    assert (result["on-y"].clusterQueue, result["fits"].clusterQueue) == ("a", "a-y")


def test_a_split_keeps_the_borrowing_limit_and_divides_shared_groups():
    quotas = [*groups({"x": 2, "y": 2}, borrowingLimit=1), *groups({"cpus": 5}, "cpu")]
    strict = queue("a", 0, strict=True, cohort="all", resourceGroups=quotas)
    jobs = [job(f"a/j{n}", on="x", requests={GPU: 1, "cpu": 1}) for n in range(6)]
    dump = dump_of(strict, kube("ResourceFlavor", "cpus"), queue("b", {"x": 10}, cohort="all"), *jobs)
    scenario = preset("queue-per-flavor", dump)
    assert len(run_on(dump, scenario).named("running")) == len(run_on(dump).named("running")) == 3
    cpus = [
        quota["nominalQuota"] for each in scenario for name, quota in edits.quotas_of(each.document()) if name == "cpus"
    ]
    assert cpus == ["0", "0", "2500m", "2500m"]


def test_resource_weights_keep_bytes_from_swamping_gpus():
    settings = preset("admission-fair-sharing", sample("shares"))[-1].value
    weights = settings.admission_fair_sharing.resource_weights
    assert (weights[GPU], weights["memory"] * 256 * 2**30, weights["cpu"] * 24) == pytest.approx((1, 1, 1), rel=0.05)


def test_a_configuration_made_up_for_a_preset_drops_no_job():
    deployment = [batch_job("a/web")[0] | {"apiVersion": "apps/v1", "kind": "StatefulSet"}]
    dump = dump_of(queue("a", 1), local_queue("b", "a"), deployment)
    assert len(run_on(dump, preset("admission-fair-sharing", dump))) == len(run_on(dump)) == 1


@pytest.mark.parametrize(("name", "study"), STUDY_OF.items())
@pytest.mark.parametrize("version", ["0.19.2", "0.16.0"])
def test_the_nearest_deployable_scenario_has_nothing_proposed(name, study, version):
    dump = sample(name)
    for each in presets.STUDIES[study].presets:
        proposals, nearest = nearest_deployable(dump, presets.build(each, dump), version)
        too_old = version == "0.16.0" and each.name == "incremental"
        assert bool(proposals) == (each.proposed or too_old)
        text = b"".join(manifest.raw for manifest in nearest).decode()
        assert not any(
            word in text
            for word in ("PerFlavor", "WeightedShare", "kueueui/ordered", "kueueui/dynamic", "kueueui/timeout")
        )
        assert ("stepSize" in text) == (version == "0.19.2" and each.name in ("incremental", "ordered"))


def test_a_preset_that_does_not_apply_says_which_do():
    with pytest.raises(InputError, match="Those that apply: shares"):
        presets.scenarios_for("dispatchers", sample("shares"))


def command(name, *arguments):
    return json.loads(printed(name, str(SAMPLES_DIR / "head-of-line"), *arguments, "--format", "json"))


def test_commands_take_presets_and_arrivals():
    result = command("simulate", "--preset", "best-effort-fifo", "--mode", "forecast", "--keep-arriving", "2h")
    assert "ArrivalsAssumed" in [each["code"] for each in result["caveats"]]
    assert [each["name"] for each in command("compare", "--preset", "head-of-line")["runs"]][1:] == [
        each.title for each in presets.STUDIES["head-of-line"].presets
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--preset", "head-of-line"], "is several scenarios"),
        (["--preset", "nope"], "There is no preset nope"),
        (["--mode=now", "--keep-arriving", "1h"], "needs --mode forecast"),
    ],
)
def test_commands_refuse_what_makes_no_sense(arguments, message):
    with pytest.raises(CommandError, match=message):
        command("simulate", *arguments)
