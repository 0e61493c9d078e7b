"""One of everything that a user can store, with a secret and markup planted wherever free text goes."""

from tests.builders import condition, flat, groups, job, kube, queue, running
from tests.manifests.inputs import every_kind
from tests.support.server import ROOT, eventually, rows
from tests.support.work import as_bytes

SECRET = "hunter2-planted"
MARKUP = '=<planted a="1">%{planted}|[a](planted)'
SAMPLES = ROOT / "kueueui/samples"


def settle(server):
    tables = ("queues_snapshot", "dispatch_run", "dispatch_batch")
    unfinished = " UNION ".join(f"SELECT 1 FROM {table} WHERE state IN ('queued', 'running')" for table in tables)
    eventually(lambda: not rows(server, unfinished), "all work to end")


def send(server, path, body=None, method="POST"):
    status, answer = server.call(method, f"/api/{path}/", body or {})
    assert status < 300, answer
    return answer


def moment(*more):
    """A small cluster in a cohort, with markup in each name that Kubernetes leaves free, and in messages."""
    said = {"conditions": [condition("QuotaReserved", status="False", reason="Pending", message=MARKUP)]}
    owner = {"apiVersion": "example.com/v1", "kind": MARKUP, "name": MARKUP, "controller": True}
    parts = [
        queue("team", 8, cohort=MARKUP, strict=True),
        queue("other", 4, cohort=MARKUP, **{MARKUP: 1}),
        running("other/odd", 1, on=MARKUP, name=MARKUP, meta={"ownerReferences": [owner]}),
        running("other/lost", 1, in_queue=MARKUP),
        job("other/stray", spec={"queueName": MARKUP}),
        queue("rare", 1, resourceGroups=groups(1, MARKUP)),
        *(job(f"rare/job-{number}", requests={MARKUP: 1}) for number in range(2)),
        kube(MARKUP, "skipped", "example.com/v1"),
        *(running(f"team/done-{number}", 2, until=100 + number, runtime=None) for number in range(6)),
        running("team/borrower", 10, at=200, runtime=900),
        job("team/waiting", 8, at=210, status=said),
        *more,
    ]
    return flat(parts)


def scenario():
    jobs = [each for each in every_kind(SECRET) if each["kind"] in ("Job", "RayJob", "Secret")]
    edits = [{"apply": {"manifests": jobs}, "at": "1m"}, {"scaleLoad": {"workloads": {}, "factor": 2}}]
    annotated = queue("team", 16, cohort=MARKUP, annotations={"note": SECRET})
    document = kube("Scenario", "busy", "kueueui/v1", spec={"description": MARKUP, "edits": edits})
    return f"# {SECRET}\n{as_bytes([*annotated, *jobs, *document]).decode()}"


def store_everything(server):
    for name, role in (("ada", "operator"), ("grace", "viewer")):
        server.command("account", "add", name, "--role", role)
    server.command("token", MARKUP, "--account", "ada")

    for folder in sorted(SAMPLES.iterdir()):
        sample = server.import_snapshot(folder, name=folder.name)["id"]
        study = server.get(f"/api/snapshots/{sample}/presets/")[0]
        comparison = send(server, "comparisons", {"snapshot": sample, "preset": study["name"]})["id"]
        if folder.name == "fleet":
            send(server, f"comparisons/{comparison}/timeout-sweep")

    server.import_snapshot([each for each in every_kind(SECRET) if each["kind"] != "Scenario"], name="every kind")
    refused = f"kind: Secret\nstringData:\n  password: *{SECRET}\n"
    assert server.wait(server.upload({f"{MARKUP}.yaml": refused}))["state"] == "failed"
    assert server.call("POST", "/api/scenarios/", {"name": MARKUP, "manifests": refused})[0] == 400

    for objects in (moment(), moment(job("team/later", 1, at=300))):
        snapshot = server.import_snapshot({f"{MARKUP}.json": objects}, name=MARKUP)["id"]
        send(server, f"snapshots/{snapshot}/history", {"series": MARKUP}, "PUT")
        send(server, f"snapshots/{snapshot}/forecast")
    send(server, f"snapshots/{snapshot}/history/merge")
    send(server, f"snapshots/{snapshot}/fixes", {"workload": "team/waiting"})
    send(server, f"snapshots/{snapshot}/advice", {"goal": "p95-wait<=1m"})
    saved = send(server, "scenarios", {"name": MARKUP, "manifests": scenario()})["id"]
    for mode in ("now", "replay", "forecast"):
        comparison = send(server, "comparisons", {"snapshot": snapshot, "saved": [saved], "mode": mode})["id"]
    load = server.get(f"/api/comparisons/{comparison}/numbers/?object=ClusterQueue/team")
    sweep = {"position": 1, "object": "ClusterQueue/team", "number": next(iter(load)), "values": "8,12"}
    send(server, f"comparisons/{comparison}/sweeps", sweep)
    settle(server)
    assert rows(server, "SELECT error FROM dispatch_run UNION SELECT error FROM dispatch_batch") == [("",)]
