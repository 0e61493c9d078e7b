"""The commands on the first page, typed into real shells."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from queues import kubectl
from queues.manifests.reading import read_paths
from tests.server.inputs import cluster, fleet_manager, kueue
from tests.support.programs import find_program

CONFIGURATION = "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"
SHELLS = {"bash": ["--norc", "--noediting", "-i"], "zsh": ["-f", "-i", "+Z"]}


def deployment(namespace, name, image, config_map):
    pod = {"containers": [{"name": "manager", "image": image}], "volumes": [{"configMap": {"name": config_map}}]}
    metadata = {"namespace": namespace, "name": name}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"template": {"spec": pod}}}


def config_map(namespace, name, text):
    metadata = {"namespace": namespace, "name": name}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"config.yaml": text}}


def served(objects):
    resources = {"nodes": "forbidden", "namespaces": "forbidden"}
    for each in objects:
        if each["kind"] != "Secret":
            resources.setdefault(f"{each['kind'].lower()}s.kueue.x-k8s.io", []).append(each)
    return resources


@pytest.fixture(params=SHELLS)
def paste(request, tmp_path):
    shell = find_program(request.param, package=request.param)
    fake = tmp_path / "kubectl"
    fake.write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{Path(__file__).with_name("fake_kubectl.py")}" "$@"\n')
    fake.chmod(0o755)

    def run(command, **contexts):
        (tmp_path / "clusters").write_text(json.dumps(contexts))
        environment = {
            "PATH": f"{tmp_path}:{os.defpath}",
            "CLUSTERS": str(tmp_path / "clusters"),
            "HOME": str(tmp_path),
        }
        # Interactive, as a paste is: history expansion is on, and zsh takes no comments.
        subprocess.run(
            [shell, *SHELLS[request.param]],
            input=f"{command}\n".encode(),
            env=environment,
            cwd=tmp_path,
            capture_output=True,
            start_new_session=True,
        )
        return tmp_path

    return run


def test_it_finds_a_renamed_controller_and_no_other_config_map(paste):
    resources = served(cluster()) | {
        "deployments.apps": [
            deployment("ops", "other-controller-manager", "example.com/other:v1", "other-manager-config"),
            deployment(
                "ops", "batch-controller-manager", "registry.k8s.io/kueue/kueue:v0.19.2", "batch-manager-config"
            ),
        ],
        "configmaps": [
            config_map("ops", "other-manager-config", "unrelated"),
            config_map("ops", "batch-manager-config", CONFIGURATION),
        ],
        "pods": [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "unrelated"}}],
    }
    written = paste(kubectl.cluster_command(), current=resources) / "cluster.yaml"
    kinds = set(read_paths([written]).home.by_kind)
    assert kinds == {"ResourceFlavor", "ClusterQueue", "LocalQueue", "Workload", "Controller", "Configuration"}
    assert "unrelated" not in written.read_text()


def test_a_role_without_deployments_gets_the_usual_config_map_and_topology_gets_pods(paste):
    resources = served(cluster()) | {
        "deployments.apps": "forbidden",
        "configmaps": [config_map("kueue-system", "kueue-manager-config", CONFIGURATION)],
        "topologies.kueue.x-k8s.io": [kueue("Topology", "racks", spec={"levels": [{"nodeLabel": "rack"}]})],
        "pods": [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": []}}],
    }
    written = paste(kubectl.cluster_command(), current=resources) / "cluster.yaml"
    assert {"Configuration", "Pod", "Workload"} <= set(read_paths([written]).home.by_kind)


def test_a_fleet_gets_a_file_for_each_worker_that_has_a_context(paste):
    folder = paste(kubectl.fleet_command(), current=served(fleet_manager("gone", "east")), east=served(cluster(1)))
    clusters = read_paths([folder / "fleet"]).clusters
    assert {name: len(objects.manifests("Workload")) for name, objects in clusters.items()} == {"manager": 3, "east": 1}


def test_karmada_survives_absent_and_forbidden_kinds(paste):
    member = {"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster", "metadata": {"name": "member1"}}
    resources = {"clusters.cluster.karmada.io": [member], "deployments.apps": "forbidden"}
    assert "member1" in (paste(kubectl.karmada_command(), current=resources) / "karmada.yaml").read_text()
