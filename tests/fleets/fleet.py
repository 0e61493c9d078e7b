"""Builders for MultiKueue fleets, whose queue and namespace are `team`."""

from dispatch.analysis import run
from dispatch.core.simulation import Change
from dispatch.scenarios.editing import apply_scenario
from queues.manifests.reading import from_documents
from queues.manifests.schema.configuration import DYNAMIC_WEIGHT, INCREMENTAL
from tests.builders import EPOCH, condition, configuration, dump_of, flat, job, kube, queue, running

PREEMPTS = {"preemption": {"withinClusterQueue": "LowerPriority"}}
BY_WEIGHT = configuration(multiKueue={"dispatcherName": DYNAMIC_WEIGHT})
COPY = {"labels": {"kueue.x-k8s.io/multikueue-origin": "multikueue"}}


def incremental(step=1, **settings):
    chosen = {"dispatcherName": INCREMENTAL, "incrementalDispatcherConfig": {"stepSize": step}}
    return configuration(multiKueue=chosen | settings)


def ranked(**priorities):
    return [{"name": name, "priority": priority} for name, priority in priorities.items()]


def worker(gpus, *own, **spec):
    return queue("team", gpus, **spec) + flat(own)


def workers(**gpus):
    return {name: worker(quota) for name, quota in gpus.items()}


def jobs(count, gpus=1, **fields):
    return flat(job(f"team/job-{number:02}", gpus, **fields) for number in range(count))


def offered(key, gpus, nominated, **fields):
    """The manager's record of a workload that waits for a worker."""
    status = {"nominatedClusterNames": nominated, "admissionChecks": [{"name": "dispatch", "state": "Pending"}]}
    return running(key, gpus, admitted=False, status=status, **fields)


def placed(key, gpus, on, **fields):
    """The manager's record of a workload that runs on a worker."""
    status = {"clusterName": on, "admissionChecks": [{"name": "dispatch", "state": "Ready"}]}
    return running(key, gpus, status=status, **fields)


def connection(name, up, at=0):
    return kube("MultiKueueCluster", name, spec={}, status={"conditions": [condition("Active", at, str(up))]})


def over_time(*parts, workers, changes, mode="replay", seed=0):
    """`changes` maps a time to the manifests that differ on the manager from then on."""
    dump = dump_of(*parts, workers=workers)
    outcome = run.prepare(dump, [], run.RunOptions(mode=mode, at=int(EPOCH.timestamp()), seed=seed))
    outcome.simulation.changes = [
        Change(at, "manager", apply_scenario(dump, from_documents(edits, "change")).clusters["manager"])
        for at, edits in sorted(changes.items())
    ]
    outcome.simulation.run()
    return outcome
