from contextlib import nullcontext

import pytest
from django.core.management import CommandError

from queues.manifests.schema.configuration import INCREMENTAL
from tests.builders import configuration, job, local_queue, queue
from tests.comparing.inputs import BEST_EFFORT, LOOP, ORDERED, blocked, command, compared, fleet_files, written


def status(*arguments):
    try:
        command(*arguments)
    except CommandError as error:
        return error.returncode
    return 0


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("max-wait>15m", 3),
        ("max-wait>30m", 0),
        ("mean-wait>baseline", 0),
        ("team:p95-wait>baseline", 3),
        ("cost>5", 1),
        ("wait>5", 1),
    ],
)
def test_a_condition_that_holds_for_a_scenario_fails_the_command(tmp_path, condition, expected):
    arguments = ("--mode=forecast", "--fail-if", condition)
    assert status(tmp_path, blocked(), {"Loose": BEST_EFFORT}, *arguments) == expected


def test_a_check_that_needs_time_is_not_made_with_the_clock_held(tmp_path):
    parts, stranding = [*queue("team", 8), *job("team/a", 8)], {"Small": queue("team", 4)}
    for condition in ("never-started>baseline", "max-wait>1h"):
        assert status(tmp_path, parts, stranding, "--fail-if", condition) == 3
    assert status(tmp_path, parts, stranding, "--fail-if=never-started>0", "--mode=now") == 1


@pytest.mark.parametrize("broken_already", [0, 1, 8])
def test_only_a_finding_that_the_change_brings_fails_it(tmp_path, broken_already):
    parts = queue("team", 8) + [
        one for each in range(broken_already) for one in local_queue(f"old-{each}", f"gone-{each}")
    ]
    assert status(tmp_path, parts, {"More": queue("team", 16)}, "--fail-on=warning") == 0
    assert status(tmp_path, parts, {"Typo": local_queue("team", "taem")}, "--fail-on=warning") == 3


def test_a_note_names_its_scenario_once(tmp_path):
    written_out = command(
        tmp_path, blocked(), {"StrictFIFOPerFlavor": queue("team", 8, queueingStrategy="StrictFIFOPerFlavor")}
    )
    assert "Note: StrictFIFOPerFlavor is proposed" in written_out


def test_the_snapshot_itself_fails_no_check(tmp_path):
    assert status(tmp_path, blocked(), {"More": queue("team", 16)}, "--fail-if=waiting>0") == 0


def test_a_loop_fails_any_check(tmp_path):
    assert status(tmp_path, LOOP, {"Same": queue("other", 1)}, "--mode=replay", "--fail-if=cost<0") == 3


def test_chance_fails_no_check_against_the_baseline(tmp_path):
    arguments = ("--mode=replay", "--fail-if=overflow>baseline", "--fail-if=overflow<baseline")
    assert status(tmp_path, fleet_files(), {"More": job("team/extra")}, *arguments) == 0
    assert status(tmp_path, fleet_files(), {"Ordered": ORDERED}, *arguments) == 3


def test_a_synced_folder_deletes_what_it_lacks(tmp_path):
    cluster = queue("a", 4) + queue("b", 4) + job("b/job")
    written(tmp_path / "rendered/all.json", queue("a", 4) + queue("b", 4)[:-1])
    folder = str(tmp_path / "rendered")
    assert compared(tmp_path, cluster, {}, "--scenario", folder)["changes"] == []
    assert [each["change"] for each in compared(tmp_path, cluster, {}, "--sync", folder)["changes"]] == ["waits"]
    (tmp_path / "empty").mkdir()
    assert status(tmp_path, cluster, {}, "--sync", str(tmp_path / "empty")) == 1


def test_markdown_keeps_names_as_text(tmp_path):
    text = command(tmp_path, blocked(), {"a|b <i> @all": BEST_EFFORT}, "--format=markdown")
    assert r"| Figure | As it is | a\|b \<i\> @&#8203;all |" in text
    assert "| Waiting | 2 | 1 (−1) |" in text


