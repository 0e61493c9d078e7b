import random
from copy import deepcopy

from tests.builders import configuration, edits, flat, job, queue, running
from tests.comparing.inputs import BEST_EFFORT, LOOP, ORDERED, blocked, cells, command, compared, fleet_files
from tests.scenarios.inputs import of
from tests.support.server import ROOT

FORECAST, REPLAY = "--mode=forecast", "--mode=replay"


def changes(answer):
    return {each["name"]: (each["change"], each["delay"]) for each in answer["changes"]}


def test_with_the_clock_held_it_names_who_starts_and_the_head_that_loses_its_guard(tmp_path):
    answer = compared(tmp_path, blocked(), {"Loose": BEST_EFFORT})
    assert [run["name"] for run in answer["runs"]] == ["As it is", "Loose"]
    assert changes(answer) == {"small": ("starts", None)}
    assert answer["verdict"]["headline"].startswith("Loose starts small (2 GPUs) at once, but saves up no room for big")
    assert answer["verdict"]["best"] == []


def test_a_forecast_says_who_starts_sooner_and_who_pays(tmp_path):
    answer = compared(tmp_path, blocked(), {"Loose": BEST_EFFORT}, FORECAST)
    assert changes(answer) == {"big": ("later", 600), "small": ("sooner", -1200)}
    assert [cell["value"] for cell in cells(answer, "mean-wait")] == [610, 410]
    assert cells(answer, "mean-wait")[1]["difference"] == "−3 min 20 s"
    assert "delays big by 10 min" in answer["verdict"]["scenarios"][0]["costs"]


def test_best_effort_starves_the_large_job_while_small_ones_arrive_and_does_not_lead(tmp_path):
    sample = ROOT / "kueueui/samples/head-of-line"
    answer = compared(tmp_path, sample, {}, "--preset=head-of-line", FORECAST, "--keep-arriving=8h")
    assert [cell["value"] for cell in cells(answer, "starved")] == [0, 1, 0, 0]
    assert min(cells(answer, "mean-wait"), key=lambda cell: cell["value"]) == cells(answer, "mean-wait")[1]
    assert answer["verdict"]["best"] == [2, 3]
    assert "starves job-llm-70b" in answer["verdict"]["tradeOff"]
    assert "StrictFIFOPerFlavor (proposed)" in answer["verdict"]["tradeOff"]


def test_a_verdict_says_that_arrivals_are_assumed_and_what_large_jobs_pay_for_being_passed(tmp_path):
    work = [running("team/old", 4), job("team/big", 8, at=-20), *(job(f"team/s{n}", 1, at=-n) for n in range(24))]
    cluster = flat([queue("team", 8, strict=True), *work])
    verdict = compared(tmp_path, cluster, {"Loose": BEST_EFFORT}, FORECAST, "--keep-arriving=8h")["verdict"]
    assert "but lets small jobs pass large ones, which can starve: those of 8 GPUs wait" in verdict["headline"]
    assert verdict["headline"].endswith("with assumed arrivals.") and verdict["best"] == []
    assert verdict["basis"].startswith("Figures over time count 26 workloads of the snapshot and ")
    assert verdict["basis"].endswith("(8 h of them would be too many to simulate) and typically run for 1 min 40 s.")


def test_a_lesser_gain_that_is_bought_with_waiting_does_not_head_the_verdict(tmp_path):
    slow = configuration(multiKueue={"dispatcherName": "kueue.x-k8s.io/multikueue-dispatcher-incremental"})
    slow[0]["multiKueue"]["incrementalDispatcherConfig"] = {"stepSize": 1}
    verdict = compared(tmp_path, fleet_files(gpus=8), {"Slow": slow, "Same": queue("other", 1)}, REPLAY)["verdict"]
    assert verdict["headline"].startswith("No scenario is a clear gain")
    assert verdict["tradeOff"].startswith("Slow cuts overflow") and "but raises the mean wait" in verdict["tradeOff"]


def test_leaving_a_job_unstarted_improves_no_figure(tmp_path):
    cluster = flat([queue("team", 8), job("team/big", 8, runtime=1000), job("team/small", 2, at=1)])
    answer = compared(tmp_path, cluster, {"Cut": queue("team", 2)}, REPLAY)
    assert changes(answer)["big"] == ("never", None)
    assert cells(answer, "mean-wait")[1]["text"] == "never"
    assert cells(answer, "p50-wait")[1]["judgement"] == "same"
    assert not any(row["cells"][1]["judgement"] == "better" for row in answer["overTime"]["figures"])
    assert "never starts big (8 GPUs)" in answer["verdict"]["headline"]
    assert answer["verdict"]["best"] == []


def test_a_job_that_fits_in_no_run_does_not_hide_the_difference(tmp_path):
    cluster = flat([queue("team", 4), job("team/huge", 99), job("team/a", 4), job("team/b", 4)])
    answer = compared(tmp_path, cluster, {"More": queue("team", 8)}, REPLAY)
    assert [cell["value"] for cell in cells(answer, "never-started")] == [1, 1]
    assert answer["verdict"]["headline"] == "More cuts the mean wait of those that start from 50 s to 0 s."


