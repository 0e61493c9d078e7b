"""A placement under another of Karmada's four strategies."""

from queues.manifests.decoding import Document
from queues.manifests.schema.karmada import Strategy


def divided_by(strategy: Strategy, placement: Document) -> Document:
    """Static weights are the placement's own, if it lists any. Karmada refuses overflow where room is ignored."""
    listed = ((placement.get("replicaScheduling") or {}).get("weightPreference") or {}).get("staticWeightList")
    weighted: Document = {"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted"}
    scheduling = {
        "Duplicated": {"replicaSchedulingType": "Duplicated"},
        "Static": weighted | ({"weightPreference": {"staticWeightList": listed}} if listed else {}),
        "Dynamic": weighted | {"weightPreference": {"dynamicWeight": "AvailableReplicas"}},
        "Aggregated": weighted | {"replicaDivisionPreference": "Aggregated"},
    }
    changed = placement | {"replicaScheduling": scheduling[strategy]}
    if strategy in ("Duplicated", "Static") and (groups := placement.get("clusterAffinities")):
        changed["clusterAffinities"] = [
            {key: value for key, value in group.items() if key != "overflowAffinities"} for group in groups
        ]
    return changed
