"""Remedies that change quota: limits, moves, additions, and flavors or resources that a queue does not list."""

from collections.abc import Iterator
from functools import partial

from dispatch.analysis.fixes.changes import ON_NODES, Change, Changes, Effort, Spot, located, named, switch
from dispatch.analysis.fixes.drafts import Draft
from dispatch.analysis.hardware import accounts_by_pair, kind_of, runs_here, unused
from dispatch.core.admission.eligibility import unsuited
from dispatch.core.admission.evidence import Shortfall
from dispatch.core.admission.plans import Step
from dispatch.core.admission.queues import ClusterQueue
from dispatch.core.admission.quota import Account
from dispatch.scenarios import edits
from dispatch.scenarios.edits import QuotaField
from dispatch.words.units import joined

SHORT = ("Short", "TooLarge")
_MOST_DONORS = 4


def shift(cluster: str, account: Account, draft: Draft, by: int, field: QuotaField = "nominalQuota") -> None:
    pair = account.pair
    draft.raise_quota(cluster, kind_of(account.node), account.node.name, pair.flavor, pair.resource, by, field)


def raise_limits(spot: Spot) -> Iterator[Changes]:
    for verdict in spot.verdicts(*SHORT):
        yield [change for each in verdict.shortfalls if (change := _raised_limit(spot, verdict.flavor, each))]


def _raised_limit(spot: Spot, flavor: str, shortfall: Shortfall) -> Change | None:
    field, pair = shortfall.limit, spot.account(flavor, shortfall.resource).pair
    if field != "borrowingLimit" and field != "lendingLimit":
        return None
    holders = (each for each in spot.queue.tree.root.subtree() if each.name == shortfall.limit_of)
    account = next(each.accounts[pair] for each in holders if pair in each.accounts and each.parent)
    by = shortfall.short if field == "borrowingLimit" else min(shortfall.short, account.spare)
    wording = f"raise the {field} of {located(account.node.name, spot.site.name)} for {flavor} by {{}}"
    return Change(Effort.SETTING, wording, partial(shift, spot.site.name, account, field=field), pair.resource, by)


def move_quota(spot: Spot) -> Iterator[Changes]:
    verdicts = spot.verdicts(*SHORT)
    holders = accounts_by_pair(spot.site, spot.whole) if verdicts else {}
    for verdict in verdicts:
        accounts = [(spot.account(verdict.flavor, each.resource), each) for each in verdict.shortfalls]
        moves = [_moves(spot, account, each, holders[account.pair]) for account, each in accounts]
        if all(moves):
            yield [move for of_resource in moves for move in of_resource]


def _moves(spot: Spot, own: Account, shortfall: Shortfall, holders: list[Account]) -> list[Change]:
    """Empty unless enough is unused. Quota from a cohort that is full helps only by giving a right to reclaim."""
    queue, full = spot.queue, shortfall.limit == "cohort"
    donors = [each for each in holders if each is not own and unused(each) and runs_here(each.node) != queue.dispatches]
    outside = [each for each in donors if each.root is not own.root and each.free() > 0]
    donors = outside if full else [each for each in donors if each.root is own.root or each in outside]
    need = shortfall.short
    if full and queue.reclaims and sum(map(unused, donors)) < need:
        donors = [each for each in holders if each is not own and each.root is own.root]
        need = max(need, own.used + shortfall.requested - own.nominal)
    moves = []
    for donor in sorted(donors, key=lambda each: (bool(getattr(each.node, "pending", 0)), -unused(each)))[
        :_MOST_DONORS
    ]:
        if moved := min(need, unused(donor)):
            wording = f"move {{}} of {own.pair.flavor} from {donor.node.name} to {named(queue)}"
            moves.append(
                Change(Effort.MOVE, wording, partial(_move, spot.site.name, donor, own), own.pair.resource, moved)
            )
            need -= moved
    return [] if need else moves


def _move(cluster: str, donor: Account, receiver: Account, draft: Draft, amount: int) -> None:
    shift(cluster, donor, draft, -amount)
    shift(cluster, receiver, draft, amount)


