from datetime import timedelta

import pytest
from celery.exceptions import SoftTimeLimitExceeded
from django.db import OperationalError
from django.utils import timezone

from dispatch.comparisons import read_draft, start_comparison
from dispatch.models import Run
from dispatch.work import leases, queueing
from dispatch.work.leases import Lease, LeaseLost, claim, work_on
from queues.models import Snapshot, UploadPart
from tests.server.inputs import cluster, queue
from tests.support.work import as_bytes, import_snapshot, upload


@pytest.fixture
def job(db):
    return upload(cluster())


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(queueing.app, "send_task", lambda name, arguments, queue: messages.append(arguments[0]))
    return messages


def let_time_pass():
    Snapshot.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    queueing.sweep()


def test_only_one_delivery_wins_the_row(job):
    assert claim(Snapshot, job.pk).attempt == 1
    assert claim(Snapshot, job.pk) is None


def test_a_live_lease_is_left_alone(job, sent):
    claim(Snapshot, job.pk)
    queueing.sweep()
    assert (Snapshot.objects.get().state, sent) == ("running", [])


def test_a_lost_message_is_sent_again_but_not_at_every_sweep(job, sent):
    let_time_pass()
    queueing.sweep()
    assert sent == [job.pk]


def test_an_attempt_that_lost_its_lease_cannot_commit(job):
    slow = Lease(claim(Snapshot, job.pk))
    let_time_pass()
    fresh = Lease(claim(Snapshot, job.pk))
    with pytest.raises(LeaseLost), slow.commit(name="slow"):
        pass
    with fresh.commit(name="fresh"):
        pass
    assert Snapshot.objects.get(state="ready").name == "fresh"


def test_a_job_that_keeps_losing_its_worker_is_given_up(job):
    for _ in range(queueing.MAX_LOSSES):
        assert claim(Snapshot, job.pk)
        let_time_pass()
    assert Snapshot.objects.get(state="failed").error == queueing.LOST
    assert not UploadPart.objects.exists()


def test_a_planned_restart_does_not_count_against_a_job(job):
    for _ in range(queueing.MAX_LOSSES + 1):
        queueing.release(claim(Snapshot, job.pk).worker, crashed=False)
    assert Snapshot.objects.get().state == "queued"


def test_a_cancelled_job_cannot_commit(job):
    lease = Lease(claim(Snapshot, job.pk))
    assert queueing.cancel(job)
    with pytest.raises(LeaseLost), lease.commit():
        pass
    assert not queueing.cancel(job)


def raising(error):
    def perform(job, lease):
        raise error

    return perform


def test_trouble_with_the_database_is_retried_and_then_named(job):
    for state in ("queued", "queued", "failed"):
        work_on(Snapshot, job.pk, raising(OperationalError("database or disk is full")))
        assert Snapshot.objects.get().state == state
    assert "disk is full" in Snapshot.objects.get().error


def test_the_time_limit_is_named(job):
    work_on(Snapshot, job.pk, raising(SoftTimeLimitExceeded()))
    assert "time limit of 1800 s" in Snapshot.objects.get(state="failed").error


@pytest.fixture
def spend(monkeypatch):
    """Makes this process the quick slot. Its CPU clock moves only by the function that is returned."""
    spent = []
    monkeypatch.setenv(leases.QUICK_SLOT_VARIABLE, "1")
    monkeypatch.setattr(leases.time, "process_time", lambda: sum(spent))
    leases._spent_on.cache_clear()
    return spent.append


def test_a_comparison_that_has_had_its_share_of_the_quick_slot_moves_to_the_others(db, spend):
    def perform(run, lease):
        with lease.commit():
            spend(leases.QUICK_CPU_SECONDS / 2)

    snapshot = import_snapshot(cluster())
    drafts = [read_draft(str(gpus), as_bytes([queue(gpus)]).decode()) for gpus in range(5, 9)]
    slow, other = (start_comparison(snapshot, "now", each) for each in (drafts[:3], drafts[3:]))
    for run in [*slow.runs[1:], other.runs[1]]:
        work_on(Run, run.pk, perform)
    states = Run.objects.filter(baseline=False).order_by("pk").values_list("state", "quick")
    assert list(states) == [("ready", True), ("ready", True), ("queued", False), ("ready", True)]


def test_a_job_that_outstays_the_quick_slot_is_queued_again_and_loses_nothing(job, spend, sent):
    lease = Lease(claim(Snapshot, job.pk))
    assert not lease.give_way()
    spend(leases.QUICK_CPU_SECONDS)
    assert lease.give_way()
    with pytest.raises(LeaseLost), lease.commit():
        pass
    assert Snapshot.objects.values_list("state", "quick", "losses").get() == ("queued", False, 0)
    assert (UploadPart.objects.exists(), sent) == (True, [job.pk])
