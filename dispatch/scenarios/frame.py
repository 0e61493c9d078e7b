"""What a scenario is applied for, and what comes of it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from dispatch.core.clock import Mode
from dispatch.core.simulation import Change
from dispatch.scenarios.arrivals import Arrivals
from queues.manifests.dump import Objects


class Frame(NamedTuple):
    """The run that a scenario is applied for."""

    mode: Mode = "now"
    start: int = 0  # seconds since 1970, from which an edit's `at` counts
    arrivals: Arrivals | None = None
    configuration_only: bool = False  # the dump lacks its work and Nodes, so edits to those are passed over


@dataclass
class Edited:
    """What a run is given. The snapshot's own objects are shared, never changed."""

    clusters: dict[str, Objects]
    changes: list[Change] = field(default_factory=list)
    check_delay: int = 0
    startup_delay: int = 0
    rebalance: bool = False
    arrivals: Arrivals = field(default_factory=Arrivals)
    notes: list[tuple[str, str]] = field(default_factory=list)  # caveats: a code and a message

    @property
    def assumed(self) -> Collection[tuple[str, str]]:
        """Workloads that stand for work to come, by namespace and name."""
        return self.arrivals.runtimes.keys()

    @property
    def arrivals_end(self) -> int | None:
        return self.arrivals.seconds or None
