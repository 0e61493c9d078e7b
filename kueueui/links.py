"""The address of each object's page. Templates use these through `{% load links %}`."""

from functools import lru_cache
from urllib.parse import quote

from django.urls import reverse
from django.utils.http import RFC3986_SUBDELIMS

from queues.models import Snapshot

# By Kubernetes kind; a cluster is not an object, and has `Links.cluster`.
PAGES = {
    "Workload": "workload",
    "LocalQueue": "local-queue",
    "ClusterQueue": "cluster-queue",
    "Cohort": "cohort",
    "ResourceFlavor": "flavor",
}


@lru_cache(maxsize=1024)
def _folder(kind: str, snapshot: int, cluster: str) -> str:
    """A heat map links to thousands of objects, and `reverse` for each would take a third of its page's time."""
    return reverse(PAGES[kind], args=[snapshot, cluster, "-"]).removesuffix("-/")


class Links:
    """Where `cluster` is None or empty it is the snapshot's only cluster, or its manager."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot.pk
        self.home = snapshot.clusters[0] if snapshot.kept else "default"

    def to(self, kind: str, cluster: str | None, *names: str | None) -> str:
        """`names` is a name, a namespace and a name, or one `namespace/name`. Empty where there is no such page."""
        if kind not in PAGES or not all(names):
            return ""
        name = quote("/".join(map(str, names)), safe=f"{RFC3986_SUBDELIMS}/~:@")
        return f"{_folder(kind, self.snapshot, cluster or self.home)}{name}/"

    def workload(self, cluster: str | None, *names: str | None) -> str:
        return self.to("Workload", cluster, *names)

    def local_queue(self, cluster: str | None, *names: str | None) -> str:
        return self.to("LocalQueue", cluster, *names)

    def cluster_queue(self, cluster: str | None, name: str | None) -> str:
        return self.to("ClusterQueue", cluster, name)

    def cohort(self, cluster: str | None, name: str | None) -> str:
        return self.to("Cohort", cluster, name)

    def flavor(self, cluster: str | None, name: str | None) -> str:
        return self.to("ResourceFlavor", cluster, name)

    def cluster(self, name: str | None) -> str:
        return reverse("cluster", args=[self.snapshot, name or self.home])
