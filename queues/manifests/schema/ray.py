"""RayClusters and RayJobs, with the containers that KubeRay adds to them."""

from typing import Any, Literal

from msgspec import field

from queues.manifests.errors import refuse_unless
from queues.manifests.quantities import parse_quantity
from queues.manifests.schema.base import UNREAD, Count, Lenient, Unread
from queues.manifests.schema.pods import Container, PodSpec, PodTemplate, Resources
from queues.manifests.schema.roles import Path, Role, Runnable

FAULT_TOLERANCE = "ray.io/ft-enabled"
_AUTOSCALER = {"requests": {"cpu": "500m", "memory": "512Mi"}, "limits": {"cpu": "500m", "memory": "512Mi"}}
_SUBMITTER = {"requests": {"cpu": "500m", "memory": "200Mi"}, "limits": {"cpu": "1", "memory": "1Gi"}}
_REDIS_CLEANUP = {"cpu": "200m", "memory": "256Mi"}


class HeadGroup(Lenient):
    template: PodTemplate


class WorkerGroup(Lenient):
    group_name: str
    template: PodTemplate
    replicas: Count = 1
    num_of_hosts: Count = 1


class AutoscalerOptions(Lenient):
    resources: Resources | None = None


class FaultToleranceOptions(Lenient):
    """Only its presence matters; it holds the address and password of a Redis."""


class RayClusterSpec(Lenient):
    head_group_spec: HeadGroup
    worker_group_specs: tuple[WorkerGroup, ...] = ()
    enable_in_tree_autoscaling: bool = False
    autoscaler_options: AutoscalerOptions | None = None
    gcs_fault_tolerance_options: FaultToleranceOptions | None = None

    def roles(self, path: Path) -> list[Role]:
        workers = [
            Role(
                group.group_name.lower(),
                group.replicas * max(1, group.num_of_hosts),
                group.template,
                (*path, "workerGroupSpecs", index, "template"),
            )
            for index, group in enumerate(self.worker_group_specs)
        ]
        return [Role("head", 1, self.head_group_spec.template, (*path, "headGroupSpec", "template")), *workers]

    def complete_head(self, head: dict[str, Any], written: dict[str, Any], annotations: dict[str, str]) -> None:
        containers = head["containers"] = head.get("containers") or [{}]
        if self.gcs_fault_tolerance_options or annotations.get(FAULT_TOLERANCE, "").lower() == "true":
            resources = containers[0]["resources"] = containers[0].get("resources") or {}
            requests = resources["requests"] = resources.get("requests") or {}
            for resource, least in _REDIS_CLEANUP.items():
                requests[resource] = max(requests.get(resource) or 0, least, key=parse_quantity)
        if self.enable_in_tree_autoscaling:
            stated = (written.get("autoscalerOptions") or {}).get("resources")
            containers.append({"name": "autoscaler", "resources": _AUTOSCALER if stated is None else stated})


class RayCluster(Runnable):
    group = "ray.io"
    framework = "ray.io/raycluster"
    annotations_read = (FAULT_TOLERANCE,)

    spec: RayClusterSpec
    status: Unread = UNREAD

    def roles(self) -> list[Role]:
        return self.spec.roles(("spec",))

    def pod_specs(self, document: dict[str, Any]) -> list[tuple[Role, dict[str, Any]]]:
        specs = super().pod_specs(document)
        self.spec.complete_head(specs[0][1], document["spec"], self.metadata.annotations)
        return specs


class RayJobSpec(Lenient):
    ray_cluster_spec: RayClusterSpec | None = None
    cluster_selector: dict[str, str] = {}
    submission_mode: Literal["K8sJobMode", "HTTPMode", "InteractiveMode", "SidecarMode"] = "K8sJobMode"
    submitter_pod_template: PodTemplate | None = None


class RayJobStatus(Lenient):
    job_deployment_status: str = ""


class RayJob(Runnable):
    group = "ray.io"
    framework = "ray.io/rayjob"
    annotations_read = (FAULT_TOLERANCE,)

    spec: RayJobSpec
    status: RayJobStatus = field(default_factory=RayJobStatus)

    def roles(self) -> list[Role]:
        """None where it runs on a RayCluster that exists already."""
        spec = self.spec
        if spec.cluster_selector or spec.ray_cluster_spec is None:
            return []
        roles = spec.ray_cluster_spec.roles(("spec", "rayClusterSpec"))
        if spec.submission_mode == "K8sJobMode":
            template = spec.submitter_pod_template or PodTemplate(spec=PodSpec(containers=(Container(),)))
            roles.append(Role("submitter", 1, template, ("spec", "submitterPodTemplate")))
        return roles

    def pod_specs(self, document: dict[str, Any]) -> list[tuple[Role, dict[str, Any]]]:
        written, submitter = document["spec"], {"name": "ray-job-submitter", "resources": _SUBMITTER}
        if self.spec.submitter_pod_template is None:
            written["submitterPodTemplate"] = {"spec": {"containers": [submitter]}}
        specs = super().pod_specs(document)
        if specs and self.spec.ray_cluster_spec:
            head = specs[0][1]
            self.spec.ray_cluster_spec.complete_head(head, written["rayClusterSpec"], self.metadata.annotations)
            if self.spec.submission_mode == "SidecarMode":
                head["containers"].append(submitter)
        return specs

    @property
    def finished(self) -> bool:
        return self.status.job_deployment_status in ("Complete", "Failed")

    def validate(self) -> None:
        super().validate()
        refuse_unless(self.spec.ray_cluster_spec or self.spec.cluster_selector, "spec.rayClusterSpec", "is missing")
