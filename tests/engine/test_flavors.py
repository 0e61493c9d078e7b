"""Which flavor a workload gets."""

import pytest

from tests.builders import GPU, POOL, cohort, flavor, job, queue, running, simulate, together

TAINT = {"key": "spot", "value": "yes", "effect": "NoSchedule"}
TOLERATES = {"tolerations": [{"key": "spot", "operator": "Exists"}]}
PREEMPTS = {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}
NEXT = {"whenCanBorrow": "TryNextFlavor", "whenCanPreempt": "TryNextFlavor"}


def affinity(*terms):
    listed = [
        {"matchExpressions": [{"key": k, "operator": "In", "values": [v]} for k, v in each.items()]} for each in terms
    ]
    return {
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": listed}}}
    }


@pytest.mark.parametrize(
    ("first", "pod", "chosen"),
    [
        ({"nodeTaints": [TAINT]}, {}, "y"),
        ({"nodeTaints": [TAINT]}, TOLERATES, "x"),
        ({"nodeTaints": [TAINT], **TOLERATES}, {}, "x"),
        ({"nodeTaints": [TAINT | {"effect": "PreferNoSchedule"}]}, {}, "x"),
        ({}, {"nodeSelector": {POOL: "y"}}, "y"),
        ({}, {"nodeSelector": {"zone": "far"}}, "x"),
        ({"nodeLabels": {}}, {"nodeSelector": {POOL: "y"}}, "x"),
        ({}, affinity({POOL: "y"}), "y"),
        ({}, affinity({POOL: "y"}, {POOL: "x"}), "x"),
        ({}, affinity({POOL: "y"}, {"zone": "far"}), "x"),
        ({}, affinity({"zone": "far", POOL: "y"}), "y"),
    ],
)
def test_the_first_eligible_flavor_is_taken(first, pod, chosen):
    assert simulate(queue("q", {"x": 1, "y": 1}), flavor("x", **first), job("q/a", pod=pod))["a"].flavor == chosen


def offering(name, way):
    """The queue's quota of a flavor, the cohort's, and what runs on it, such that a new workload gets it this way."""
    own, guest = running(f"q/own-{name}", on=name), running(f"guest/guest-{name}", on=name)
    return {
        "fits": (1, 0, []),
        "borrows": (0, 1, []),
        "preempts": (1, 0, own),
        "reclaims": (1, 0, guest),
        "waits": (1, 0, running(f"q/high-{name}", on=name, priority=9)),
    }[way]


@pytest.mark.parametrize(
    ("fungibility", "x", "y", "chosen"),
    [
        ({}, "borrows", "fits", "x"),
        ({}, "preempts", "borrows", "y"),
        ({}, "preempts", "reclaims", "y"),
        ({}, "preempts", "preempts", "x"),
        ({}, "waits", "preempts", "y"),
        (NEXT, "borrows", "fits", "y"),
        (NEXT, "borrows", "borrows", "x"),
        (NEXT, "reclaims", "borrows", "y"),
        ({"whenCanPreempt": "MayStopSearch"}, "preempts", "fits", "x"),
        ({"whenCanPreempt": "MayStopSearch"}, "waits", "preempts", "y"),
        (NEXT | {"preference": "PreemptionOverBorrowing"}, "borrows", "preempts", "y"),
        (NEXT | {"preference": "PreemptionOverBorrowing"}, "preempts", "reclaims", "y"),
        (NEXT | {"preference": "PreemptionOverBorrowing"}, "waits", "borrows", "y"),
    ],
)
def test_fungibility(fungibility, x, y, chosen):
    nominal, lent, held = zip(offering("x", x), offering("y", y), strict=True)
    q = queue(
        "q", dict(zip("xy", nominal, strict=True)), cohort="c", preemption=PREEMPTS, flavorFungibility=fungibility
    )
    others = cohort("c", dict(zip("xy", lent, strict=True))) + queue("guest", {"x": 0, "y": 0}, cohort="c")
    assert simulate(q, others, *held, job("q/new", at=1, priority=5))["new"].flavor == chosen


def test_borrowing_nearby_is_preferred_to_borrowing_from_the_root():
    tree = cohort("root", {"x": 1}) + cohort("near", {"y": 1}, "root")
    q = queue("q", {"x": 0, "y": 0}, cohort="near", flavorFungibility=NEXT)
    assert simulate(tree, q, job("q/a"))["a"].flavor == "y"


def test_of_two_borrowers_the_nearer_goes_first():
    queues = cohort("near", 1, "root") + queue("in", 0, cohort="near") + queue("out", 0, cohort="root")
    assert simulate(queues, job("out/far", priority=9), job("in/near", at=1)).named("running") == {"near"}


def test_one_flavor_serves_every_resource_of_its_group():
    both = together(x={GPU: 1, "cpu": 0}, y={GPU: 0, "cpu": 1}, z={GPU: 1, "cpu": 1})
    assert simulate(queue("q", 0, resourceGroups=both), job("q/a", requests={GPU: 1, "cpu": 1}))["a"].flavor == "z"


@pytest.mark.parametrize("strategy", ["BestEffortFIFO", "StrictFIFOPerFlavor"])
@pytest.mark.parametrize("elastic", [{}, {"minCount": 1}])
def test_a_request_of_zero_fits_a_quota_that_is_overdrawn(strategy, elastic):
    cut = queue("q", 0, resourceGroups=together(default={GPU: 1, "cpu": 2}), queueingStrategy=strategy)
    new = job("q/a", at=1, count=2, requests={GPU: 0, "cpu": 1}, **elastic)
    assert simulate(cut, running("q/old", 4), new)["a"].state == "running"


@pytest.mark.parametrize(("limit", "fits"), [({"borrowingLimit": 0}, 2), ({"borrowingLimit": 1}, 3), ({}, 6)])
def test_a_borrowing_limit_of_zero_is_a_limit(limit, fits):
    queues = cohort("c", 4) + queue("q", 2, cohort="c", limits=limit)
    assert len(simulate(queues, *(job(f"q/job-{n}") for n in range(7))).named("running")) == fits


@pytest.mark.parametrize(("limit", "used", "fits"), [(0, 0, 0), (2, 0, 2), (2, 2, 2), (2, 3, 1)])
def test_a_lender_uses_what_it_keeps_before_what_it_lends(limit, used, fits):
    queues = queue("lender", 4, cohort="c", limits={"lendingLimit": limit}) + queue("q", 0, cohort="c")
    result = simulate(queues, running("lender/own", used), *(job(f"q/job-{n}") for n in range(5)))
    assert len(result.named("running") - {"own"}) == fits
