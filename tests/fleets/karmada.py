"""Builders for Karmada."""

import json

from tests.builders import flat, kube

DYNAMIC = {"replicaScheduling": {"weightPreference": {"dynamicWeight": "AvailableReplicas"}}}


def member(name, cpus, memory=1000, spec=None, labels=None, **summary):
    room = {"allocatable": {"cpu": cpus, "memory": f"{memory}Gi", "pods": 1000}} | summary
    apis = [{"groupVersion": "apps/v1", "resources": [{"kind": "Deployment"}]}]
    status = {"apiEnablements": apis, "resourceSummary": room}
    return kube(
        "Cluster", name, "cluster.karmada.io/v1alpha1", {"labels": labels or {}}, spec=spec or {}, status=status
    )


def members(**cpus):
    return flat(member(name, each) for name, each in cpus.items())


def binding(name, replicas, placement=DYNAMIC, settled=None, request=None):
    """In the namespace `web`. `settled` maps each cluster to the replicas that it holds."""
    spec = {
        "resource": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name},
        "replicas": replicas,
        "replicaRequirements": {"resourceRequest": request or {"cpu": 1, "memory": "1Gi"}},
        "placement": placement,
        "clusters": [{"name": cluster, "replicas": count} for cluster, count in (settled or {}).items()],
    }
    applied = {"policy.karmada.io/applied-placement": json.dumps(placement)} if settled else {}
    meta = {"namespace": "web", "annotations": applied}
    return kube("ResourceBinding", name, "work.karmada.io/v1alpha2", meta, spec=spec)


def propagated(name, replicas, placement=DYNAMIC, **spec):
    """A Deployment and its policy, with no binding."""
    pod = {"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": 1, "memory": "1Gi"}}}]}}
    spec |= {"resourceSelectors": [{"apiVersion": "apps/v1", "kind": "Deployment"}], "placement": placement}
    meta = {"namespace": "web"}
    return kube("Deployment", name, "apps/v1", meta, spec={"replicas": replicas, "template": pod}) + kube(
        "PropagationPolicy", name, "policy.karmada.io/v1alpha1", meta, spec=spec
    )
