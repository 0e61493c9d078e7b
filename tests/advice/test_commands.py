import json

import pytest
from django.core.management import CommandError

from tests.advice.clusters import BLOCKED, LOPSIDED
from tests.builders import files_of, job, queue
from tests.support.output import printed


@pytest.fixture
def run(tmp_path):
    def run(name, parts, *arguments):
        ((file, data),) = files_of(*parts)
        (tmp_path / file).write_bytes(data)
        out = printed(name, tmp_path / file, *arguments)
        return json.loads(out) if "json" in arguments else out

    return run


def test_diagnose_fails_only_at_the_level_asked_for(run):
    assert "Fix: Switch a to BestEffortFIFO." in run("diagnose", BLOCKED, "--fail-on", "error")
    assert run("diagnose", [queue("a", 8)], "--fail-on", "warning", "--format", "json")["findings"] == []
    for parts, level in ((BLOCKED, "warning"), ([job("a/lost")], "error"), ([job("a/lost")], "warning")):
        with pytest.raises(CommandError) as failure:
            run("diagnose", parts, "--fail-on", level)
        assert failure.value.returncode == 3


def test_explain_gives_the_reason_the_start_and_fixes(run):
    answer = run("explain", BLOCKED, "--workload", "a/head", "--format", "json")
    assert (answer["reason"]["code"], answer["start"]["p50"]) == ("InsufficientQuota", 98)
    assert {"title", "manifests", "displaced", "steps"} <= answer["fixes"][0].keys()
    table = run("explain", BLOCKED, "--workload", "a/head")
    assert "Ineligible" in table
    assert "withinClusterQueue is Never" in table


def test_explain_of_a_running_workload_needs_no_fix(run):
    answer = run("explain", BLOCKED, "--workload", "a/first", "--format", "json")
    assert (answer["reason"], answer["fixes"], answer["noFix"]) == (None, [], "It is running, and needs no fix.")


def test_a_printed_fix_is_a_scenario(run, tmp_path):
    (fix := tmp_path / "fix.yaml").write_text(run("explain", BLOCKED, "--workload", "a/behind", "--manifests", 2))
    assert "a/behind is running" in run("explain", BLOCKED, "--workload", "a/behind", "--scenario", fix)


def test_advise_answers_alike_with_one_process_and_with_two(run):
    one, two = (run("advise", LOPSIDED, "--goal", "p95-wait<=5m", "--processes", n, "--format", "json") for n in (1, 2))
    assert one == two
    assert one["options"][0]["meetsGoal"]
    assert "On unseen history" in run("advise", LOPSIDED, "--goal", "p95-wait<=5m", "--processes", 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("explain", "--workload", "head"), "NAMESPACE/NAME, as in .*/head"),
        (("advise", "--goal", "faster"), "not a condition"),
    ],
)
def test_bad_input_is_refused(run, arguments, cause):
    with pytest.raises(CommandError, match=cause) as failure:
        run(arguments[0], BLOCKED, *arguments[1:])
    assert failure.value.returncode == 1
