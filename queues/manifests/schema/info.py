"""What `collect` records beside the objects that it read."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from queues.manifests.schema.base import KubeObject

# In an input whose Workloads all come from a job trace, and so have no present state.
TRACE = "trace"
TRACE_MARK = {"apiVersion": "kueueui/v1", "kind": "DumpInfo", "metadata": {"name": TRACE}}


class DumpInfo(KubeObject):
    """Its creationTimestamp is when the dump was taken, and so is the latest time in the dump."""

    group = "kueueui"

    # Resources that the role could not list: unknown, not empty.
    forbidden: tuple[str, ...] = ()


def dump_info(taken_at: datetime, forbidden: Iterable[str] = ()) -> dict[str, Any]:
    metadata = {"name": "default", "creationTimestamp": taken_at.replace(microsecond=0)}
    return {"apiVersion": "kueueui/v1", "kind": "DumpInfo", "metadata": metadata, "forbidden": sorted(forbidden)}
