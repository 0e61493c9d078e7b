"""The kinds that are read. Any other is counted as skipped."""

from queues.manifests.schema import configuration, kubernetes, kueue, workload
from queues.manifests.schema.base import KubeObject

_TYPES: tuple[type[KubeObject], ...] = (
    kueue.ClusterQueue,
    kueue.Cohort,
    kueue.LocalQueue,
    kueue.ResourceFlavor,
    kueue.Topology,
    kueue.WorkloadPriorityClass,
    kueue.AdmissionCheck,
    kueue.MultiKueueCluster,
    kueue.MultiKueueConfig,
    kueue.ProvisioningRequestConfig,
    workload.Workload,
    configuration.Configuration,
    kubernetes.Namespace,
    kubernetes.Node,
    kubernetes.Pod,
    kubernetes.LimitRange,
    kubernetes.PriorityClass,
    kubernetes.RuntimeClass,
)

# A class has the name of its kind.
KINDS = {kind.__name__: kind for kind in _TYPES}
