import random
from math import inf

import pytest
from msgspec.structs import replace

from dispatch.analysis.metrics.conditions import parse_condition
from dispatch.analysis.metrics.measures import MEASURES
from dispatch.analysis.metrics.summary import summary
from queues.manifests.errors import InputError
from tests.builders import job, outcome_of, queue


@pytest.fixture(scope="module")
def outcome():
    """Team a's second job waits 100 s; team b's never fits."""
    jobs = job("a/first", 4), job("a/second", 4, at=0), job("b/huge", 9)
    return outcome_of(queue("a", 4), queue("b", 4), *jobs, mode="replay")


def holds(text, outcome, baseline=None):
    condition = parse_condition(text)
    return condition.holds(condition.figures(outcome), baseline)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p50-wait<=1m40s", True),
        ("p50-wait < 100s", False),
        ("preemptions>0", False),
        ("never-started=1", True),
        ("utilization>=50%", True),
        ("utilisation>0.5", False),
        ("a:max-wait==100s", True),
        ("a/main:never-started>0", False),
        ("b:never-started>0", True),
        ("cost<100", False),
    ],
)
def test_a_condition_is_held_against_the_run(outcome, text, expected):
    assert holds(text, outcome) is expected


def test_a_workload_that_never_starts_ranks_worst(outcome):
    assert holds("p95-wait>2000000h", outcome)
    assert parse_condition("mean-wait<=30m").shortfall(summary(outcome)) == inf


def test_a_preemption_loop_meets_no_goal(outcome):
    looping = replace(summary(outcome), livelock=True)
    assert not any(parse_condition(goal).holds(looping) for goal in ("p50-wait<1h", "utilisation>1%", "preemptions=0"))


def test_a_limit_can_follow_the_baseline(outcome):
    figures = summary(outcome)
    baseline = replace(figures, wait=replace(figures.wait, p50=80), utilisation=0.6)
    assert holds("p50-wait>baseline+20%", outcome, baseline)
    assert not holds("p50-wait>baseline+25%", outcome, baseline)
    assert not holds("p50-wait>baseline+20s", outcome, baseline)
    assert not holds("utilisation<baseline-10%", outcome, baseline)
    assert not holds("max-wait>baseline", outcome, baseline)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p95-wait", "not a condition"),
        ("p95wait<1h", "did you mean p95-wait"),
        ("p95-wait<30", "not a duration"),
        ("preemptions>1h", "not a number"),
        ("utilisation>80", "write it as 80%"),
        ("a:cost<5", "whole run"),
        ("c:waiting>0", "no workload belongs to c"),
        ("waiting>baseline", "no baseline"),
    ],
)
def test_a_bad_condition_names_its_fault(outcome, text, cause):
    with pytest.raises(InputError, match=cause):
        holds(text, outcome)


def test_any_text_is_refused_or_is_the_opposite_of_its_negation(outcome):
    chance, figures, parsed = random.Random(1), summary(outcome), 0
    opposites = {"<": ">=", ">=": "<", ">": "<=", "<=": ">", "==": "!=", "!=": "=="}
    values = ["0", "1", "2.5", "30m", "1h30m", "50%", "baseline", "baseline+5%", "baseline-1", "baseline+1s"]
    noise = ["", "", "", "", " ", "-", "%", ":", "nan", "inf", "1e9", "٣", "\0", "9" * 500, "<"]
    for _ in range(3000):
        name, sign = chance.choice([*MEASURES]) + chance.choice(noise), chance.choice([*opposites])
        value = chance.choice(noise) + chance.choice(values) + chance.choice(noise)
        try:
            condition = parse_condition(name + sign + value)
        except InputError:
            continue
        parsed += 1
        held = condition.holds(figures, figures)
        assert parse_condition(str(condition)) == condition
        assert (condition.shortfall(figures, figures) == 0) == held
        if condition.value(figures) is not None:
            assert parse_condition(name + opposites[sign] + value).holds(figures, figures) != held
    assert parsed > 50
