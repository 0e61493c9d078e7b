"""Small, crowded clusters from a seed: one that mixes every feature, and themes that each press on one shortcut."""

from random import Random

from tests.builders import (
    GPU,
    configuration,
    flat,
    flavor,
    groups,
    job,
    kube,
    local_queue,
    manager,
    node,
    pod_set,
    queue,
    together,
    when,
)
from tests.engine import racks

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


def backlog(seed):
    """Each workload thrice, with a namespace that its queue may refuse, and one with a LimitRange."""
    rng, objects, more = Random(seed), random_cluster(seed), []
    for each in objects:
        for copy in range(2) if each["kind"] == "Workload" else ():
            names = {key: f"{each['metadata'][key]}-{copy}" for key in ("name", "uid")}
            metadata = each["metadata"] | names | {"creationTimestamp": when(rng.choice([0, rng.randrange(80)]))}
            more.append(each | {"metadata": metadata, "spec": each["spec"] | {"priority": rng.randrange(4)}})
        if each["kind"] == "LocalQueue":
            more += kube("Namespace", each["metadata"]["namespace"], "v1")
        if each["kind"] == "ClusterQueue" and rng.random() < 0.5:
            outsider = {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["q0-x"]}
            each["spec"]["namespaceSelector"] = {"matchExpressions": [outsider]}
    limits = {"limits": [{"type": "Pod", "max": {GPU: 2}}]}
    return objects + more + kube("LimitRange", "small", "v1", {"namespace": "q1-x"}, spec=limits)


def crowd(seed):
    """Ordinary queues in one tree, whose heads keep holding room against each other."""
    rng = Random(seed)
    objects = configuration(**rng.choice([{}, {"fairSharing": {}}]))
    objects += kube("Cohort", "inner", spec={"parentName": "outer"})
    for index in range(6):
        quotas, cohort = {name: rng.choice([0, 2, 4, 8]) for name in "ab"}, rng.choice(["inner", "outer"])
        preemption = {"withinClusterQueue": rng.choice(["Never", "LowerPriority"])}
        limits = rng.choice([{}, {"borrowingLimit": rng.randrange(6)}])
        objects += queue(f"q{index}", quotas, cohort=cohort, preemption=preemption, limits=limits)
    for index in range(90):
        varied = {"at": rng.randrange(30), "runtime": rng.randint(5, 90), "priority": rng.randrange(2)}
        objects += job(f"q{rng.randrange(6)}/w{index}", rng.randint(1, 9), on=rng.choice(["a", "b", None]), **varied)
    return objects


def _work(rng, namespaces, count, pod_sets, priorities=3):
    def varied():
        return {
            "at": rng.choice([0, rng.randrange(40)]),
            "runtime": rng.randint(5, 60),
            "priority": rng.randrange(priorities),
        }

    return flat(job(f"{rng.choice(namespaces)}/w{n}", pod_sets=pod_sets(), **varied()) for n in range(count))


def stalls(seed):
    """Queues with nothing in common, whose blocked heads go round different numbers of flavors."""
    rng, objects = Random(seed), []
    for index in range(4):
        both = groups(dict.fromkeys("abcd"[: rng.randint(2, 4)], 3)) + groups({"plain": 3}, "cpu")
        objects += queue(f"q{index}", 0, strict=rng.random() < 0.7, resourceGroups=both)

    def pod_sets():
        return [pod_set(rng.randint(1, 2)), pod_set(name="helper", requests={"cpu": rng.randint(1, 3)})]

    return objects + _work(rng, ["q0", "q1", "q2", "q3"], 20, pod_sets)


def many_sizes(seed):
    """Long lines in a cohort, with two resources that run short in turn, and some workloads that can never fit."""
    rng = Random(seed)
    objects = configuration(**rng.choice([{}, {}, {"fairSharing": {}}]))
    objects += kube("Cohort", "inner", spec={"parentName": "outer"})
    for name, cohort in {"x": "inner", "y": "inner", "z": "outer"}.items():
        quotas = {each: {GPU: rng.choice([0, 4, 8]), "cpu": rng.choice([2, 6, 12])} for each in "ab"}
        preemption = {"withinClusterQueue": rng.choice(["Never", "LowerPriority"])}
        preemption["reclaimWithinCohort"] = rng.choice(["Never", "Never", "LowerPriority"])
        fungibility = {"whenCanBorrow": rng.choice(["MayStopSearch", "TryNextFlavor"])}
        policies = {"preemption": preemption, "flavorFungibility": fungibility, "strict": rng.random() < 0.2}
        if preemption["reclaimWithinCohort"] != "Never":
            preemption["borrowWithinCohort"] = {"policy": "LowerPriority"}
        objects += queue(name, 0, cohort=cohort, resourceGroups=together(**quotas), **policies)

    def pod_sets():
        requests = {GPU: rng.randrange(10), "cpu": rng.randrange(14)}
        return [pod_set(requests=requests, on=rng.choice([None, None, "a", "b"]))]

    return objects + _work(rng, "xyz", 60, pod_sets)


