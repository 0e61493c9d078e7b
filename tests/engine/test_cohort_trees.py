"""Deep trees with limits at every level, held against the definitions of Kueue's quota arithmetic."""

from math import inf
from random import Random

import pytest

from queues.manifests.errors import InputError
from tests.builders import GPU, flat, groups, job, kube, outcome_of, queue, running, simulate


class Member:
    """A Cohort or a ClusterQueue, with its figures worked out from scratch."""

    def __init__(self, rng, name, parent, depth):
        self.name, self.parent, self.is_queue = name, parent, not depth
        self.nominal = rng.randrange(9)
        self.lends = rng.choice([inf, rng.randint(0, self.nominal)]) if parent else inf
        self.borrows = rng.choice([inf, rng.randrange(6)]) if parent else inf
        self.stopped = self.is_queue and rng.random() < 0.3
        below = range(rng.randint(1, 3) if depth else 0)
        self.children = [Member(rng, f"{name}-{n}", self, rng.choice([depth - 1, 0])) for n in below]

        self.total = self.nominal + sum(each.total - each.kept for each in self.children)
        self.kept = max(0, self.total - self.lends)
        lent_usage = sum(max(0, each.used - each.kept) for each in self.children)
        self.used = rng.randrange(9) if self.is_queue else lent_usage
        self.spare = max(0, self.kept - self.used)
        self.height = max((1 + each.height for each in self.children if not each.stopped), default=0)

    def free(self):
        if not self.parent:
            return self.total - self.used
        room = self.total - self.kept - max(0, self.used - self.kept) + self.borrows
        return self.spare + min(self.parent.free(), room)

    def ceiling(self):
        return min(self.kept + self.parent.ceiling(), self.total + self.borrows) if self.parent else self.total

    def borrow_level(self, amount):
        if self.used + amount <= self.total or not self.parent:
            return self.height
        return self.parent.borrow_level(amount - self.spare)

    def members(self):
        return [self, *flat(each.members() for each in self.children)]

    def objects(self):
        limits = {key: n for key, n in {"lendingLimit": self.lends, "borrowingLimit": self.borrows}.items() if n < inf}
        if not self.is_queue:
            parent = {"parentName": self.parent.name} if self.parent else {}
            return kube("Cohort", self.name, spec={"resourceGroups": groups(self.nominal, **limits), **parent})
        policy = "Hold" if self.stopped else "None"
        itself = queue(self.name, self.nominal, cohort=self.parent.name, limits=limits, stopPolicy=policy)
        return itself + running(f"{self.name}/held", self.used)


@pytest.mark.parametrize("seed", range(40))
def test_what_a_queue_can_get_and_from_how_far_up(seed):
    members = Member(Random(seed), "root", None, depth=4).members()
    queues = outcome_of(*(each.objects() for each in members)).simulation.home.cluster.queues
    for member in (each for each in members if each.is_queue and not each.stopped):
        (account,) = (each for pair, each in queues[member.name].accounts.items() if pair.resource == GPU)
        assert (account.free(), account.ceiling) == (member.free(), member.ceiling())
        for amount in range(1, 25):
            assert account.has_room(amount) == (amount <= member.free())
            assert account.borrow_level(amount) == member.borrow_level(amount)


def chain_of_cohorts(levels):
    root = kube("Cohort", "c000", spec={"resourceGroups": groups(4)})
    below = [kube("Cohort", f"c{level:03}", spec={"parentName": f"c{level - 1:03}"}) for level in range(1, levels)]
    return [root, *below, queue("a", 0, cohort=f"c{levels - 1:03}"), job("a/far", count=2, minCount=1)]


def test_a_queue_borrows_through_the_deepest_tree():
    assert simulate(*chain_of_cohorts(100)).named("running") == {"far"}


@pytest.mark.parametrize("levels", [101, 2000])
def test_a_deeper_tree_is_refused(levels):
    with pytest.raises(InputError, match=r"Cohort c\d+: spec.parentName: makes a tree of more than 100 levels"):
        simulate(*chain_of_cohorts(levels))
