"""What `collect` records beside the objects that it read."""

from queues.manifests.schema.base import KubeObject


class DumpInfo(KubeObject):
    """Its creationTimestamp is when the dump was taken, and so is the latest time in the dump."""

    group = "kueueui"

    # Resources that the role could not list: unknown, not empty.
    forbidden: tuple[str, ...] = ()
