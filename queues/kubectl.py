"""What to read from a cluster, and the shell commands that read it. They run as pasted into bash or zsh."""

KUEUE_GROUP = "kueue.x-k8s.io"
# Workloads come last, so that the queues and flavors they name were there when they were listed.
KUEUE_RESOURCES = (
    "clusterqueues",
    "localqueues",
    "cohorts",
    "resourceflavors",
    "topologies",
    "admissionchecks",
    "workloadpriorityclasses",
    "provisioningrequestconfigs",
    "multikueueclusters",
    "multikueueconfigs",
    "workloads",
)
KUBERNETES_RESOURCES = (
    "namespaces",
    "nodes",
    "limitranges",
    "priorityclasses.scheduling.k8s.io",
    "runtimeclasses.node.k8s.io",
)
KARMADA_RESOURCES = (
    "clusters.cluster.karmada.io",
    "resourcebindings.work.karmada.io",
    "propagationpolicies.policy.karmada.io",
    "clusterpropagationpolicies.policy.karmada.io",
    "clusterresourcebindings.work.karmada.io",
    "deployments.apps",
    "statefulsets.apps",
    "jobs.batch",
)

# One `get` for each kind: with several, one that is absent would fail them all. Pods matter only to topology.
# The controller is known by its name or image and by the ConfigMap it mounts, since Helm may rename both.
_DUMP_FUNCTION = r"""kueue_dump() {
  for kind in @kubernetes \
    @kueue
  do echo ---; kubectl "$@" get "$kind" -A -o yaml; done
  if kubectl "$@" get topologies.@group -o name 2>/dev/null | grep -q .
  then echo ---; kubectl "$@" get pods -A --field-selector 'status.phase!=Succeeded,status.phase!=Failed' -o yaml; fi
  kubectl "$@" get deployments.apps -A \
    -o jsonpath='{range .items[*]}{.metadata.namespace} {.metadata.name} {..image} {..configMap.name}{"\n"}{end}' |
  awk '($2 $3) ~ /kueue/ { for (i = 4; i <= NF; i++) if ($i ~ /manager-config/) { print $1, $2, $i; found = 1 } }
    END { if (found == 0) print "kueue-system kueue-controller-manager kueue-manager-config" }' |
  while read -r ns name config; do
    echo ---; kubectl "$@" get "deployments.apps/$name" -n "$ns" -o yaml </dev/null
    echo ---; kubectl "$@" get "configmaps/$config" -n "$ns" -o yaml </dev/null
  done
}"""


def _dump_function() -> str:
    lines = (f"{{{','.join(part)}}}.{KUEUE_GROUP}" for part in (KUEUE_RESOURCES[:6], KUEUE_RESOURCES[6:]))
    text = _DUMP_FUNCTION.replace("@kubernetes", " ".join(KUBERNETES_RESOURCES))
    return text.replace("@kueue", " \\\n    ".join(lines)).replace("@group", KUEUE_GROUP)


def cluster_command() -> str:
    return f"{_dump_function()}\nkueue_dump > cluster.yaml"


def fleet_command() -> str:
    return f"""{_dump_function()}
mkdir -p fleet; kueue_dump > fleet/manager.yaml
for worker in $(kubectl get multikueueclusters.{KUEUE_GROUP} -o jsonpath='{{.items[*].metadata.name}}'); do
  kubectl --context "$worker" version >/dev/null && kueue_dump --context "$worker" > "fleet/$worker.yaml"
done"""


def karmada_command() -> str:
    resources = " \\\n  ".join(KARMADA_RESOURCES)
    return f'for kind in {resources}\ndo echo ---; kubectl get "$kind" -A -o yaml; done > karmada.yaml'
