"""Seeded properties of the whole engine, on clusters that mix every feature."""

from collections import Counter
from itertools import product
from random import Random

import pytest

from dispatch.analysis import run
from dispatch.analysis.metrics.quota import standings
from dispatch.analysis.result import result_json
from dispatch.core.admission import cycle
from dispatch.core.admission.cluster import Cluster
from dispatch.core.admission.lines import best_effort
from dispatch.core.admission.topology import domains
from tests.builders import configuration, dump_of, flat, job, local_queue, manager, outcome_of, queue
from tests.engine.random_clusters import THEMES, dispatching_trees, random_cluster

SEEDS = range(150)


def history(outcome):
    return sorted(
        (
            each.workload.key,
            -1 if each.at is None else each.at,
            each.until or -1,
            each.end or "",
            repr(each.grant.pod_sets),
            [p.pods for p in each.placements],
        )
        for each in outcome.simulation.home.history
    )


def assert_shortcuts_agree(dump):
    """Returns the home cluster with them and without."""
    quick, plain = (run.prepare(dump, [], run.RunOptions(mode="replay"), shortcuts=each) for each in (True, False))
    quick.simulation.run()
    plain.simulation.run()
    assert history(quick) == history(plain)
    assert quick.simulation.home.cluster.cycles == plain.simulation.home.cluster.cycles
    return quick.simulation.home, plain.simulation.home


@pytest.mark.parametrize(("cluster", "seed"), [*product([random_cluster], SEEDS), *product(THEMES, SEEDS[:30])])
def test_the_shortcuts_agree_with_the_plain_rules(cluster, seed, monkeypatch):
    if seed % 2:  # what is done for large clusters, on these small ones
        monkeypatch.setattr(best_effort, "LONG_LINE", 2)
        monkeypatch.setattr(cycle, "BARREN_CYCLES", 0)
        monkeypatch.setattr(domains, "FEW_KINDS", 0)
    assert_shortcuts_agree(dump_of(cluster(seed)))


@pytest.mark.parametrize("seed", SEEDS[:30])
def test_a_manager_reserves_in_the_order_of_the_plain_rules(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(cycle, "BARREN_CYCLES", 0)
    objects, workers = dispatching_trees(seed)
    quick, plain = assert_shortcuts_agree(dump_of(objects, workers=workers))
    assert [each.workload.key for each in quick.history] == [each.workload.key for each in plain.history]


@pytest.mark.parametrize("checks", [[], [{"name": "dispatch"}]])
@pytest.mark.parametrize("others", [0, 9])
def test_a_spinning_head_sees_a_new_order_of_victims(checks, others):
    """Once `small` is gone its queue no longer borrows, so the search succeeds only if it takes `large` first."""
    by_usage = {"admissionScope": {"admissionMode": "UsageBasedAdmissionFairSharing"}}
    reclaims = {"preemption": {"reclaimWithinCohort": "LowerPriority"}}
    dump = dump_of(
        configuration(admissionFairSharing={"usageHalfLifeTime": "1m", "usageSamplingInterval": "20s"}),
        manager("apart", ["worker"]) if checks else queue("apart", 9),
        queue("owner", 4, cohort="c", strict=True, admissionChecksStrategy={"admissionChecks": checks}, **reclaims),
        queue("shared", 4, cohort="c", **by_usage),
        local_queue("shared", "shared", "second"),
        queue("safe", 0, cohort="c"),
        job("safe/high", 3, priority=9, runtime=900) + job("shared/small", 1, runtime=900),
        job("shared/large", 4, at=200, runtime=900, spec={"queueName": "second"}),
        job("owner/waiter", 4, at=201, priority=5),
        flat(job(f"apart/w{at}", at=at) for at in range(210, 210 + 10 * others, 10)),
    )
    quick, _ = assert_shortcuts_agree(dump)
    assert 201 < next(each.reserved_at for each in quick.history if each.workload.name == "waiter") < 300


@pytest.mark.parametrize("seed", SEEDS[:40])
def test_the_order_of_objects_does_not_matter(seed):
    objects = random_cluster(seed)
    shuffled = Random(seed).sample(objects, len(objects))
    for mode in ("now", "replay"):
        assert result_json(outcome_of(objects, mode=mode)) == result_json(outcome_of(shuffled, mode=mode))


def usage_from_scratch(node, pair):
    """By the definition, from the admissions alone."""
    if not node.children:
        held = (charge for each in getattr(node, "running", ()) for charge in each.grant.charges)
        return sum(amount for account, amount in held if account.pair is pair)
    below = [child for child in node.children if pair in child.accounts]
    return sum(max(0, usage_from_scratch(child, pair) - child.accounts[pair].kept) for child in below)


def assert_within_limits(cluster):
    for node in [*cluster.cohorts.values(), *cluster.queues.values()]:
        for pair, account in node.accounts.items():
            assert account.used == usage_from_scratch(node, pair)
            if node.parent is None:
                assert account.used <= account.total
            elif account.borrowing_limit is not None:
                assert account.used <= account.total + account.borrowing_limit
    for nodes in filter(None, (flavor.domains for flavor in cluster.flavors.values())):
        assert all(amount >= 0 for left in nodes.left for amount in left.values())


@pytest.mark.parametrize("seed", SEEDS[:80])
def test_no_cycle_leaves_a_limit_exceeded_or_quota_unaccounted(seed, monkeypatch):
    cycles, checked = Cluster.cycles_until_settled, []

    def checking(cluster, now):
        for decided in cycles(cluster, now):
            assert_within_limits(cluster)
            checked.append(now)
            yield decided

    monkeypatch.setattr(Cluster, "cycles_until_settled", checking)
    site = outcome_of(random_cluster(seed), mode="replay").simulation.home
    assert_within_limits(site.cluster)
    assert bool(checked) == bool(site.history)


@pytest.mark.parametrize("seed", SEEDS[:60])
def test_what_is_borrowed_is_lent(seed):
    outcome = outcome_of(random_cluster(seed))
    found = standings(outcome.simulation.home, outcome.reasons.causes)
    balance = Counter()
    for each in found:
        assert each.own + each.lent + each.idle == pytest.approx(each.account.nominal)
        balance[each.account.root] += each.lent - (0 if each.account.node.children else each.borrowed)
    assert list(balance.values()) == pytest.approx([0] * len(balance))


@pytest.mark.parametrize("seed", SEEDS[:80])
def test_never_is_said_only_of_workloads_that_never_start(seed):
    objects = random_cluster(seed)
    now = outcome_of(objects)
    reasons = {
        each.key: now.reasons.word(now.reasons.causes.of(each))
        for _, each in now.workloads()
        if each.state == "pending"
    }
    started = {each.key for _, each in outcome_of(objects, mode="replay").workloads() if each.admissions}
    assert all(reason.message.endswith(".") for reason in reasons.values())
    assert not started & {key for key, reason in reasons.items() if reason.never}


@pytest.mark.parametrize("seed", SEEDS[:60])
def test_a_reason_agrees_with_its_own_verdicts(seed):
    outcome = outcome_of(random_cluster(seed), mode="replay", horizon=60)
    for _, each in outcome.workloads():
        if each.state == "pending":
            cause = outcome.reasons.causes.of(each)
            reason, verdict = outcome.reasons.word(cause), cause.evidence.decisive.verdict
            assert not reason.would_fit or verdict == "Fits"
            assert not reason.never or cause.evidence.outcome == "Nothing"
            assert ("would fit" in reason.message) == (reason.would_fit and reason.code == "BlockedByHead")
