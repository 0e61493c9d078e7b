"""A real kube-apiserver and etcd on loopback, with a kubeconfig and CRDs of the tests' own."""

import json
import os
import subprocess
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.programs import find_program
from tests.support.server import ROOT, eventually, free_port

NAMESPACED = {"LocalQueue", "Workload", "ResourceBinding", "PropagationPolicy"}


def program(name):
    how = "micromamba create -p ./.kubernetes -c conda-forge kubernetes-server kubernetes-client etcd"
    return find_program(name, how=how, also_in=str(ROOT / ".kubernetes/bin"))


def definition(api, kind):
    """Accepts any fields, status included."""
    group, version = api.split("/")
    plural = kind.lower().removesuffix("y") + ("ies" if kind.endswith("y") else "s")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    metadata = {"name": f"{plural}.{group}", "annotations": {"api-approved.kubernetes.io": "unapproved, for tests"}}
    spec = {
        "group": group,
        "scope": "Namespaced" if kind in NAMESPACED else "Cluster",
        "names": {"kind": kind, "plural": plural},
        "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": metadata,
        "spec": spec,
    }


class ControlPlane:
    """Its contexts are `admin`, `reader` (no rights until given some), `stranger` (a wrong token) and `down`."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.programs = {name: program(name) for name in ("etcd", "kube-apiserver", "kubectl")}
        self.environment = {
            "KUBECONFIG": str(folder / "kubeconfig"),
            "KUBECACHEDIR": str(folder / "cache"),
            "PATH": f"{Path(self.programs['kubectl']).parent}{os.pathsep}{os.environ['PATH']}",
        }

    def start(self):
        folder, port = self.folder, free_port()
        store, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        key = rsa.generate_private_key(65537, 2048).private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        )
        (folder / "key.pem").write_bytes(key)
        (folder / "tokens.csv").write_text("admin,admin,1,system:masters\nreader,reader,2\n")
        (folder / "audit.yaml").write_text(
            "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata, users: [reader]}]"
        )
        self._write_kubeconfig(port)
        self._launch(
            "etcd",
            f"--data-dir=etcd --unsafe-no-fsync --listen-client-urls={store} --advertise-client-urls={store} "
            f"--listen-peer-urls={peers} --initial-advertise-peer-urls={peers} --initial-cluster=default={peers}",
        )
        self._launch(
            "kube-apiserver",
            f"--etcd-servers={store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port} "
            "--endpoint-reconciler-type=none --cert-dir=certs --token-auth-file=tokens.csv --authorization-mode=RBAC "
            "--service-account-issuer=tests --service-account-key-file=key.pem "
            "--service-account-signing-key-file=key.pem --disable-admission-plugins=ServiceAccount "
            "--audit-policy-file=audit.yaml --audit-log-path=audit.log",
        )
        eventually(lambda: self.kubectl("get", "--raw=/readyz").returncode == 0, "the API server to start")

    def _write_kubeconfig(self, port):
        users = ("admin", "reader", "stranger")
        contexts = {user: {"cluster": "up", "user": user} for user in users} | {
            "down": {"cluster": "down", "user": "admin"}
        }
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "admin",
            "clusters": [
                {"name": name, "cluster": {"server": f"https://127.0.0.1:{each}", "insecure-skip-tls-verify": True}}
                for name, each in (("up", port), ("down", free_port()))
            ],
            "users": [{"name": user, "user": {"token": user}} for user in users],
            "contexts": [{"name": name, "context": context} for name, context in contexts.items()],
        }
        (self.folder / "kubeconfig").write_text(json.dumps(config))

    def _launch(self, name, options):
        with (self.folder / f"{name}.log").open("w") as log:
            command = [self.programs[name], *options.split()]
            self.processes.append(subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log))

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def kubectl(self, *arguments, text=""):
        command = [self.programs["kubectl"], *arguments]
        return subprocess.run(command, input=text, env=self.environment, capture_output=True, text=True)

    def apply(self, objects):
        custom = {
            (each["apiVersion"], each["kind"])
            for each in objects
            if "kueue" in each["apiVersion"] or "karmada" in each["apiVersion"]
        }
        if custom:
            self.apply([definition(*each) for each in custom])
            self.kubectl("wait", "--for=condition=Established", "crd", "--all")
        text = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        done = self.kubectl("apply", "--validate=false", "-f-", text=text)
        assert done.returncode == 0, done.stderr

    def readers_verbs(self):
        return {json.loads(line)["verb"] for line in (self.folder / "audit.log").read_text().splitlines()}