def add_quota(spot: Spot) -> Iterator[Changes]:
    for verdict in spot.verdicts(*SHORT):
        yield [
            _added(
                spot.queue,
                verdict.flavor,
                each.resource,
                each.requested - spot.account(verdict.flavor, each.resource).free(),
            )
            for each in verdict.shortfalls
        ]


def _added(queue: ClusterQueue, flavor: str, resource: str, amount: int) -> Change:
    def edit(draft: Draft, by: int) -> None:
        draft.raise_quota(queue.rules.cluster, "ClusterQueue", queue.name, flavor, resource, by)

    # A manager's quota stands for no hardware of its own.
    effort = Effort.MOVE if queue.dispatches else Effort.QUOTA
    return Change(effort, f"add {{}} of {flavor} to {named(queue)}", edit, resource, amount)


def list_flavor(spot: Spot) -> Iterator[Changes]:
    """One that the cohort could lend now; or, where no listed flavor suits it, any that does."""
    verdicts = spot.verdicts(*SHORT, "Ineligible", *ON_NODES)
    if not verdicts or not spot.workload.shape:
        return
    site, queue = spot.site, spot.queue
    step = next(each for each in spot.workload.shape.plan.steps if list(each.requests) == verdicts[0].resources)
    others = [site.builder.flavor(name) for name in site.builder.known_flavors if name not in queue.spec.flavor_names]
    suited = [each for each in others if not any(unsuited(queue, each, pods, step.requests) for pods in step.pod_sets)]
    for flavor in suited:
        lenders = [queue.tree.root.accounts.get(site.cluster.pair(flavor.name, name)) for name in step.requests]
        if all(each and each.free() >= step.requests[each.pair.resource] for each in lenders):
            yield [_listed(queue, flavor.name, step)]
    if verdicts[0].verdict == "Ineligible":
        yield from ([_listed(queue, flavor.name, step)] for flavor in suited if flavor.spec.node_labels)


def _listed(queue: ClusterQueue, flavor: str, step: Step) -> Change:
    def edit(draft: Draft) -> None:
        for group in draft.get(queue.rules.cluster, "ClusterQueue", queue.name)["spec"]["resourceGroups"]:
            if step.requests.keys() <= set(group["coveredResources"]):
                quotas = [{"name": name, "nominalQuota": "0"} for name in group["coveredResources"]]
                group["flavors"].append({"name": flavor, "resources": quotas})

    return switch(Effort.SETTING, f"list flavor {flavor} in {named(queue)}", edit)


def cover_resources(spot: Spot) -> Iterator[Changes]:
    for verdict in spot.verdicts("NotCovered"):
        queue, resources = spot.queue, verdict.resources
        if queue.groups:
            flavor = queue.groups[0].flavors[0][0].name
            covering = switch(
                Effort.SETTING, f"cover {joined(resources)} in {named(queue)}", partial(_cover, queue, resources)
            )
            totals = spot.workload.demand.totals
            yield [covering, *(_added(queue, flavor, name, totals[name]) for name in resources)]
    yield from exclude_resources(spot)


def exclude_resources(spot: Spot) -> Iterator[Changes]:
    """Only storage: to leave out of account what jobs compete for would switch quota off, not fix it."""
    for verdict in spot.verdicts("NotCovered"):
        if (resources := verdict.resources) == ["ephemeral-storage"]:
            excluded = [*spot.site.objects.configuration.resources.exclude_resource_prefixes, *resources]
            exclude = partial(edits.configure, patch={"resources": {"excludeResourcePrefixes": excluded}})
            wording = (
                f"add {joined(resources)} to excludeResourcePrefixes in {located('the Configuration', spot.site.name)}"
            )
            yield [switch(Effort.SETTING, wording, partial(Draft.configure, cluster=spot.site.name, edit=exclude))]


def _cover(queue: ClusterQueue, resources: list[str], draft: Draft) -> None:
    group = draft.get(queue.rules.cluster, "ClusterQueue", queue.name)["spec"]["resourceGroups"][0]
    group["coveredResources"] += resources
    for flavor in group["flavors"]:
        flavor["resources"] += [{"name": name, "nominalQuota": "0"} for name in resources]