def test_preemption_is_a_cost_and_its_victim_is_named(tmp_path):
    cluster = flat([queue("team", 4), running("team/low", 4), job("team/high", 4, priority=9)])
    answer = compared(tmp_path, cluster, {"P": queue("team", 4, preemption={"withinClusterQueue": "LowerPriority"})})
    assert answer["verdict"]["headline"] == "P starts high (4 GPUs) at once, but preempts low (4 GPUs)."


def test_deleting_or_holding_work_is_told_as_a_cost_and_never_leads(tmp_path):
    scenarios = {name: edits({name: of("team", "big")}) for name in ("hold", "deleteWorkloads")}
    verdict = compared(tmp_path, blocked(), scenarios, FORECAST)["verdict"]
    assert [each["costs"][0] for each in verdict["scenarios"]] == ["holds big (8 GPUs)", "removes big (8 GPUs)"]
    assert verdict["best"] == []


def test_running_work_that_loses_its_flavor_is_said_to_be_evicted(tmp_path):
    cluster = flat([queue("team", 4), running("team/old", 4, at=-5), job("team/new", 4)])
    answer = compared(tmp_path, cluster, {"Outage": edits({"loseFlavor": {"name": "default"}})})
    assert answer["verdict"]["headline"] == "Outage evicts old (4 GPUs)."


def test_a_loop_is_broken_and_never_leads(tmp_path):
    looping = [each for each in LOOP if each["kind"] == "ClusterQueue"]
    calm = deepcopy(LOOP)
    for each in calm:
        each.get("spec", {}).pop("preemption", None)
    answer = compared(tmp_path, calm, {"Loop": looping, "Same": calm}, REPLAY)
    assert "The settings behind it: ClusterQueue" in answer["verdict"]["scenarios"][0]["broken"]
    assert (answer["verdict"]["best"], answer["changes"]) == ([], [])
    assert {row["cells"][1]["value"] for row in answer["overTime"]["figures"]} == {None}
    assert compared(tmp_path, LOOP, {"Calm": calm}, REPLAY)["verdict"]["headline"] == "Calm ends the preemption loop."
    assert "Same shares the preemption loop" in command(tmp_path, LOOP, {"Same": looping}, REPLAY)


def test_a_race_has_a_spread_and_only_a_larger_difference_is_clear(tmp_path):
    answer = compared(tmp_path, fleet_files(), {"Ordered": ORDERED, "More": queue("other", 1)}, REPLAY)
    raced, ordered, alike = cells(answer, "overflow")
    assert raced["low"] < raced["value"] < raced["high"]
    assert (ordered["value"], ordered["judgement"], alike["judgement"]) == (0, "better", "same")
    assert answer["verdict"]["headline"].startswith("Ordered (proposed) cuts overflow")
    assert not answer["verdict"]["provisional"]
    assert compared(tmp_path, fleet_files(), {"Ordered": ORDERED}, REPLAY, "--one-seed")["verdict"]["provisional"]


def test_a_difference_within_the_spread_is_no_clear_difference(tmp_path):
    answer = compared(tmp_path, fleet_files(), {"One more": job("team/extra", 1, at=0)}, REPLAY)
    assert cells(answer, "overflow")[1]["judgement"] == "unclear"
    assert "overflow" not in answer["verdict"]["headline"]


def test_guessed_runtimes_keep_times_out_until_one_is_given(tmp_path):
    guessed = command(tmp_path, blocked(runtime=None), {"Loose": BEST_EFFORT}, FORECAST)
    assert "at once" in guessed and "--runtime" in guessed and "ean wait" not in guessed
    assert "Mean wait" in command(tmp_path, blocked(runtime=None), {"Loose": BEST_EFFORT}, FORECAST, "--runtime=2h")


def test_a_replay_of_survivors_gives_no_verdict(tmp_path):
    live = [
        each | {"status": {"pendingWorkloads": 2}} if each["kind"] == "ClusterQueue" else each for each in blocked()
    ]
    verdict = compared(tmp_path, live, {"More": queue("team", 16)}, REPLAY)["verdict"]
    assert verdict["headline"].startswith("No verdict")
    assert (verdict["best"], verdict["scenarios"][0]["gains"]) == ([], [])


def test_swapping_baseline_and_scenario_mirrors_every_change(tmp_path):
    chance, seen = random.Random(4), set()
    opposite = {"sooner": "later", "later": "sooner", "starts": "never", "never": "starts"}
    for _ in range(15):
        one, other = (queue("team", chance.randint(3, 9), strict=chance.random() < 0.5) for _ in range(2))
        jobs = flat(job(f"team/j{n}", chance.randint(1, 6), at=chance.randint(0, 200)) for n in range(8))
        there = changes(compared(tmp_path, one + jobs, {"Other": other, "Same": one}, REPLAY))
        back = changes(compared(tmp_path, other + jobs, {"One": one}, REPLAY))
        assert back == {name: (opposite[kind], delay and -delay) for name, (kind, delay) in there.items()}
        seen |= {kind for kind, _ in there.values()}
    assert seen == opposite.keys()


def test_cutting_idle_quota_is_not_credited_with_utilisation(tmp_path):
    answer = compared(tmp_path, queue("q", 8) + job("q/a", 2), {"cut": queue("q", 2)}, "--mode", "forecast")
    assert [run["summary"]["utilisation"] for run in answer["runs"]] == [0.25, 1]
    assert answer["verdict"]["scenarios"][0]["gains"] == []
