from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from queues.blobs import Blob
from queues.jobs import Job
from queues.manifests.dump import MANAGER
from queues.manifests.errors import InputError
from queues.manifests.quantities import parse_duration


def validate_runtime(text: str) -> None:
    try:
        positive = parse_duration(text) > 0
    except ValueError:
        positive = False
    if not positive:
        raise ValidationError("Write a duration such as 45m or 2h30m.")


class Snapshot(Job):
    """The objects of a cluster or fleet at one moment. Its job is the import, and the baseline runs after it."""

    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    created_by = models.CharField(max_length=150, blank=True)

    # What a dump does not say, and the user may.
    taken_at = models.DateTimeField(
        null=True, blank=True, help_text="When the dump was taken. Default: the latest time found in it."
    )
    kueue_version = models.CharField(
        max_length=20,
        blank=True,
        validators=[RegexValidator(r"\Av?[0-9]+\.[0-9]+(\.[0-9]+)?\Z", "Write a version such as v0.19.2.")],
        help_text="For a dump without the controller's Deployment.",
    )
    typical_runtime = models.CharField(
        max_length=20,
        blank=True,
        validators=[validate_runtime],
        help_text="How long a workload runs where the dump gives no hint, such as 2h30m.",
    )

    # What the import found. The digest is empty until objects are stored, and never changes afterwards.
    digest = models.CharField(max_length=64, blank=True)
    object_count = models.PositiveIntegerField(default=0)
    kept = models.JSONField(default=dict, help_text="Objects kept, by cluster and kind.")
    skipped = models.JSONField(default=dict, help_text="Objects left out, by kind.")
    warnings = models.JSONField(default=list)
    # The engine that was current when the baselines were last asked for.
    engine = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("snapshot", args=[self.pk])

    @property
    def clusters(self) -> list[str]:
        """The manager first. PostgreSQL does not keep the order of a JSON object."""
        return sorted(self.kept, key=lambda name: (name != MANAGER, name))

    @property
    def home_kinds(self) -> dict[str, int]:
        """How many of each kind the manager, or the only cluster, has."""
        return self.kept[self.clusters[0]] if self.kept else {}

    @property
    def workload_count(self) -> int:
        """Without the workers' copies."""
        return self.home_kinds.get("Workload", 0) + self.home_kinds.get("ResourceBinding", 0)

    @property
    def holds(self) -> dict[str, bool]:
        """Which pages have something to show."""
        kinds = self.home_kinds
        karmada = not kinds.keys().isdisjoint(["Cluster", "ResourceBinding", "ClusterResourceBinding"])
        return {
            "karmada": karmada,
            "policies": not kinds.keys().isdisjoint(["PropagationPolicy", "ClusterPropagationPolicy"]),
            "kueue": not karmada or not kinds.keys().isdisjoint(["ClusterQueue", "LocalQueue", "Workload"]),
            "fleet": "MultiKueueConfig" in kinds or len(self.kept) > 1,
            "shares": kinds.get("LocalQueue", 0) > kinds.get("ClusterQueue", 0) > 0,
        }

    def require_objects(self) -> None:
        if not self.digest:
            raise InputError("The snapshot has not been imported. Wait until it is ready.")

    def discard_input(self) -> None:
        self.upload_parts.all().delete()


def lock_snapshot(pk: int) -> Snapshot | None:
    """Until the transaction ends, so that a run is not deleted while another request takes it up."""
    return Snapshot.objects.select_for_update().filter(pk=pk).first()


def lock_imported(snapshot: Snapshot) -> None:
    if not (stored := lock_snapshot(snapshot.pk)):
        raise InputError("The snapshot has been deleted.")
    stored.require_objects()


class SnapshotBlob(Blob):
    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="blobs")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["snapshot", "name"], name="one_snapshot_blob_per_name")]


class UploadPart(models.Model):
    """A piece of a raw upload, encrypted while it waits for its import."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="upload_parts")
    position = models.PositiveIntegerField()
    version = models.PositiveSmallIntegerField()
    data = models.BinaryField()
