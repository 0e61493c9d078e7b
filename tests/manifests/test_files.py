"""Files as people bring them: the same objects as the clean file, or a message that names the cause."""

import gzip
import json
import random
import textwrap
import zipfile

import pytest

from queues.manifests.errors import InputError
from queues.manifests.reading import read_dump, read_paths
from tests.builders import configuration, flat, job, kube, manager
from tests.manifests.inputs import JSON, LIST, OBJECTS, as_list, as_yaml, contents, read, refusal, tarred, zipped

MANY = flat(job(f"team/job-{index}") for index in range(700))


STRAYS = {"README.md": b"# {", "__MACOSX/._dump.yaml": b"\0\5\26\7", ".git/x.json": b"{", "costs.csv": b"a,b\n1,2\n"}
FORMS = {
    "stream.yaml": as_yaml(OBJECTS),
    "list.json": JSON,
    "lines.json": "\n".join(map(json.dumps, OBJECTS)).encode(),
    "slurped.json": b"[" + JSON + b"]",
    "powershell.yaml": LIST.decode().replace("\n", "\r\n").encode("utf-16"),
    "powershell.json": JSON.decode().encode("utf-16"),
    "old-mac.yaml": as_yaml(OBJECTS).replace(b"\n", b"\r"),
    "bom.yaml": b"\xef\xbb\xbf" + LIST,
    "warnings.yaml": b"Warning: This version is deprecated: use v1beta2.\nE0102 10:00:00.1 7 memcache.go:2] no\n"
    + LIST,
    "warnings.json": b"Warning: This version is deprecated.\n" + JSON,
    "appended.yaml": as_list(OBJECTS[:2]) + as_list(OBJECTS[2:]),
    "appended.json": JSON + b"\r\n\r\n" + JSON,
    "directive.yaml": b"%YAML 1.1\n---\n" + LIST + b"...\n",
    "dump.yaml.gz": gzip.compress(LIST),
    "unpacked-by-a-browser.yaml.gz": LIST,
    "dump.zip": zipped({"out/dump.yaml": LIST, **STRAYS}),
    "dump.tar.gz": tarred({"./dump.yaml": LIST, **STRAYS}),
    "no-suffix": LIST,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_reads_as_the_clean_file(name):
    dump = read(FORMS[name], name)
    assert contents(dump) == contents(read(LIST))
    assert (dump.warnings, dump.skipped) == ([], {})


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.yaml", b"", "a.yaml: is empty"),
        ("a.yaml", b"# nothing\n", "no Kubernetes object found"),
        ("a.yaml", LIST[: len(LIST) // 2], "cut short"),
        ("a.json", JSON[:-40], "cut short"),
        ("a.yaml", LIST.decode().encode("utf-16")[:-1], "cut short"),
        ("a.yaml", b"Warning: old\nNAME   COHORT   PENDING WORKLOADS\nteam   all      3\n", "-o yaml"),
        ("a.yaml", b"Name:         team\nNamespace:    \n", "-o yaml"),
        ("a.yaml", b"{{- if .Values.on }}\nkind: X\n{{- end }}\n", "line 1 looks like a template"),
        ("a.yaml", b"kind: A\napiVersion: v1\nspec: {}\napiVersion: v1\n", "line 4: `apiVersion` comes a second time"),
        ("a.yaml", b"kind: \xe9\n", "line 1: is not UTF-8"),
        ("a.yaml", b"spec:\n\ta: 1\n", "line 2: indent with spaces"),
        ("a.yaml", b"just some words\n", "not a Kubernetes object"),
        ("sacct.txt", b"JobID|Submit|Elapsed\n1|0|60\n", "a job trace's name ends in .csv"),
        ("a.zip", zipped({"a.yaml": LIST})[:-30], "cannot be unpacked"),
        ("a.yaml.gz", gzip.compress(LIST)[:-30], "cannot be unpacked"),
        ("a.tar", tarred({"a.yaml": b" " * 512, "b.yaml": LIST}, "w")[:1024], "cut short"),
        ("a.zip", zipped({"a.yaml": LIST}, zipfile.ZIP_BZIP2), "deflate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(name, data, cause):
    assert cause in refusal(data, name)


@pytest.mark.parametrize("indent", ["", "  "])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_large_list_is_read_in_pieces_and_errors_keep_their_line(indent, newline):
    entries = as_list(MANY).decode().removeprefix("apiVersion: v1\nitems:\n").removesuffix("kind: List\n")
    text = f"apiVersion: v1\nitems:\n{textwrap.indent(entries, indent)}kind: List\n".replace("\n", newline)
    steps = []
    dump = read_dump([("a.yaml", text.encode())], redact=False, progress=steps.append)
    assert [manifest.document() for manifest in dump.home] == MANY
    assert len(steps) > 2 and steps == sorted(steps)
    line = text.count("\n", 0, text.index("name: job-650")) + 1
    assert f"line {line} " in refusal(text.replace("name: job-650", "name: a: b").encode())


def test_an_alias_may_reach_across_a_large_list():
    text = as_list(MANY).replace(b"queueName: main", b"queueName: &q main", 1)
    head, _, tail = text.rpartition(b"queueName: main")
    assert [manifest.document() for manifest in read(head + b"queueName: *q" + tail).home] == MANY


def test_what_kubectl_leaves_unquoted_stays_text():
    text = b"apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n  labels:\n    hash: 12e03456\n    sign: =\n"
    assert read(text).home.find("Namespace", "a").value.metadata.labels == {"hash": "12e03456", "sign": "="}


def test_the_later_of_two_holds():
    dump = read(as_yaml(job("team/a", priority=1), job("team/a", priority=2)))
    assert [each.value.spec.priority for each in dump.home] == [2]


def test_the_configuration_is_found_in_any_config_map():
    text = as_yaml(configuration(fairSharing={})).decode()
    dump = read(as_yaml(kube("ConfigMap", "helm", "v1", data={"c.yaml": text}), kube("ConfigMap", "b", "v1", data={})))
    assert dump.home.configuration.fair_strategies
    assert dump.skipped == {"ConfigMap": 1}


FLEET = {"hub.yaml": as_yaml(manager("team", ["east", "west"])), "east.yaml": LIST, "west/all.json": JSON}


def test_a_fleet_is_the_same_from_a_folder_an_archive_or_an_upload(tmp_path):
    for name, data in FLEET.items():
        (tmp_path / "east" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "east" / name).write_bytes(data)
    dump = read_paths([tmp_path / "east"])
    assert list(dump.clusters) == ["manager", "east", "west"]
    assert len(dump.clusters["west"].manifests("Workload")) == 2
    assert contents(read(zipped({f"east/{name}": data for name, data in FLEET.items()}), "a.zip")) == contents(dump)
    assert contents(read_dump(FLEET.items(), redact=False)) == contents(dump)


def test_a_worker_with_an_empty_file_is_unknown_not_idle():
    dump = read_dump((FLEET | {"east.yaml": b"---\n---\n---\n"}).items(), redact=False)
    assert list(dump.clusters) == ["manager", "west"]


def test_the_file_that_declares_a_worker_is_the_managers():
    files = {"queues.yaml": LIST, "workers/east.yaml": as_yaml(kube("MultiKueueCluster", "east", spec={}))}
    dump = read_dump(files.items(), redact=False)
    assert list(dump.clusters) == ["manager"]
    assert dump.home.find("MultiKueueCluster", "east")


def test_two_clusters_read_as_one_are_noticed():
    files = [(f"{uid}.yaml", as_yaml(kube("Namespace", "default", "v1", {"uid": uid}))) for uid in "ab"]
    (warning,) = read_dump(files, redact=False).warnings
    assert warning.startswith("a.yaml, b.yaml: read as one cluster")


def test_other_tools_settings_in_an_archive_are_passed_over_but_a_broken_object_is_not():
    strays = {"kustomization.yaml": b"resources: [a.yaml]", "Chart.yaml": b"apiVersion: v2", "x.json": b'{"a": 1}'}
    dump = read(zipped({"a.yaml": LIST, **strays}), "a.zip")
    assert contents(dump) == contents(read(LIST))
    assert "kustomization.yaml" in dump.warnings[0]
    for broken in (b"metadata: {name: a}", b"Unable to connect to the server: timeout"):
        assert "b.yaml" in refusal(zipped({"a.yaml": LIST, "b.yaml": broken}), "a.zip")


def test_an_archive_writes_nothing(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    monkeypatch.chdir(tmp_path / "in")
    for pack, name in ((zipped, "a.zip"), (tarred, "a.tgz")):
        assert read(pack({"../out.yaml": LIST, f"{tmp_path}/abs.yaml": LIST}), name).home.manifests("Workload")
    assert [path.name for path in tmp_path.rglob("*")] == ["in"]


@pytest.mark.parametrize("name", ["stream.yaml", "list.json", "dump.zip", "dump.tar.gz"])
def test_a_damaged_file_is_read_or_refused(name):
    rng, refused = random.Random(name), 0
    pieces = [b"", b"\n", b"- ", b": ", b"&a ", b"*a", b"!!bool ", b"\xff", b"{", b'"', b"<<: ", b"1e999", b"\\ud800"]
    for _ in range(400):
        data = bytearray(FORMS[name])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            data[at : at + rng.choice([0, 1, 1, 20])] = rng.choice(pieces)
        try:
            read(bytes(data), name, redact=True)
        except InputError as error:
            assert str(error).startswith(name)
            refused += 1
    assert refused > 100
