"""Where each node's quota stands at the end of a run: used, borrowed, lent, idle, and asked for by waiting work."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from dispatch.core.admission.quota import Account
from dispatch.core.causes import Causes
from dispatch.core.site import Site


@dataclass(slots=True)
class Standing:
    """`own + lent + idle` is the node's nominal quota. A cohort runs nothing: its own quota is lent or idle."""

    account: Account
    own: float = 0
    borrowed: float = 0
    lent: float = 0
    idle: float = 0
    waiting: float = 0  # of workloads that can be admitted some day, spread evenly over the flavors of each
    waiting_workloads: int = 0


def standings(site: Site, causes: Causes) -> list[Standing]:
    found = {
        each.account: each
        for tree in site.cluster.arenas
        for account in tree.root.accounts.values()
        for each in _apportion(account, 0.0)
        if each.account.listed or each.account.used
    }
    waiting: defaultdict[Account, float] = defaultdict(float)
    counts: Counter[Account] = Counter()
    for queue in site.cluster.queues.values():
        for shape, count in Counter(each.shape for each in queue.line if not causes.of(each).never).items():
            for step in shape.plan.steps if shape else ():
                for account, units in (charge for option in step.options for charge in option.charges):
                    waiting[account] += units * count / len(step.options)
                    counts[account] += count
    for account, total in waiting.items():
        found[account].waiting, found[account].waiting_workloads = total, counts[account]
    return list(found.values())


def _apportion(account: Account, lent_outside: float) -> Iterator[Standing]:
    """Kueue does not say whose quota a borrower has. Here every lender gives the same part of what it could lend."""
    nominal, used = account.nominal, account.used
    if not account.node.children:
        own = min(used, nominal)
        yield Standing(account, own, used - own, lent_outside, max(0, nominal - own - lent_outside))
        return
    below = [child.accounts[account.pair] for child in account.node.children if account.pair in child.accounts]
    lendable = [max(0, each.total - max(each.used, each.kept)) for each in below]
    borrowed = sum(max(0, each.used - each.total) for each in below)
    supply = nominal + sum(lendable)
    part = min(1.0, (borrowed + lent_outside) / supply) if supply else 0.0
    yield Standing(account, 0, max(0, used - account.total), nominal * part, nominal * (1 - part))
    for each, units in zip(below, lendable, strict=True):
        yield from _apportion(each, units * part)