def swept(tmp_path, cluster, *sweep, mode="now"):
    points = compared(tmp_path, cluster, {}, f"--mode={mode}", "--sweep", *sweep)["points"]
    return {point["value"]: point["seeds"][0] for point in points}


def test_a_quota_is_swept_over_a_range(tmp_path):
    points = swept(tmp_path, blocked(), "ClusterQueue/team", "nominalQuota", "10..14")
    assert {value: each["waiting"] for value, each in points.items()} == {"10": 2, "11": 2, "12": 1, "13": 1, "14": 0}


def test_a_workers_quota_and_the_load_can_be_swept(tmp_path):
    points = swept(tmp_path, fleet_files(gpus=2), "east:ClusterQueue/team", "nominalQuota", "0,4")
    assert [each["running"] for each in points.values()] == [4, 8]
    points = swept(tmp_path, queue("team", 8) + job("team/one"), "Scenario/load", "factor", "1,3", mode="replay")
    assert [each["finished"] for each in points.values()] == [1, 3]


def test_a_setting_of_the_configuration_can_be_swept(tmp_path):
    incremental = configuration(multiKueue={"dispatcherName": INCREMENTAL})
    answer = compared(tmp_path, fleet_files(gpus=4), {"I": incremental}, "--sweep", "Configuration", "stepSize", "1..3")
    assert [point["seeds"][0]["running"] for point in answer["points"]] == [4, 8, 12]


def test_a_number_that_the_object_leaves_unsaid_can_be_swept(tmp_path):
    cluster = queue("a", 2, cohort="all") + queue("b", 8, cohort="all") + job("a/job", 4)
    points = swept(tmp_path, cluster, "ClusterQueue/a", "borrowingLimit", "1,2")
    assert [each["running"] for each in points.values()] == [0, 1]


@pytest.mark.parametrize(
    ("sweep", "cause"),
    [
        (("team", "weight", "1,2"), "not an object"),
        (("ClusterQueue/none", "weight", "1,2"), "there is no ClusterQueue/none"),
        (("ClusterQueue/team", "size", "1,2"), "default.nvidia.com/gpu.nominalQuota"),
        (("ClusterQueue/team", "nominalQuota", "4"), "from 2 to 20 values"),
        (("ClusterQueue/team", "nominalQuota", "4,many"), "not a quantity"),
        (("ClusterQueue/team", "nominalQuota", "4,-1"), "nominalQuota=-1"),
    ],
)
def test_a_bad_sweep_names_its_fault(tmp_path, sweep, cause):
    with pytest.raises(CommandError, match=cause):
        swept(tmp_path, blocked(), *sweep)


@pytest.mark.parametrize(
    ("gpus", "condition", "found"),
    [
        (2, "mean-wait>baseline+10s", "50 s, against 0 s of those that start"),
        (2, "a:max-wait>baseline", "1 min 40 s, against 0 s of those that start"),
        (1, "max-wait>baseline+1h", "never, against 0 s of those that start"),
        (2, "mean-wait>baseline+1m", None),
        (9, "mean-wait>baseline", None),
    ],
)
def test_a_job_that_never_starts_does_not_disarm_a_check_on_waits(tmp_path, gpus, condition, found):
    cluster = queue("a", 4) + job("a/x", 2) + job("a/y", 2) + job("a/huge", 9)
    arguments = tmp_path, cluster, {"Cut": queue("a", gpus)}, "--fail-if", condition
    with pytest.raises(CommandError, match=found) if found else nullcontext():
        assert "passed" in command(*arguments)


def test_a_job_that_no_quota_holds_does_not_move_fairness(tmp_path):
    teams = queue("a", 2) + local_queue("b", "a") + job("a/x", 2) + job("b/y", 2, at=1)
    impossible = job("a/huge", 9) + job("b/lost", spec={"queueName": "gone"})
    runs = compared(tmp_path, teams, {"More": impossible}, "--mode=forecast")["runs"]
    assert runs[0]["summary"]["fairness"] == runs[1]["summary"]["fairness"] < 1
