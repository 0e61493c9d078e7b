"""Generated inputs with the answers that the schedulers of Kueue v0.19.2 and Karmada v1.18.2 gave."""

import gzip
import json
from datetime import datetime

import pytest

from tests.builders import DATA, EPOCH, kube, preemption_loop, replay, simulate


def cases(name):
    lines = gzip.decompress((DATA / f"{name}.jsonl.gz").read_bytes()).splitlines()
    return [pytest.param(case, id=case["name"]) for case in map(json.loads, lines)]


def cut_to(expected, actual):
    """Only the fields that were recorded."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {key: cut_to(value, actual.get(key)) for key, value in expected.items()}
    if isinstance(expected, list) and len(expected) == len(actual):
        return [cut_to(*pair) for pair in zip(expected, actual, strict=True)]
    return actual


@pytest.mark.parametrize("case", cases("recorded-answers"))
def test_the_answer_is_kueues(case):
    at = case["at"] and int((datetime.fromisoformat(case["at"]) - EPOCH).total_seconds())
    result = simulate(case["objects"], scenario=case.get("scenario") or (), mode=case["mode"], at=at)
    rows = {(row["namespace"], row["name"]): row for row in result.raw["workloads"]}
    expected = case["expect"]["workloads"]
    assert [cut_to(row, rows[row["namespace"], row["name"]]) for row in expected] == expected
    assert result.livelock is None


@pytest.mark.parametrize("case", cases("recorded-divisions"))
def test_the_division_is_karmadas(case):
    rows = simulate(case["objects"], scenario=case.get("scenario") or ()).raw["bindings"]
    assert [row | {"error": row["error"] and True} for row in rows] == case["expect"]["bindings"]


def test_a_preemption_loop_is_stopped_and_explained():
    loop = replay(preemption_loop()).livelock
    assert len(loop["workloads"]) >= 2
    assert all(name in loop["message"] for name in loop["workloads"])
    assert any("preemption." in setting for setting in loop["settings"])


def test_a_loop_is_found_when_a_check_delay_stretches_it_over_time():
    objects = preemption_loop()
    for each in objects:
        if each["kind"] == "ClusterQueue":
            each["spec"]["admissionChecksStrategy"] = {"admissionChecks": [{"name": "slow"}]}
    check = kube("AdmissionCheck", "slow", spec={"controllerName": "example.com/slow"})
    delays = kube("Scenario", "slow", "kueueui/v1", spec={"delays": {"admissionChecks": "1s", "podStartup": "1s"}})
    assert replay(objects, check, scenario=delays).livelock["workloads"]
