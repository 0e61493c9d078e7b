"""A scenario while someone writes it."""

from collections.abc import Sequence

from dispatch.scenarios import edits
from dispatch.scenarios.editing import apply_scenario
from dispatch.scenarios.frame import Frame
from queues.manifests.decoding import Document, Manifest
from queues.manifests.dump import Dump
from queues.manifests.reading import from_documents
from queues.manifests.schema.annotations import CLUSTER, RUNTIME
from queues.manifests.schema.kueue import ResourceFlavor
from queues.manifests.schema.roles import PRIORITY_CLASS, QUEUE
from queues.manifests.schema.scenario import scenario_document

DRAFTED = "what-if"  # the name of a Scenario document that a form had to add
Place = tuple[str, str, str]  # cluster, namespace, name


class Drafting:
    """The documents of a scenario, and the configuration that they lead to."""

    def __init__(self, dump: Dump, scenario: Sequence[Manifest], absent_queues: Sequence[Place] = ()) -> None:
        self.home, self.absent_queues = dump.home_name, absent_queues
        self.clusters = apply_scenario(dump, scenario, Frame(configuration_only=True)).clusters
        self.documents = [manifest.document() for manifest in scenario]

    def labelled(self, kind: str) -> dict[str, tuple[str, Manifest]]:
        """The objects of a kind with their clusters, by a label for people."""
        return {
            self._label(cluster, *key): (cluster, manifest)
            for cluster, objects in self.clusters.items()
            for key, manifest in sorted(objects.by_kind.get(kind, {}).items())
        }

    def named_queues(self) -> dict[str, Place]:
        """The LocalQueues that workloads may name, the missing ones first."""
        known = {label: (at, each.namespace, each.name) for label, (at, each) in self.labelled("LocalQueue").items()}
        absent = (each for each in self.absent_queues if self._label(*each) not in known)
        return {f"{self._label(*each)} (missing)": each for each in absent} | known

    def _label(self, cluster: str, *key: str) -> str:
        return (f"{cluster}: " if cluster != self.home else "") + "/".join(filter(None, key))

    def put(self, cluster: str, document: Document) -> None:
        """In place of the scenario's own version of that object, if it has one."""
        document = edits.aimed_at(document, cluster)
        same = [index for index, each in enumerate(self.documents) if self._key(each) == self._key(document)]
        if same:
            self.documents[same[-1]] = document
        else:
            self.documents.append(document)

    def _key(self, document: Document) -> tuple[str, ...]:
        metadata = document.get("metadata") or {}
        cluster = (metadata.get("annotations") or {}).get(CLUSTER, self.home)
        if document["kind"] in ("Configuration", "ConfigMap"):
            return (cluster,)
        return cluster, document["kind"], metadata.get("namespace", ""), metadata.get("name", "")

    @property
    def spec(self) -> Document:
        """Of the last Scenario document, which is added if there is none."""
        if not any(each["kind"] == "Scenario" for each in self.documents):
            self.documents.append(scenario_document(DRAFTED))
        document = next(each for each in reversed(self.documents) if each["kind"] == "Scenario")
        document["spec"] = spec = dict(document.get("spec") or {})
        return spec

    def add_edit(self, cluster: str, edit: Document) -> None:
        spec = self.spec
        spec["edits"] = [
            *(spec.get("edits") or ()),
            edit if cluster in ("", self.home) else {"cluster": cluster} | edit,
        ]

    def manifests(self) -> list[Manifest]:
        return from_documents(self.documents, "scenario")


def job_document(
    namespace: str,
    queue: str,
    name: str,
    *,
    pods: int,
    requests: dict[str, str],
    runtime: str,
    priority_class: str = "",
    flavor: ResourceFlavor | None = None,
) -> Document:
    pod: Document = {"containers": [{"name": "main", "resources": {"requests": requests}}]}
    if flavor and flavor.spec.node_labels:
        pod["nodeSelector"] = flavor.spec.node_labels
    if flavor and flavor.spec.node_taints:
        pod["tolerations"] = [{"key": taint.key, "operator": "Exists"} for taint in flavor.spec.node_taints]
    labels = {QUEUE: queue} | ({PRIORITY_CLASS: priority_class} if priority_class else {})
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": name, "namespace": namespace, "labels": labels, "annotations": {RUNTIME: runtime}},
        "spec": {"parallelism": pods, "completions": pods, "template": {"spec": pod}},
    }
