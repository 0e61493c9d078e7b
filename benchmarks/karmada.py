"""Time Karmada's division: `python -m benchmarks.karmada [BINDINGS] [CLUSTERS]`. No two bindings ask for the same."""

import random
import sys
import time
from collections.abc import Iterator
from typing import Any

from dispatch.analysis.fleets.karmada import caveats
from dispatch.core.fleet.karmada import schedule
from queues.manifests.dump import Objects
from queues.manifests.reading import from_documents

STRATEGIES = [
    {"replicaSchedulingType": "Duplicated"},
    {"weightPreference": {"staticWeightList": [{"targetCluster": {}, "weight": 2}]}},
    {"weightPreference": {"dynamicWeight": "AvailableReplicas"}},
    {"replicaDivisionPreference": "Aggregated"},
]
SPREAD = [{"spreadByField": "region", "minGroups": 2, "maxGroups": 3}, {"spreadByField": "cluster", "maxGroups": 6}]


def fleet(bindings: int, clusters: int) -> Iterator[dict[str, Any]]:
    rng = random.Random(1)
    for index in range(clusters):
        room = {"cpu": rng.randint(500, 4000), "memory": f"{rng.randint(2000, 16000)}Gi", "pods": 11000}
        yield {
            "apiVersion": "cluster.karmada.io/v1alpha1",
            "kind": "Cluster",
            "metadata": {"name": f"member{index}"},
            "spec": {"region": f"region{index % 5}"},
            "status": {
                "apiEnablements": [{"groupVersion": "apps/v1", "resources": [{"kind": "Deployment"}]}],
                "resourceSummary": {"allocatable": room},
            },
        }
    for index in range(bindings):
        request = {"cpu": f"{rng.randint(100, 4000)}m", "memory": f"{rng.randint(128, 16384)}Mi"}
        yield {
            "apiVersion": "work.karmada.io/v1alpha2",
            "kind": "ResourceBinding",
            "metadata": {"name": f"app-{index}-deployment", "namespace": "web"},
            "spec": {
                "resource": {"apiVersion": "apps/v1", "kind": "Deployment", "name": f"app-{index}", "uid": str(index)},
                "replicas": rng.randint(1, 500),
                "replicaRequirements": {"resourceRequest": request},
                "placement": {
                    "replicaScheduling": rng.choice(STRATEGIES),
                    "spreadConstraints": SPREAD if rng.random() < 0.2 else [],
                },
            },
        }


def main(bindings: int = 10_000, clusters: int = 20) -> None:
    objects = Objects(from_documents(fleet(bindings, clusters), "benchmark"))
    start = time.process_time()
    placements = schedule(objects, objects)
    scheduled = time.process_time()
    caveats(objects, placements)
    print(f"{len(placements):,} bindings over {clusters} clusters, CPU seconds")
    print(f"schedule {scheduled - start:.2f}, fragmentation and caveats {time.process_time() - scheduled:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