def odd_pods(seed):
    """Pods of many sizes on Nodes of few, some in slices and some with a leader."""
    rng = Random(seed)
    nodes = {f"n{n}": (f"r{n % 3}", rng.choice([6, 8, 8, 12])) for n in range(7)}
    objects = racks.cluster(nodes, preemption={"withinClusterQueue": rng.choice(["Never", "LowerPriority"])})

    def pod_sets():
        asked, gpus, count = {rng.choice(["required", "preferred"]): "rack"}, rng.randint(1, 7), rng.randint(1, 4)
        if rng.random() < 0.2:
            group = {"topologyRequest": asked | {"podSetGroupName": "g"}}
            return [pod_set(gpus, count=count, **group), pod_set(rng.randint(1, 5), name="leader", **group)]
        if rng.random() < 0.2:
            asked, count = asked | {"podSetSliceRequiredTopology": racks.HOST, "podSetSliceSize": 2}, 4
        return [pod_set(gpus, count=count, topologyRequest=asked)]

    return objects + _work(rng, "q", 24, pod_sets)


def lopsided_pods(seed):
    """Queues that share Nodes on which GPUs mostly run out first, and sometimes CPUs."""
    rng, flavors = Random(seed), FLAVORS[: seed // 2 % 2 + 1]
    objects = kube("Topology", "hall", spec={"levels": [{"nodeLabel": "rack"}, {"nodeLabel": racks.HOST}]})
    for name in "xy":
        quotas = together(**{each: {GPU: rng.choice([4, 48]), "cpu": 200} for each in flavors})
        preemption = {"withinClusterQueue": rng.choice(["Never", "LowerPriority", "LowerOrNewerEqualPriority"])}
        preemption["reclaimWithinCohort"] = rng.choice(["Never", "Any"])
        objects += queue(name, 0, cohort="c", strict=rng.random() < 0.2, resourceGroups=quotas, preemption=preemption)
    objects += flat(flavor(name, topologyName="hall") for name in flavors)
    for index in range(6):
        objects += node(f"n{index}", rng.choice([6, 8, 8]), flavors[index % len(flavors)], rack=f"r{index // 3}")
        objects[-1]["status"]["allocatable"]["cpu"] = 16

    def pod_sets():
        asked, gpus, count = {rng.choice(["required", "preferred"]): "rack"}, rng.randint(1, 4), rng.randint(1, 4)
        if rng.random() < 0.2:
            asked, count = asked | {"podSetSliceRequiredTopology": racks.HOST, "podSetSliceSize": 2}, 4
        requests = {GPU: gpus, "cpu": f"{rng.randint(1, 30) * gpus}00m"}
        return [pod_set(count=count, requests=requests, topologyRequest=asked)]

    return objects + _work(rng, "xy", 30, pod_sets, priorities=rng.randint(1, 3))


def dispatching_trees(seed):
    """A manager and its worker. Things happen in several trees at once, while the heads of the others spin."""
    rng = Random(seed)
    objects = configuration(**rng.choice([{}, {"fairSharing": {}}])) + manager("idle", ["worker"])
    worker, names = [], [f"q{index}" for index in range(6)]
    for name in names:
        both = groups(dict.fromkeys("abcd"[: rng.randint(1, 4)], 3)) + groups({"plain": 3}, "cpu")
        spec = {"resourceGroups": both, "cohort": rng.choice([None, "left", "right"])}
        worker += queue(name, 0, **spec)
        spec["preemption"] = {"withinClusterQueue": rng.choice(["Never", "LowerPriority"])}
        spec["admissionChecksStrategy"] = {"admissionChecks": [{"name": "dispatch"}]}
        objects += queue(name, 0, strict=rng.random() < 0.6, **spec)
    for index in range(40):
        pod_sets = [pod_set(rng.randint(1, 3)), pod_set(name="helper", requests={"cpu": rng.randint(1, 3)})]
        varied = {"at": 5 * rng.randrange(24), "runtime": 10 * rng.randint(1, 9), "priority": rng.randrange(3)}
        objects += job(f"{rng.choice(names)}/w{index}", pod_sets=pod_sets[: rng.randint(1, 2)], **varied)
    return objects, {"worker": worker}


def weighted_teams(seed):
    """Teams that come and go in one queue and preempt for their shares, beside an ordinary queue."""
    rng = Random(seed)
    shared = {"admissionScope": {"admissionMode": "WeightedShare"}, "annotations": {"kueueui/share-preemption": "true"}}
    objects = queue("q", {"a": 10, "b": 6}, cohort="c", strict=rng.random() < 0.3, **shared)
    objects += queue("n", {"a": 2, "b": 0}, cohort="c")
    bounds = rng.choice([{}, {"kueueui/min": f"{GPU}=7"}, {"kueueui/max": f"{GPU}=4"}])
    for team in "vwxyz":
        bound = bounds if team in "vz" else {}
        objects += local_queue(team, "q", annotations=bound, fairSharing={"weight": rng.randint(1, 3)})
    return objects + _work(
        rng, "nnvwxxyyzzz", 44, lambda: [pod_set(rng.randint(1, 4), on=rng.choice([None, "a", "b"]))]
    )


THEMES = [backlog, crowd, stalls, many_sizes, odd_pods, lopsided_pods, weighted_teams]
