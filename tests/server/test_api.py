import pytest
from django.test import Client
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from dispatch.models import Comparison
from queues.models import Snapshot, UploadPart
from tests.server.inputs import MISINDENTED, cluster, fleet_manager, queue
from tests.support.server import multipart
from tests.support.work import as_bytes, compare, import_snapshot, run_queued, upload

MORE = {"name": "More", "manifests": as_bytes([queue(6)]).decode()}


def post(client, path, body):
    return client.post(path, body, content_type="application/json")


def test_from_upload_to_result(operator):
    accepted = operator.post("/api/snapshots/", multipart(cluster()))
    assert (accepted.status_code, accepted.json()["state"]) == (202, "queued")
    run_queued()
    snapshot = operator.get(f"/api/snapshots/{accepted.json()['id']}/").json()
    assert (snapshot["state"], snapshot["error"]) == ("ready", None)

    started = post(operator, "/api/comparisons/", {"snapshot": snapshot["id"], "mode": "now", "scenarios": [MORE]})
    assert (started.status_code, started.json()["state"]) == (202, "queued")
    result = f"/api/runs/{started.json()['runs'][1]['id']}/result/"
    assert operator.get(result).status_code == 409
    run_queued()
    comparison = operator.get(f"/api/comparisons/{started.json()['id']}/").json()
    assert [(run["name"], bool(run["summary"])) for run in comparison["runs"]] == [("As it is", True), ("More", True)]
    assert [each["state"] for each in operator.get(result).json()["workloads"]] == ["running"] * 3
    assert [operator.get(each["url"]).status_code for each in (snapshot, comparison)] == [200, 200]


def test_paths_say_which_file_is_which_worker(operator):
    operator.post("/api/snapshots/", multipart({"all.json": fleet_manager("east"), "east/all.json": cluster(1)}))
    run_queued()
    assert Snapshot.objects.get().kept["east"]["Workload"] == 1


@pytest.mark.parametrize(
    ("field", "value"),
    [("paths", ["a", "b"]), ("files", []), ("taken_at", "noon"), ("kueue_version", "new"), ("typical_runtime", "1d")],
)
def test_a_bad_field_of_an_upload_is_named(operator, field, value):
    response = operator.post("/api/snapshots/", multipart(cluster()) | {field: value})
    assert (response.status_code, list(response.json())) == (400, [field])
    assert not Snapshot.objects.exists()


def test_too_many_files_are_refused(operator, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 2
    response = operator.post("/api/snapshots/", multipart({f"{number}.yaml": "" for number in range(3)}))
    assert response.status_code == 400
    assert "files" in response.json()["detail"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"scenarios": [{"name": "Bad", "manifests": MISINDENTED}]}, "ClusterQueue gpu: metadata.queueingStrategy"),
        ({"scenarios": [{"name": "Huge", "manifests": "#" * 2**22}]}, "2 MiB"),
        ({"scenarios": [MORE] * 9}, "no more than 8"),
        ({"scenarios": "none"}, "scenarios"),
        ({"mode": "later"}, "mode"),
        ({"snapshot": 10**30}, "snapshot"),
        ({"snapshot": [1]}, "snapshot"),
        ({"name": "#" * 2**25}, "16 MiB"),
    ],
)
def test_a_bad_comparison_is_refused_with_its_cause(operator, change, named):
    body = {"snapshot": import_snapshot(cluster()).pk, "scenarios": [MORE]} | change
    response = post(operator, "/api/comparisons/", body)
    assert response.status_code == 400
    assert named in response.text
    assert not Comparison.objects.exists()


@pytest.mark.parametrize("body", ["", "[1]", "{", "[" * 100_000, b"\xff"], ids=range(5))
def test_a_malformed_body_is_a_400(operator, body):
    assert post(operator, "/api/comparisons/", body).status_code == 400


def test_a_snapshot_must_be_imported_before_it_is_compared(operator):
    response = post(operator, "/api/comparisons/", {"snapshot": upload(cluster()).pk, "scenarios": []})
    assert (response.status_code, "not been imported" in response.text) == (400, True)


def test_rename_cancel_and_delete(operator):
    path = f"/api/snapshots/{upload(cluster()).pk}/"
    renamed = operator.patch(path, {"name": "prod", "state": "ready"}, content_type="application/json").json()
    assert (renamed["name"], renamed["state"]) == ("prod", "queued")
    assert operator.post(f"{path}cancel/").json()["error"] == "Cancelled."
    assert not UploadPart.objects.exists()
    assert (operator.delete(path).status_code, operator.get(path).status_code) == (204, 404)


def test_listing_comparisons_takes_the_same_queries_for_any_number(operator, django_assert_num_queries):
    snapshot, other = import_snapshot(cluster()), import_snapshot(cluster())
    for each in (snapshot, snapshot, snapshot, other):
        compare(each, {"More": [queue(6)]})
    with django_assert_num_queries(5):
        assert operator.get(f"/api/comparisons/?snapshot={snapshot.pk}").json()["count"] == 3


def test_a_session_needs_the_csrf_token_to_write(operator):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = operator.cookies
    assert strict.post("/api/snapshots/", multipart(cluster())).status_code == 403


def test_the_schema_is_valid_and_has_the_fixed_calls(operator):
    GENERATOR_STATS.reset()
    schema = operator.get("/api/schema/", headers={"Accept": "application/json"}).json()
    validate_schema(schema)
    assert {"/api/snapshots/", "/api/comparisons/{id}/", "/api/runs/{id}/result/"} <= set(schema["paths"])
    assert not GENERATOR_STATS, "the generator's warnings and errors are on stderr"
