"""Small, crowded clusters that mix every feature, from a seed."""

from random import Random

from tests.builders import GPU, configuration, flat, flavor, job, kube, local_queue, node, pod_set

FLAVORS = ["a", "b", "c"]


def _quota(rng, name, scale, *, has_parent):
    quota = {"name": name, "nominalQuota": rng.choice([0, 2, 4, 6, 8]) * scale}
    if has_parent and rng.random() < 0.25:
        quota["borrowingLimit"] = rng.randrange(5) * scale
    if has_parent and rng.random() < 0.2:
        quota["lendingLimit"] = rng.randint(0, quota["nominalQuota"])
    return quota


def _groups(rng, layout, *, has_parent):
    return [
        {
            "coveredResources": resources,
            "flavors": [
                {
                    "name": name,
                    "resources": [_quota(rng, r, 1 if r == GPU else 2, has_parent=has_parent) for r in resources],
                }
                for name in names
            ],
        }
        for resources, names in layout
    ]


def _policies(rng):
    reclaim = rng.choice(["Never", "LowerPriority", "Any"])
    preemption = {"withinClusterQueue": rng.choice(["Never", "LowerPriority", "LowerOrNewerEqualPriority"])}
    preemption["reclaimWithinCohort"] = reclaim
    if reclaim != "Never" and rng.random() < 0.3:
        preemption["borrowWithinCohort"] = {"policy": "LowerPriority", "maxPriorityThreshold": rng.randrange(3)}
    fungibility = {key: rng.choice(["MayStopSearch", "TryNextFlavor"]) for key in ("whenCanBorrow", "whenCanPreempt")}
    if set(fungibility.values()) == {"TryNextFlavor"}:
        fungibility["preference"] = rng.choice(["BorrowingOverPreemption", "PreemptionOverBorrowing"])
    mode = rng.choice(["NoAdmissionFairSharing"] * 4 + ["UsageBasedAdmissionFairSharing", "WeightedShare"])
    return {
        "preemption": preemption,
        "flavorFungibility": fungibility if rng.random() < 0.4 else {},
        "queueingStrategy": rng.choice(["BestEffortFIFO"] * 3 + ["StrictFIFO", "StrictFIFOPerFlavor"]),
        "admissionScope": {"admissionMode": mode},
        "fairSharing": {"weight": rng.choice([0, 1, 1, 2, 3])},
    }


def _pod_set(rng, name, flavors, with_cpu, with_topology):
    count = rng.choice([1, 1, 1, 2, 3])
    fields = {"minCount": 1} if name == "main" and count > 1 and rng.random() < 0.3 else {}
    if with_topology and rng.random() < 0.7:
        fields["topologyRequest"] = {rng.choice(["required", "preferred"]): "rack"}
    requests = {GPU: rng.choice([1, 1, 2, 3])} | ({"cpu": rng.choice([1, 2, 4])} if with_cpu else {})
    return pod_set(name=name, count=count, requests=requests, on=rng.choice([None, None, *flavors]), **fields)


def random_cluster(seed):
    rng = Random(seed)
    flavors = FLAVORS[: rng.randint(1, 3)]
    layout = rng.choice([[([GPU], flavors)], [([GPU, "cpu"], flavors)], [([GPU], flavors), (["cpu"], ["plain"])]])
    with_cpu = any("cpu" in resources for resources, _ in layout)
    with_topology = not with_cpu and rng.random() < 0.4
    settings = {"admissionFairSharing": {"usageHalfLifeTime": "1m", "usageSamplingInterval": "20s"}}
    objects = configuration(**settings, **({"fairSharing": {}} if rng.random() < 0.35 else {}))
    objects += kube("ResourceFlavor", "plain")
    objects += flat(flavor(name, **({"topologyName": "racks"} if with_topology else {})) for name in flavors)
    if with_topology:
        objects += kube(
            "Topology", "racks", spec={"levels": [{"nodeLabel": "rack"}, {"nodeLabel": "kubernetes.io/hostname"}]}
        )
        objects += flat(node(f"{f}{i}", rng.randint(2, 4), f, rack=f"r{i % 2}") for f in flavors for i in range(5))
    cohorts = ["root", *rng.sample(["left", "right"], rng.choice([0, 0, 1, 2]))]
    for name in cohorts:
        spec = {} if name == "root" else {"parentName": "root"}
        own = {"resourceGroups": _groups(rng, layout, has_parent=bool(spec))} if rng.random() < 0.3 else {}
        objects += kube("Cohort", name, spec=spec | own)
    teams = []
    for index in range(rng.randint(1, 5)):
        parent = {"cohortName": rng.choice(cohorts)} if rng.random() < 0.85 else {}
        spec = {"namespaceSelector": {}, "resourceGroups": _groups(rng, layout, has_parent=bool(parent))}
        meta = {"annotations": {"kueueui/share-preemption": rng.choice(["true", "false"])}}
        objects += kube("ClusterQueue", f"q{index}", meta=meta, spec=spec | parent | _policies(rng))
        for team in (f"q{index}-x", f"q{index}-y"):
            teams.append(team)
            objects += local_queue(team, f"q{index}", fairSharing={"weight": rng.randint(1, 3)})
    for index in range(rng.randint(15, 45)):
        names = ["main", "extra"] if rng.random() < 0.15 else ["main"]
        pod_sets = [_pod_set(rng, name, flavors, with_cpu, with_topology) for name in names]
        times = {"at": rng.randrange(80), "runtime": rng.randint(5, 90)}
        objects += job(f"{rng.choice(teams)}/w{index}", priority=rng.randrange(4), pod_sets=pod_sets, **times)
    return objects
