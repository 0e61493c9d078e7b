"""What the work of a run costs, where flavors have prices."""

from collections import defaultdict

from msgspec import Struct

from dispatch.analysis.fleets.dispatching import held_for
from dispatch.analysis.metrics.summary import prices, runs_pods, team_of
from dispatch.analysis.run import Outcome

BREAKDOWNS = ("cluster", "flavor", "team")


class Costs(Struct, rename="camel"):
    per_hour: bool  # of what runs now, where the clock stands still; otherwise over the run
    total: float
    by: dict[str, dict[str, float]]  # for each of BREAKDOWNS, the dearest first
    unpriced: list[str]  # clusters on which work ran that no price covers


def costs(outcome: Outcome) -> Costs | None:
    sites = outcome.simulation.sites
    price_lists = {name: prices(site) for name, site in sites.items()}
    if not any(price_lists.values()):
        return None
    by: dict[str, dict[str, float]] = {name: defaultdict(float) for name in BREAKDOWNS}
    unpriced = set()
    for name, site in sites.items():
        for admission in site.history:
            held, offer = held_for(admission, outcome.end), admission.offer
            if held and offer and offer.winner and offer.remote is None:
                unpriced.add(offer.winner)
            if not held or not runs_pods(admission):
                continue
            charges = [(each.pair.flavor, each.pair.resource, units) for each, units in admission.grant.charges]
            priced = [
                (flavor, resource, units)
                for flavor, resource, units in charges
                if (flavor, resource) in price_lists[name]
            ]
            if not priced:
                unpriced.add(name)
            for flavor, resource, units in priced:
                for breakdown, key in zip(BREAKDOWNS, (name, flavor, team_of(admission.workload)), strict=True):
                    by[breakdown][key] += units * price_lists[name][flavor, resource] * held
    ranked = {name: dict(sorted(sums.items(), key=lambda item: (-item[1], item[0]))) for name, sums in by.items()}
    return Costs(not outcome.end, sum(by["cluster"].values()), ranked, sorted(unpriced))
