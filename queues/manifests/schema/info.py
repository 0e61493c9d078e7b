"""What `collect` records beside the objects that it read."""

from queues.manifests.schema.base import KubeObject, Time


class DumpInfo(KubeObject):
    group = "kueueui"

    taken_at: Time
    # Resources that the role could not list: unknown, not empty.
    forbidden: tuple[str, ...] = ()
