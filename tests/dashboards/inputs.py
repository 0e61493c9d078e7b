from tests.builders import condition, configuration, flat, flavor, job, kube, node, queue, running

OWNER = {
    "ownerReferences": [{"apiVersion": "batch/v1", "kind": "Job", "name": "pretrain", "uid": "1", "controller": True}]
}
KUEUES_WORDS = "insufficient unused quota for nvidia.com/gpu in flavor b300, 6 more needed"
_TRIED = {"conditions": [condition("QuotaReserved", 1, "False", "Pending", KUEUES_WORDS)]}

HEAD_OF_LINE = flat(
    [
        queue("gpu", {"b200": 16, "b300": 8}, strict=True),
        running("gpu/holder", 6, on="b300"),
        job("gpu/head", 8, on="b300", at=1, meta=OWNER, status=_TRIED),
        job("gpu/small", 2, at=2),
        job("gpu/medium", 8, on="b200", at=3),
        job("gpu/tail", 4, on="b300", at=4),
    ]
)

TEAMS = flat(
    [
        kube("Cohort", "research", spec={"parentName": "company"}),
        queue("nlp", 4, cohort="research"),
        queue("vision", 6, cohort="research"),
        queue("ads", 2, cohort="company"),
        running("nlp/borrower", 8),
        job("vision/waits", 6),
        job("ads/huge", 99),
    ]
)

RACKS = flat(
    [
        kube("Topology", "racks", spec={"levels": [{"nodeLabel": "rack"}, {"nodeLabel": "kubernetes.io/hostname"}]}),
        queue("tas", {"fabric": 24}),
        flavor("fabric", topologyName="racks"),
        *(node(name, 8, "fabric", rack=rack) for name, rack in (("n1", "r1"), ("n2", "r1"), ("n3", "r2"))),
        job("tas/pair", 6, count=2, topologyRequest={"required": "rack"}),
    ]
)

_LOWER = {"withinClusterQueue": "LowerPriority"}
LOOP = flat(
    [
        configuration(fairSharing={"preemptionStrategies": ["LessThanOrEqualToFinalShare", "LessThanInitialShare"]}),
        kube("Cohort", "right", spec={"parentName": "top"}),
        queue("b", 6, cohort="right", preemption=_LOWER),
        queue("c", 4, cohort="top", preemption={"reclaimWithinCohort": "Any"}),
        queue("d", 5, cohort="right", preemption=_LOWER | {"reclaimWithinCohort": "Any"}),
        running("c/c1", 3, at=5, priority=2),
        running("c/c2", 3, at=6, priority=2),
        running("d/d0", 1, at=16),
        job("b/b1", 5, at=10, priority=2),
        job("b/b2", 3, at=10, priority=3),
        job("d/d1", 3, at=10),
        job("d/d2", 4, at=10, priority=2),
    ]
)
