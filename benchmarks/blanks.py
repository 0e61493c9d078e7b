"""The names that fill the blanks of features.py, other than the ids that steps give."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from benchmarks.inputs import Generated
from tests import builders as b

if TYPE_CHECKING:
    from benchmarks.timing import Bench


def _run(snapshot: str, mode: str) -> Callable[[Bench], int]:
    return lambda bench: bench.get(f"/api/snapshots/{{{snapshot}}}/overview/")["runs"][mode]


def _first(address: str, form: str) -> Callable[[Bench], str]:
    return lambda bench: form.format_map(bench.get(address)["results"][0])


def _shares(bench: Bench) -> int:
    """The generated cluster has shared queues. The capture that has them is another."""
    if isinstance(bench.inputs, Generated):
        return bench["snapshot"]
    return bench.server.import_snapshot(bench.inputs.shares())["id"]


def _series(bench: Bench) -> None:
    for snapshot in ("earlier", "snapshot"):
        bench.server.call("PUT", f"/api/snapshots/{bench[snapshot]}/history/", {"series": "timed"})


_MORE_LOAD = {"edits": [{"scaleLoad": {"workloads": {}, "factor": 2}}]}

BLANKS: dict[str, Callable[[Bench], Any]] = {
    "snapshot_path": lambda bench: bench.inputs.as_yaml(),
    "cluster_path": lambda bench: bench.inputs.cluster(),
    "earlier_path": lambda bench: bench.inputs.earlier(),
    "fleet_path": lambda bench: bench.inputs.fleet(),
    "karmada_path": lambda bench: bench.inputs.karmada(),
    "topology_path": lambda bench: bench.inputs.topology(),
    "merged_path": lambda bench: bench.inputs.folder / "merged.json",
    "scenario_path": lambda bench: bench.inputs.scenario(),
    "manifests": lambda bench: bench["scenario_path"].read_text(),
    "more_load": lambda bench: json.dumps(b.kube("Scenario", "busy", "kueueui/v1", spec=_MORE_LOAD)[0]),
    "waiting": lambda bench: bench.inputs.waiting(),
    "queue": lambda bench: bench.inputs.queue()["metadata"]["name"],
    "home": _first("/api/snapshots/{snapshot}/clusters/", "{name}"),
    "cohort": _first("/api/snapshots/{snapshot}/cohorts/", "{name}"),
    "local_queue": _first("/api/snapshots/{snapshot}/local-queues/", "{namespace}/{name}"),
    "topology_flavor": _first("/api/snapshots/{topology}/domains/", "{cluster}/{flavor}"),
    "binding": _first("/api/runs/{karmada_run}/bindings/", "{binding}"),
    "now": _run("snapshot", "now"),
    "ahead": _run("snapshot", "forecast"),
    "fleet_run": _run("fleet", "now"),
    "karmada_run": _run("karmada", "now"),
    "shares": _shares,
    "series": _series,
}
