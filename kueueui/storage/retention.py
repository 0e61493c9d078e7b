"""Deleting what has grown old."""

from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from dispatch.comparisons import delete_comparison, delete_unused
from dispatch.models import Comparison, Run
from dispatch.snapshots import delete_snapshot
from kueueui.access import audit, throttle
from kueueui.models import AuditEvent, SignInAttempt, SignInLink
from queues.models import Snapshot, lock_snapshot

ACTOR = "retention"


def apply_retention() -> None:
    if days := settings.KEEP_SNAPSHOTS_DAYS:
        for snapshot in Snapshot.objects.filter(created_at__lt=days_ago(days)):
            audit.record_as(ACTOR, "delete", snapshot)
            delete_snapshot(snapshot)
    if days := settings.KEEP_COMPARISONS_DAYS:
        for comparison in Comparison.objects.filter(created_at__lt=days_ago(days)):
            audit.record_as(ACTOR, "delete", comparison)
            delete_comparison(comparison)
    if days := settings.KEEP_AUDIT_DAYS:
        AuditEvent.objects.filter(at__lt=days_ago(days)).delete()

    # Baselines that were worked out anew leave their old runs behind.
    unused = Run.objects.filter(baseline=False, columns=None, now_columns=None)
    for snapshot_id in set(unused.values_list("snapshot", flat=True)):
        with transaction.atomic():
            lock_snapshot(snapshot_id)
            delete_unused(snapshot_id)

    now = timezone.now()
    Session.objects.filter(expire_date__lt=now).delete()
    SignInLink.objects.filter(expires_at__lt=now).delete()
    SignInAttempt.objects.filter(at__lt=now - throttle.WINDOW).delete()


def days_ago(days: int) -> datetime:
    return timezone.now() - timedelta(days=days)
