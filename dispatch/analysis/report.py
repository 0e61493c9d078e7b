"""All that is stored of a run, so that no page ever has to simulate."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec
import polars as pl

from dispatch.analysis.fidelity.agreement import agreement
from dispatch.analysis.fidelity.caveats import caveats, mostly_guessed, runtime_sources
from dispatch.analysis.findings import findings
from dispatch.analysis.fleets.division import stages
from dispatch.analysis.fleets.views import views_of
from dispatch.analysis.livelock import describe_loop
from dispatch.analysis.metrics.summary import preferred_workers, summary
from dispatch.analysis.result import result_json
from dispatch.analysis.run import Outcome, collector_paused
from dispatch.analysis.tables import bindings, extracts, flavors, history, queues
from dispatch.scenarios.proposals import Deployable, nearest_deployable


@dataclass
class Report:
    summary: dict[str, Any]
    result: bytes
    documents: dict[str, bytes]
    tables: dict[str, pl.DataFrame]


def build_report(outcome: Outcome, progress: Callable[[float], None] = lambda _: None) -> Report:
    with collector_paused():
        documents: dict[str, object] = {"about": about(outcome)}
        if outcome.options.mode == "now" and not outcome.scenario:
            documents["agreement"] = agreement(outcome)
        if (nearest := deployable(outcome)).proposals:
            documents["deployable"] = [manifest.document() for manifest in nearest.manifests]
        if not outcome.scenario:
            documents["findings"] = findings(outcome)
        progress(0.3)
        tables = history.tables(outcome) | queues.tables(outcome) | flavors.tables(outcome)
        figures = summary(outcome)
        tables |= extracts.tables(tables.__getitem__, figures)
        progress(0.7)
        both = stages(outcome)
        documents |= msgspec.structs.asdict(views_of(outcome, both))
        tables |= bindings.tables(outcome, both)
        encoded = {name: msgspec.json.encode(document) for name, document in documents.items()}
        return Report(msgspec.to_builtins(figures), result_json(outcome), encoded, tables)


def deployable(outcome: Outcome) -> Deployable:
    return nearest_deployable(outcome.dump, outcome.scenario, outcome.options.version)


def about(outcome: Outcome) -> dict[str, object]:
    """What a reader must know before trusting the run's numbers."""
    simulation, sources = outcome.simulation, runtime_sources(outcome)
    return {
        "takenAt": outcome.taken_at,
        "version": outcome.version,
        "clusters": list(simulation.sites),
        "preferredWorkers": preferred_workers(outcome),
        "bindings": len(outcome.placements),
        "caveats": caveats(outcome),
        "runtimes": sources,
        "runtimesGuessed": mostly_guessed(sources, outcome),
        "arrivalsEnd": outcome.edited.arrivals_end,
        "arrivalsAsked": outcome.options.keep_arriving,
        "proposals": dict(deployable(outcome).proposals),
        "livelock": simulation.livelock and describe_loop(simulation.livelock),
    }
