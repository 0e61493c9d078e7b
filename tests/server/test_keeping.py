"""Retention, disk space, backup and restore."""

import subprocess
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.management import CommandError
from django.utils import timezone

from dispatch.models import Comparison, Run
from dispatch.snapshots import amend
from kueueui.models import AuditEvent
from kueueui.storage import backups, datadir
from kueueui.storage.retention import apply_retention
from queues.models import Snapshot
from tests.server.inputs import cluster, queue
from tests.support.server import Server
from tests.support.services import postgres_program
from tests.support.work import compare, import_snapshot, run_queued

LONG_AGO = timezone.now() - timedelta(days=1000)


def test_old_comparisons_go_and_snapshots_stay_unless_configured(db, settings):
    snapshot = import_snapshot(cluster(), created_at=LONG_AGO)
    old, recent = (compare(snapshot, {"More": [queue(gpus)]}) for gpus in (6, 8))
    Comparison.objects.filter(pk=old.pk).update(created_at=LONG_AGO)
    apply_retention()
    assert (Comparison.objects.get(), Run.objects.count()) == (recent, 3)

    settings.KEEP_SNAPSHOTS_DAYS = 30
    fresh = import_snapshot(cluster())
    apply_retention()
    assert Snapshot.objects.get() == fresh
    assert AuditEvent.objects.filter(actor="retention", action="delete").count() == 2


def test_replaced_baselines_and_old_audit_events_go(db):
    amend(import_snapshot(cluster()), typical_runtime="1h")
    run_queued()
    AuditEvent.objects.create(at=LONG_AGO)
    apply_retention()
    assert (list(Run.objects.values_list("baseline", flat=True)), AuditEvent.objects.count()) == ([True, True], 0)


def test_the_reserve_is_given_up_on_a_full_disk_and_taken_back_when_there_is_room(tmp_path, monkeypatch):
    def held_with(free):
        monkeypatch.setattr(datadir.shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
        datadir.tend_reserve(tmp_path)
        return (tmp_path / "reserve").exists()

    assert [held_with(free) for free in (2**30, 0, datadir.RESERVE_BYTES, 2**30)] == [True, False, False, True]


def work_on(server):
    snapshot = server.import_snapshot(cluster())
    result = f"/api/runs/{server.compare(snapshot, {'More': [queue(6)]})['runs'][1]['id']}/result/"
    return server.token, snapshot, result, server.get(result)


def assert_carries_on(server, token, snapshot, result, answer):
    server.token = token
    with server:
        assert server.get(result) == answer
        assert server.compare(snapshot, {"Even more": [queue(8)]})["state"] == "ready"


def test_a_backup_of_a_running_server_restores_elsewhere(server, tmp_path):
    before, file, restored = work_on(server), str(tmp_path / "backup.sqlite3"), Server(tmp_path)
    server.command("backup", file)
    restored.command("restore", file)
    with pytest.raises(AssertionError, match="has a database"):
        restored.command("restore", file)
    assert_carries_on(restored, *before)


def test_a_copy_overwrites_nothing_and_takes_no_other_file(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("not a database, but long enough to be read as one" * 9)
    with pytest.raises(CommandError, match="exists already"):
        backups.copy(notes, notes)
    with pytest.raises(CommandError, match="not a database"):
        backups.copy(notes, tmp_path / "copy")
    assert list(tmp_path.iterdir()) == [notes]


def test_postgresql_is_backed_up_and_restored_as_the_docs_say(postgres, tmp_path):
    source, target, file = postgres.new_database(), postgres.new_database(), tmp_path / "kueueui.dump"
    with Server(tmp_path / "old", DATABASE_URL=source) as old:
        before = work_on(old)
        subprocess.run([postgres_program("pg_dump"), "--format=custom", "--file", file, source], check=True)
    subprocess.run([postgres_program("pg_restore"), "--no-owner", "--dbname", target, file], check=True)
    assert_carries_on(Server(tmp_path / "new", DATABASE_URL=target), *before)
