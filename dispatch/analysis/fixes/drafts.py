"""Edits to a snapshot as they are put together, and the manifests and steps that they come to."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from dispatch.scenarios import edits
from dispatch.scenarios.edits import QuotaField
from dispatch.words.units import joined
from queues.manifests.allowlist import keep
from queues.manifests.decoding import Document, Manifest
from queues.manifests.dump import MANAGER, SINGLE, Objects
from queues.manifests.errors import InputError
from queues.manifests.quantities import parse_quantity, to_quantity, to_units
from queues.manifests.schema.scenario import scenario_document

Key = tuple[str, str, str, str]  # cluster, kind, namespace, name


class Suggestion(Struct, rename="camel"):
    title: str
    # What `--scenario` accepts. Edits to jobs, Nodes and Namespaces are in a Scenario, which no cluster would take.
    manifests: list[Document]
    # What `kubectl apply` does not do.
    steps: list[str]


class Draft:
    def __init__(self, clusters: Mapping[str, Objects]) -> None:
        self.clusters = clusters
        self._whole: dict[Key, Document] = {}
        self._stripped: dict[Key, Document] = {}
        self._actions: list[Document] = []
        self._steps: list[str] = []

    def get(self, cluster: str, kind: str, name: str, namespace: str = "") -> Document:
        """A configuration object, to change in place."""
        key = (cluster, kind, namespace, name)
        if key not in self._whole:
            self._whole[key] = edits.applicable(self._find(key).document())
        return self._whole[key]

    def add(self, cluster: str, document: Document) -> None:
        metadata = document["metadata"]
        self._whole[cluster, document["kind"], metadata.get("namespace", ""), metadata["name"]] = document

    def edit(
        self, cluster: str, kind: str, name: str, edit: Callable[[Document], Document], namespace: str = ""
    ) -> None:
        self._whole[cluster, kind, namespace, name] = edit(self.get(cluster, kind, name, namespace))

    def configure(self, cluster: str, edit: Callable[[Document], Document]) -> None:
        key, objects = (cluster, "Configuration", "", ""), self.clusters[cluster]
        self._whole[key] = edit(self._whole.get(key) or edits.configuration_of(objects))
        if not objects.find("Configuration", ""):
            self.step(
                cluster, "The input has no Kueue Configuration: merge this one into yours, rather than replace it"
            )
        self.step(cluster, "Restart Kueue's controller, which reads its Configuration only when it starts")

    def stripped(self, cluster: str, kind: str, name: str, namespace: str = "") -> Document:
        """An object of which only what scheduling reads is kept, so that it holds no secret and is not for applying."""
        key = (cluster, kind, namespace, name)
        if key not in self._stripped:
            self._stripped[key] = {name: value for name, value in keep(self._find(key)).items() if name != "status"}
        return self._stripped[key]

    def act(self, cluster: str, **action: Any) -> None:
        """One of a Scenario's edits."""
        self._actions.append(_on(cluster, action))

    def step(self, cluster: str, text: str) -> None:
        self._steps.append(text if cluster in (MANAGER, SINGLE) else f"On {cluster}: {text}")

    def raise_quota(
        self,
        cluster: str,
        kind: str,
        name: str,
        flavor: str,
        resource: str,
        by: int,
        field: QuotaField = "nominalQuota",
    ) -> None:
        for listed, quota in edits.quotas_of(self.get(cluster, kind, name)):
            if (listed, quota["name"]) == (flavor, resource):
                if field in quota:  # a limit that is absent is no limit
                    quota[field] = to_quantity(resource, _units(quota, field) + by)
                # The API refuses a queue that would lend more than it has.
                if kind == "ClusterQueue" and _units(quota, "lendingLimit") > _units(quota, "nominalQuota"):
                    quota["lendingLimit"] = quota["nominalQuota"]
                return
        raise InputError(f"has no quota of {resource} in {flavor}", subject=f"{kind} {name}")

    def manifests(self) -> list[Document]:
        actions = [
            *(_on(key[0], {"apply": {"manifests": [each]}}) for key, each in self._stripped.items()),
            *self._actions,
        ]
        whole = [edits.aimed_at(document, key[0]) for key, document in self._whole.items()]
        return [*whole, scenario_document("fix", edits=actions)] if actions else whole

    def suggestion(self, title: str) -> Suggestion:
        on_workers: dict[str, list[str]] = {}
        for cluster, kind, _, name in self._whole:
            if cluster not in (MANAGER, SINGLE):
                on_workers.setdefault(cluster, []).append(f"{kind} {name}".strip())
        applying = [f"Apply {joined(names)} on {cluster}, not on the manager" for cluster, names in on_workers.items()]
        return Suggestion(title, self.manifests(), list(dict.fromkeys([*applying, *self._steps])))

    def _find(self, key: Key) -> Manifest:
        cluster, kind, namespace, name = key
        if found := self.clusters[cluster].find(kind, name, namespace):
            return found
        raise InputError("is not in the input", subject=f"{kind} {name}")


def _on(cluster: str, action: Document) -> Document:
    return action if cluster in (MANAGER, SINGLE) else {"cluster": cluster, **action}


def _units(quota: Document, field: str) -> int:
    return to_units(quota["name"], parse_quantity(quota.get(field) or 0))


def sentence_of(clauses: list[str]) -> str:
    """`Do this, and do that`, from clauses in lower case."""
    text = ", and ".join(filter(None, ["; ".join(clauses[:-1]), *clauses[-1:]]))
    return text[:1].upper() + text[1:]
