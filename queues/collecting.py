"""Reading a cluster or a fleet through the user's own kubectl. Only `get` is ever run."""

import subprocess
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

import msgspec

from queues.kubectl import KARMADA_RESOURCES, KUBERNETES_RESOURCES, KUEUE_GROUP, KUEUE_RESOURCES
from queues.manifests.decoding import Manifest
from queues.manifests.dump import MANAGER, SINGLE, Dump, Objects
from queues.manifests.errors import InputError
from queues.manifests.reading import from_documents, read_dump
from queues.manifests.schema.configuration import manager_container
from queues.manifests.schema.info import dump_info

Report = Callable[[str], None]

_WORKLOADS = f"workloads.{KUEUE_GROUP}"
_RUNNING_PODS = "--field-selector=status.phase!=Succeeded,status.phase!=Failed"
_USUAL_CONTROLLER = ("kueue-system", "kueue-controller-manager", "kueue-manager-config")
_ABSENT = ("doesn't have a resource type", "(NotFound)")
_CALLS_AT_ONCE = 4


@dataclass(frozen=True)
class Kubectl:
    context: str = ""
    kubeconfig: str = ""
    timeout: int = 600

    def get(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        options = {"context": self.context, "kubeconfig": self.kubeconfig}
        command = ["kubectl", *(f"--{name}={value}" for name, value in options.items() if value), "get", *arguments]
        try:
            return subprocess.run(
                [*command, "--output=json"], stdin=subprocess.DEVNULL, capture_output=True, timeout=self.timeout
            )
        except FileNotFoundError:
            raise InputError("kubectl is not on the PATH") from None
        except subprocess.TimeoutExpired:
            raise InputError(f"kubectl get {arguments[0]} gave no answer in {self.timeout} s") from None


@dataclass
class _Cluster:
    kubectl: Kubectl
    report: Report
    objects: Objects = field(default_factory=Objects)
    absent: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)

    def read(self) -> Objects:
        kueue = [f"{resource}.{KUEUE_GROUP}" for resource in KUEUE_RESOURCES]
        self._add([kueue[0]])
        if kueue[0] in self.absent:
            self.absent.clear()
            self._read_karmada()
        else:
            self._add([*KUBERNETES_RESOURCES, *(resource for resource in kueue[1:] if resource != _WORKLOADS)])
            self._read_settings()
            if self.objects.manifests("Topology"):
                self._add(["pods"], _RUNNING_PODS)
            # Last, so that the queues that they name and the Workloads of those pods are all there.
            self._add([_WORKLOADS])
        if not self.objects.by_kind:
            raise InputError("nothing could be read" + (": every list is forbidden" if self.forbidden else ""))
        for why, resources in (("not in this cluster", self.absent), ("forbidden to this role", self.forbidden)):
            if resources:
                self.report(f"skipped, as {why}: {', '.join(sorted(resources))}")
        self.objects.extend(from_documents([dump_info(datetime.now(UTC), self.forbidden)], "collect"))
        return self.objects

    def _read_karmada(self) -> None:
        self._add(KARMADA_RESOURCES[:1])
        if self.absent:
            raise InputError("neither Kueue nor Karmada is installed in this cluster")
        self._add(KARMADA_RESOURCES[1:])

    def _read_settings(self) -> None:
        """Helm may rename the controller and its ConfigMap, so they are found by the image and by what it mounts."""
        namespace, deployment, config_map = _USUAL_CONTROLLER
        wanted = [(namespace, f"deployments.apps/{deployment}"), (namespace, f"configmaps/{config_map}")]
        for each in msgspec.json.decode(self._get("deployments.apps", "--all-namespaces") or b'{"items":[]}')["items"]:
            if manager_container(each):
                namespace = each["metadata"]["namespace"]
                wanted = [(namespace, f"configmaps/{name}") for name in _mounted_config_maps(each)]
                self.objects.extend(self._decode("deployments.apps", msgspec.json.encode(each)))
        for namespace, resource in wanted:
            self.objects.extend(self._decode(resource, self._get(resource, f"--namespace={namespace}")))

    def _add(self, resources: Iterable[str], *options: str) -> None:
        with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
            outputs = pool.map(
                lambda resource: (resource, self._get(resource, "--all-namespaces", *options)), resources
            )
            for resource, output in outputs:
                self.objects.extend(self._decode(resource, output))

    def _get(self, resource: str, *options: str) -> bytes:
        """Empty where the resource is absent or forbidden. Any other failure could hide objects, and is raised."""
        done = self.kubectl.get(resource, *options)
        if done.returncode == 0:
            return done.stdout
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        if "(Forbidden)" in complaint:
            self.forbidden.append(resource)
        elif any(sign in complaint for sign in _ABSENT):
            self.absent.append(resource)
        else:
            raise InputError(f"kubectl get {resource} failed: {complaint}")
        return b""

    def _decode(self, resource: str, output: bytes) -> list[Manifest]:
        if not output:
            return []
        dump = read_dump([(resource, output)], redact=True, may_be_empty=True)
        for warning in dump.warnings:
            self.report(warning)
        return list(dump.home)


def _mounted_config_maps(deployment: dict[str, Any]) -> list[str]:
    volumes = deployment["spec"]["template"]["spec"].get("volumes", ())
    return [volume["configMap"]["name"] for volume in volumes if "configMap" in volume]


def collect(kubectl: Kubectl, workers: Mapping[str, str] | None, report: Report) -> Dump:
    """What an import would keep. With `workers`, the fleet: a worker's context is the one given there, or its name."""
    home = _Cluster(kubectl, report).read()
    names = sorted(manifest.name for manifest in home.manifests("MultiKueueCluster"))
    if workers is None:
        if names:
            report(f"this is a MultiKueue manager: add --fleet to read its workers too ({', '.join(names)})")
        return Dump({SINGLE: home})
    if unknown := sorted(workers.keys() - set(names)):
        raise InputError(f"{unknown[0]} is not a MultiKueueCluster here; there are: {', '.join(names) or 'none'}")
    clusters = {MANAGER if names else SINGLE: home}
    for name in names:
        try:
            if name in (MANAGER, SINGLE):
                raise InputError("that name is taken")
            clusters[name] = _Cluster(replace(kubectl, context=workers.get(name, name)), _about(name, report)).read()
        except InputError as error:
            report(f"worker {name} is left out: {error}")
    return Dump(clusters)


def _about(worker: str, report: Report) -> Report:
    return lambda message: report(f"worker {worker}: {message}")
