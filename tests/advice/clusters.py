"""Small clusters with one fault each, and ways to ask about them."""

from dispatch.analysis.advisor.question import WhatToChange
from dispatch.analysis.findings import diagnose
from dispatch.analysis.fixes.question import HowToAdmit
from dispatch.analysis.questions import answer
from dispatch.analysis.run import RunOptions
from queues.manifests.reading import from_documents
from tests.builders import dump_of, flat, flavor, job, kube, node, preemption_loop, queue, running

RACK, HALL = "example.com/rack", "example.com/hall"
LOOP = preemption_loop()


def blocked(name):
    return (
        queue(name, {"small": 8, "large": 40}, strict=True),
        running(f"{name}/first", 8, on="small"),
        job(f"{name}/head", 8, at=1, on="small"),
        job(f"{name}/behind", 8, at=2, on="large"),
    )


BLOCKED = blocked("a")
# Each team has half the GPUs, and one of them has all the work.
LOPSIDED = (
    queue("busy", 8),
    queue("calm", 8),
    *(job(f"busy/job-{n}", 4, at=n * 100, runtime=300) for n in range(120)),
    *(job(f"calm/rare-{n}", 2, at=n * 3000, runtime=50) for n in range(4)),
)


def racks(*nodes, gpus=100):
    levels = [{"nodeLabel": HALL}, {"nodeLabel": RACK}, {"nodeLabel": "kubernetes.io/hostname"}]
    topology = kube("Topology", "site", spec={"levels": levels})
    return [*queue("a", gpus), *flavor("default", topologyName="site"), *topology, *flat(nodes)]


def racked(name, rack):
    return node(name, 8, **{HALL: "one", RACK: rack})


def found(*parts, scenario=(), workers=None, mode="now"):
    """By code."""
    edits = from_documents(scenario, "scenario")
    return {each.code: each for each in diagnose(dump_of(*parts, workers=workers), edits, RunOptions(mode))[0]}


def fixes_for(key, *parts, workers=None):
    return answer(HowToAdmit(workload=key), dump_of(*parts, workers=workers))


def advice_for(goal, *parts, workers=None, **fields):
    return answer(WhatToChange(goal=goal, any_mode=True, **fields), dump_of(*parts, workers=workers))
