"""Each limit trips. The hostile files are tried in a process with little memory."""

import gzip
import subprocess
import sys

import pytest

from queues.manifests import limits
from queues.manifests.errors import InputError
from queues.manifests.jobs.reconciling import workloads_from_jobs
from queues.manifests.reading import read_paths
from tests.builders import job
from tests.manifests.inputs import (
    DYNAMIC,
    JSON,
    LIST,
    as_list,
    as_yaml,
    batch_job,
    deployment,
    full_binding,
    read,
    refusal,
    tarred,
    zipped,
)

FLAVOR = b"apiVersion: kueue.x-k8s.io/v1beta2\nkind: MultiKueueCluster\nmetadata: {name: a}\nspec: "
CAPPED = """
import pathlib, resource, sys
from queues.manifests.errors import InputError
from queues.manifests.reading import read_paths
resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))
try:
    read_paths([pathlib.Path(sys.argv[1])], redact=True)
except InputError as error:
    print(error)
"""


def chain(link, length):
    return (
        b"a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {link.format(f'*a{n - 1}')}\n" for n in range(1, length)).encode()
    )


HOSTILE = {
    "laughs.yaml": (lambda: chain("[{0}, {0}, {0}]", 40), "aliases expand"),
    "merges.yaml": (lambda: chain("{{<<: [{0}, {0}]}}", 60), "aliases expand"),
    "many-small-bombs.yaml": (lambda: (b"---\nkind: A\napiVersion: v1\n" + chain("[{0}, {0}]", 16)) * 999, "aliases"),
    "cycle.yaml": (lambda: b"a: &a [*a]\n", "aliases expand"),
    "brackets.yaml": (lambda: b"a: " + b"[ " * 500_000, "nested"),
    "tight-brackets.yaml": (lambda: b"a: " + b"[" * 500_000, "nested"),
    "brackets-after-a-fault.yaml": (lambda: b"a: \x01\nb: " + b"[" * 500_000, "line 1: is not UTF-8"),
    "braces.yaml": (lambda: b"a: " + b"{a: " * 500_000, "nested"),
    "dashes.yaml": (lambda: b"- " * 100_000 + b"x", "nested"),
    "arrays.json": (lambda: b"[" * 500_000 + b"]" * 500_000, "nested"),
    "kept.yaml": (lambda: FLAVOR + b"[ " * 200 + b"]" * 200, "nested"),
    "one-document.yaml": (lambda: b"a:\n" + b" - b\n" * 7_000_000, "more than 32 MiB"),
    "bomb.yaml.gz": (lambda: gzip.compress(bytes(1 << 24)) * 200, "times its size"),
    "bomb.tar.gz": (lambda: gzip.compress(bytes(1 << 24)) * 200, "times its size"),
    "bomb.zip": (lambda: zipped({f"{n}.yaml": bytes(1 << 24) for n in range(5)}), "times its size"),
    "files.zip": (lambda: zipped({f"{n}.txt": b"" for n in range(limits.MAX_FILES)}), "more than 5,000 files"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_input_is_refused_under_a_memory_cap(name, tmp_path):
    make, cause = HOSTILE[name]
    (tmp_path / name).write_bytes(make())
    done = subprocess.run([sys.executable, "-c", CAPPED, tmp_path / name], capture_output=True, text=True, timeout=60)
    assert cause in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("limit", "name", "data", "cause"),
    [
        ("MAX_OBJECTS", "a.yaml", LIST, "more than 3 objects"),
        ("MAX_UNINDENTED_LINES", "a.yaml", LIST, "not indented"),
        ("MAX_UNPACKED_BYTES", "a.zip", zipped({"a.yaml": LIST}), "unpacks to more than"),
        ("MAX_FILES", "a.tgz", tarred(dict.fromkeys("abc", b"")), "more than 3 files"),
        ("MAX_YAML_DOCUMENT_BYTES", "a.json", JSON.replace(b'"v1",', b'"v1";'), "line 2: is not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lowered_limit_trips(limit, name, data, cause, monkeypatch):
    monkeypatch.setattr(limits, limit, 3)
    assert cause in refusal(data, name)


def test_a_file_past_the_limit_is_not_opened(tmp_path):
    with (tmp_path / "huge.yaml").open("wb") as file:
        file.truncate(limits.MAX_UPLOAD_BYTES + 1)
    with pytest.raises(InputError, match="larger than 2 GiB"):
        read_paths([tmp_path / "huge.yaml"])


@pytest.mark.parametrize(
    "objects",
    [job("a/b", count=10**6 + 1), batch_job(spec={"parallelism": 10**6 + 1}), full_binding(10**6 + 1, DYNAMIC)],
    ids=["Workload", "Job", "ResourceBinding"],
)
def test_pod_counts(objects):
    assert "1000000" in refusal(as_list(objects)).replace(",", "")


def test_the_pods_of_deployments():
    with pytest.raises(InputError, match=r"Deployment team/web: spec\.replicas"):
        workloads_from_jobs(read(as_yaml(deployment(limits.MAX_DEPLOYMENT_PODS + 1))).home)


def test_ordinary_aliases_and_merges_are_read():
    text = (
        b"apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n  labels: &l {a: b}\n  annotations: {<<: *l, c: d}\n"
    )
    assert read(text).home.find("Namespace", "a").value.metadata.annotations == {"a": "b", "c": "d"}
