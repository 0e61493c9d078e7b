import json
import random
from datetime import UTC, datetime
from io import BytesIO

import pytest

from dispatch import snapshots
from dispatch.models import Run, RunBlob
from queues import store, uploads
from queues.blobs import UnknownFormatError
from queues.manifests import limits
from queues.manifests.errors import InputError
from queues.models import Snapshot, SnapshotBlob, UploadPart
from tests.server.inputs import MISINDENTED, SECRET, cluster, fleet_manager, queue
from tests.support.work import import_snapshot, run_queued, upload

pytestmark = pytest.mark.django_db


def test_an_import_ends_with_both_baselines_and_no_upload():
    snapshot = import_snapshot(cluster())
    assert (snapshot.state, snapshot.kept["default"]["Workload"], snapshot.skipped) == ("ready", 3, {"Secret": 1})
    states = {
        mode: sorted(
            each["state"] for each in json.loads(snapshots.baseline(snapshot, mode).result_json())["workloads"]
        )
        for mode in ("now", "forecast")
    }
    assert states == {"now": ["pending", "running", "running"], "forecast": ["finished"] * 3}
    assert not UploadPart.objects.exists()


def test_every_table_and_document_of_a_run_reads_back():
    run = snapshots.baseline(import_snapshot(cluster()), "forecast")
    names = [name.partition("/") for name in run.blobs.values_list("name", flat=True)]
    assert 3 in [run.table(name).height for kind, _, name in names if kind == "table"]
    assert {name: run.document(name) for kind, _, name in names if kind == "document"}["about"]


def test_a_refused_upload_names_the_place_and_stores_nothing():
    snapshot = import_snapshot({"good.json": cluster(), "bad.yaml": MISINDENTED})
    assert snapshot.state == "failed"
    assert snapshot.error.startswith("bad.yaml: ClusterQueue gpu: metadata.queueingStrategy")
    assert not any(model.objects.exists() for model in (UploadPart, SnapshotBlob, Run))


def test_a_secret_reaches_no_stored_blob():
    import_snapshot(cluster())
    blobs = [*SnapshotBlob.objects.all(), *RunBlob.objects.all()]
    assert any(b"job-0" in blob.content() for blob in blobs)
    assert not any(SECRET.encode() in blob.content() for blob in blobs)


def test_a_worker_with_another_secret_key_says_so(settings):
    snapshot = upload(cluster())
    settings.SECRET_KEY = "another key"
    run_queued()
    snapshot.refresh_from_db()
    assert "KUEUEUI_SECRET_KEY" in snapshot.error


def test_a_crash_while_reading_logs_no_content(monkeypatch, caplog):
    def crash(files, **_):
        raise KeyError(next(iter(files)))

    monkeypatch.setattr(snapshots, "read_dump", crash)
    snapshot = import_snapshot(cluster())
    assert "KeyError" in snapshot.error
    assert "KeyError" in caplog.text
    assert SECRET not in caplog.text + snapshot.error


@pytest.mark.parametrize("seed", range(5))
def test_files_of_any_size_survive_sealing(seed, monkeypatch):
    monkeypatch.setattr(uploads, "PART_BYTES", 16)
    rng = random.Random(seed)
    files = [(rng.choice(["a.yaml", "é/b.json"]), rng.randbytes(rng.choice([0, 1, 15, 16, 17, 64]))) for _ in range(8)]
    snapshot = Snapshot.objects.create(name="sealed")
    snapshot.upload_parts.set(UploadPart.objects.bulk_create(sealed(snapshot, files)))
    assert list(uploads.unseal(snapshot)) == files


def sealed(snapshot, files):
    parts = uploads.seal((path, BytesIO(data)) for path, data in files)
    for part in parts:
        part.snapshot = snapshot
    return parts


def test_an_upload_past_the_size_limit_is_refused_at_once(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 100)
    with pytest.raises(InputError, match="An upload may be"):
        upload(cluster())
    assert not Snapshot.objects.exists()


def test_one_object_is_read_from_the_index_and_one_chunk(django_assert_num_queries):
    snapshot = import_snapshot(cluster(2 * store.CHUNK_OBJECTS))
    for key in store.keys(snapshot)[:: store.CHUNK_OBJECTS // 2 - 1]:
        with django_assert_num_queries(2):
            assert store.find(snapshot, key)["metadata"]["name"] == key.name
    assert store.find(snapshot, store.Key("default", "Workload", "team", "job")) is None
    assert [json.loads(found)["spec"] for _, found in store.rows_of(snapshot, {"ClusterQueue"})] == [queue()["spec"]]


def test_a_fleet_reopens_as_it_was_read():
    def contents(dump):
        return [(name, each.raw) for name, each in dump.manifests()], list(dump.clusters), dump.skipped, dump.warnings

    snapshot = import_snapshot({"manager.json": fleet_manager("east"), "east/a.json": cluster(1), "empty.yaml": ""})
    assert contents(store.restore(snapshot)) == contents(store.load(snapshot))
    assert (snapshot.clusters, snapshot.workload_count) == (["manager", "east"], 3)


def test_a_snapshot_deleted_under_a_worker_is_not_taken_for_an_empty_one():
    snapshot = import_snapshot(cluster())
    Snapshot.objects.all().delete()
    with pytest.raises(InputError, match="deleted"):
        store.restore(snapshot)


def test_a_blob_from_a_newer_release_is_refused_by_name():
    with pytest.raises(UnknownFormatError, match="newer release"):
        SnapshotBlob(version=99, data=b"").content()


def test_restating_the_time_works_the_baselines_out_anew():
    snapshot = import_snapshot(cluster())
    snapshots.amend(snapshot, name="renamed")
    assert snapshot.state == "ready"
    snapshots.amend(snapshot, taken_at=datetime(2026, 1, 2, tzinfo=UTC))
    assert snapshot.state == "queued"
    run_queued()
    assert json.loads(snapshots.baseline(snapshot, "now").result_json())["start"] == "2026-01-02T00:00:00Z"


def test_a_failed_forecast_leaves_the_snapshot_usable(monkeypatch):
    compute = snapshots.compute

    def only_now(run, *arguments):
        if run.mode == "forecast":
            raise MemoryError
        return compute(run, *arguments)

    monkeypatch.setattr(snapshots, "compute", only_now)
    snapshot = import_snapshot(cluster())
    assert snapshot.state == "ready"
    assert snapshots.baseline(snapshot, "forecast").error == "The worker ran out of memory."
