"""The kinds that are read. Any other is counted as skipped."""

from importlib import import_module

from queues.manifests.schema.base import KubeObject

# By schema module, where a class has the name of its kind. A module is imported when one of its kinds is first met.
_KINDS_BY_MODULE = {
    "kueue": (
        "ClusterQueue",
        "Cohort",
        "LocalQueue",
        "ResourceFlavor",
        "Topology",
        "WorkloadPriorityClass",
        "AdmissionCheck",
        "MultiKueueCluster",
        "MultiKueueConfig",
        "ProvisioningRequestConfig",
    ),
    "workload": ("Workload",),
    "configuration": ("Configuration",),
    "kubernetes": ("Namespace", "Node", "Pod", "LimitRange", "PriorityClass", "RuntimeClass"),
    "info": ("DumpInfo",),
    "scenario": ("Scenario",),
    "batch": ("Job", "JobSet"),
    "apps": ("Deployment", "StatefulSet", "ReplicaSet"),
    "kubeflow": ("PyTorchJob", "TFJob", "XGBoostJob", "PaddleJob", "JAXJob", "MPIJob"),
    "ray": ("RayJob", "RayCluster"),
    "karmada": (
        "Cluster",
        "PropagationPolicy",
        "ClusterPropagationPolicy",
        "ResourceBinding",
        "ClusterResourceBinding",
        "WorkloadRebalancer",
    ),
}
KIND_NAMES = {name: module for module, names in _KINDS_BY_MODULE.items() for name in names}
# What may become a Workload, or own what does.
JOB_KINDS = {"Pod", *(name for module in ("batch", "apps", "kubeflow", "ray") for name in _KINDS_BY_MODULE[module])}


def kind_named(name: str) -> type[KubeObject] | None:
    module = KIND_NAMES.get(name)
    return getattr(import_module(f"queues.manifests.schema.{module}"), name) if module else None


def all_kinds() -> dict[str, type[KubeObject]]:
    return {name: kind for name in KIND_NAMES if (kind := kind_named(name))}
