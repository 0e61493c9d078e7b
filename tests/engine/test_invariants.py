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
from tests.builders import dump_of, outcome_of
from tests.engine.random_clusters import THEMES, random_cluster

SEEDS = range(150)


def history(outcome):
    return sorted(
        (
            each.workload.key,
            each.at,
            each.until or -1,
            each.end or "",
            repr(each.grant.pod_sets),
            [p.pods for p in each.placements],
        )
        for each in outcome.simulation.home.history
    )


@pytest.mark.parametrize(("cluster", "seed"), [*product([random_cluster], SEEDS), *product(THEMES, SEEDS[:30])])
def test_the_shortcuts_agree_with_the_plain_rules(cluster, seed, monkeypatch):
    if seed % 2:  # what is done for large clusters, on these small ones
        monkeypatch.setattr(best_effort, "LONG_LINE", 2)
        monkeypatch.setattr(cycle, "BARREN_CYCLES", 0)
        monkeypatch.setattr(domains, "FEW_KINDS", 0)
    dump, outcomes = dump_of(cluster(seed)), []
    for shortcuts in (True, False):
        outcomes.append(run.prepare(dump, [], run.RunOptions(mode="replay"), shortcuts=shortcuts))
        outcomes[-1].simulation.run()
    assert history(outcomes[0]) == history(outcomes[1])
    assert outcomes[0].simulation.home.cluster.cycles == outcomes[1].simulation.home.cluster.cycles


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
