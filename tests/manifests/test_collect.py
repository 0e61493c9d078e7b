import os
import signal
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from queues.manifests.errors import InputError
from queues.manifests.reading import read_paths
from queues.pushing import push
from tests.builders import configuration, dump_of, job, kube, manager, node, queue
from tests.fleets.karmada import member
from tests.manifests.control_plane import ControlPlane
from tests.manifests.inputs import DYNAMIC, SECRET, as_yaml, full_binding, template
from tests.support.server import MANAGE, eventually

RBAC = "rbac.authorization.k8s.io"


def deployment(name, pod, namespace):
    spec = {"selector": {"matchLabels": {"a": "b"}}, "template": {"metadata": {"labels": {"a": "b"}}, "spec": pod}}
    return kube("Deployment", name, "apps/v1", {"namespace": namespace}, spec=spec)


def collect(plane, *arguments, **environment):
    command = [*MANAGE, "collect", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | plane.environment | environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def stages(tmp_path_factory):
    """One cluster, with what `collect` made of it before anything was installed, and with Karmada's kinds alone."""
    plane = ControlPlane(tmp_path_factory.mktemp("kubernetes"))
    try:
        plane.start()
        bare = collect(plane)
        plane.apply(kube("Namespace", "team", "v1"))
        plane.apply(member("a", 8, spec={"proxyHeader": {"token": SECRET}}) + full_binding(2, DYNAMIC))
        karmada = collect(plane)
        install_kueue(plane)
        yield plane, bare, karmada
    finally:
        plane.stop()


@pytest.fixture
def plane(stages):
    return stages[0]


def install_kueue(plane):
    pod = template({"cpu": 1})["spec"]
    pod["containers"][0]["env"] = [{"name": "TOKEN", "value": SECRET}]
    controller = {
        "containers": [{"name": "manager", "image": "registry.k8s.io/kueue/kueue:v0.19.2"}],
        "volumes": [{"name": "config", "configMap": {"name": "renamed"}}],
    }
    settings = {"config.yaml": as_yaml(configuration(fairSharing={})).decode()}
    rules = [{"apiGroups": ["kueue.x-k8s.io"], "resources": ["*"], "verbs": ["get", "list"]}]
    grant = {
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": "reader"},
        "subjects": [{"apiGroup": RBAC, "kind": "User", "name": "reader"}],
    }
    plane.apply(
        manager("team", ["east", "reader", "lost"])
        + job("team/train", pod_sets=[{"name": "main", "template": {"spec": pod}}], meta={"uid": ""})
        + kube("Topology", "racks", spec={"levels": [{"nodeLabel": "rack"}]})
        + node("n1", 8)
        + kube("Pod", "web", "v1", {"namespace": "team"}, spec=pod)
        + deployment("batch", controller, "team")
        + deployment("other", pod, "team")
        + kube("ConfigMap", "renamed", "v1", {"namespace": "team"}, data=settings)
        + kube("ClusterRole", "reader", f"{RBAC}/v1", rules=rules)
        + kube("ClusterRoleBinding", "reader", f"{RBAC}/v1", **grant)
    )


def test_it_reads_a_cluster_without_its_secrets(plane, tmp_path):
    done = collect(plane, "-o", tmp_path / "out.yaml")
    assert done.returncode == 0, done.stderr
    dump = read_paths([tmp_path / "out.yaml"])
    assert {"ClusterQueue", "Workload", "Node", "Pod", "Namespace", "PriorityClass"} <= dump.home.by_kind.keys()
    assert dump.home.configuration.fair_strategies
    assert dump.home.manifests("Controller")[0].value.release == "0.19.2"
    assert not dump.home.manifests("Deployment")
    assert (
        dump.home.manifests("Workload")[0].value.metadata.creation_timestamp.timestamp() <= dump.taken_at <= time.time()
    )
    assert SECRET not in (tmp_path / "out.yaml").read_text()
    assert "not in this cluster: cohorts.kueue.x-k8s.io" in done.stderr
    assert "add --fleet" in done.stderr


def test_a_restricted_role_gets_what_it_may_read_and_only_reads(plane, tmp_path):
    done = collect(plane, "--context=reader", "-o", tmp_path / "out.yaml")
    objects = read_paths([tmp_path / "out.yaml"]).home
    assert objects.manifests("Workload") and not objects.manifests("Node")
    assert "nodes" in objects.manifests("DumpInfo")[0].value.forbidden
    assert "forbidden to this role: configmaps/kueue-manager-config" in done.stderr
    assert plane.readers_verbs() == {"get", "list"}


def test_a_fleet_leaves_out_the_workers_it_cannot_reach(plane, tmp_path):
    done = collect(plane, "--worker", "east=admin", "-o", tmp_path / "fleet.zip")
    assert list(read_paths([tmp_path / "fleet.zip"]).clusters) == ["manager", "east", "reader"]
    assert "worker lost is left out" in done.stderr


def test_karmada_and_a_cluster_with_neither(stages):
    _, bare, karmada = stages
    assert (bare.returncode, bare.stdout) == (1, "")
    assert "neither Kueue nor Karmada" in bare.stderr
    assert "kind: ResourceBinding" in karmada.stdout
    assert SECRET not in karmada.stdout


@pytest.mark.parametrize(
    ("options", "environment", "cause"),
    [
        (["--context=down"], {}, "refused"),
        (["--context=stranger"], {}, "logged in"),
        (["--worker=west=admin"], {}, "west is not a MultiKueueCluster"),
        (["--every=1d"], {}, "--every"),
        ([], {"PATH": ""}, "kubectl is not on the PATH"),
    ],
)
def test_a_failure_leaves_the_last_dump_alone(plane, tmp_path, options, environment, cause):
    (tmp_path / "out.yaml").write_text("the last dump")
    done = collect(plane, *options, "-o", tmp_path / "out.yaml", **environment)
    assert done.returncode == 1
    assert cause in done.stderr and "Traceback" not in done.stderr
    assert (tmp_path / "out.yaml").read_text() == "the last dump"


def test_it_repeats_until_stopped(plane, tmp_path):
    command = [*MANAGE, "collect", "--every=1s", "--pseudonyms", "-o", f"{tmp_path}/{{time}}.yaml"]
    with subprocess.Popen(command, env=os.environ | plane.environment, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: len(list(tmp_path.glob("2*.yaml"))) >= 2, "a second dump")
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert "train" not in next(tmp_path.glob("2*.yaml")).read_text()


def test_it_uploads_to_a_server(plane, server):
    assert "KUEUEUI_TOKEN" in collect(plane, "--server", server.url, KUEUEUI_TOKEN="").stderr
    assert "answered 401" in collect(plane, "--server", server.url, KUEUEUI_TOKEN="wrong").stderr
    done = collect(plane, "--server", server.url, "--name=nightly", KUEUEUI_TOKEN=server.token)
    assert done.stdout.startswith(server.url), done.stderr
    snapshot = server.wait(f"/api/snapshots/{done.stdout.strip().rstrip('/').rpartition('/')[2]}/")
    assert (snapshot["state"], snapshot["name"]) == ("ready", "nightly"), snapshot["error"]
    assert snapshot["taken_at"]


def test_the_token_does_not_follow_a_redirect():
    asked = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.path)
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Redirecting) as redirecting:
        threading.Thread(target=redirecting.serve_forever, args=[0.01], daemon=True).start()
        with pytest.raises(InputError, match="answered 302 Found: /elsewhere"):
            push(dump_of(queue("a", 1)), f"http://127.0.0.1:{redirecting.server_port}", "token", "")
        redirecting.shutdown()
    assert asked == ["/api/snapshots/"]
