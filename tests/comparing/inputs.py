"""Small clusters whose comparisons can be worked out by hand, and the command that compares them."""

import json

from tests.builders import configuration, files_of, flat, job, manager, preemption_loop, queue, running
from tests.support.output import printed

ORDERED = configuration(multiKueue={"dispatcherName": "kueueui/ordered"})
LOOP = preemption_loop()


def blocked(runtime=600):
    """Of 8 GPUs, 4 are in use until 600 s. `big` needs all 8, and `small` waits behind it."""
    return flat(
        [
            queue("team", 8, strict=True),
            running("team/old", 4, runtime=runtime),
            job("team/big", 8, at=-20, runtime=runtime),
            job("team/small", 2, at=-10, runtime=runtime and 2 * runtime),
        ]
    )


BEST_EFFORT = queue("team", 8)


def fleet_files(gpus=16, workloads=16, runtime=100):
    """Three idle workers. By default, any of them can hold all the work."""
    jobs = [job(f"team/job-{number}", 1, at=number, runtime=runtime) for number in range(workloads)]
    workers = {name: queue("team", gpus) for name in ("east", "south", "west")}
    return dict(files_of(manager("team", list(workers)), *jobs, workers=workers))


def written(path, objects):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
    return str(path)


def command(folder, cluster, scenarios, *arguments):
    """What `compare` prints. `cluster` is a list of objects, {file: bytes} or a path."""
    if isinstance(cluster, list):
        cluster = written(folder / "cluster.json", cluster)
    elif isinstance(cluster, dict):
        (folder / "dump").mkdir(exist_ok=True)
        for name, data in cluster.items():
            (folder / "dump" / name).write_bytes(data)
        cluster = folder / "dump"
    chosen = [f"--scenario={written(folder / f'{name}.json', objects)}" for name, objects in scenarios.items()]
    return printed("compare", str(cluster), *chosen, *arguments)


def compared(folder, cluster, scenarios, *arguments):
    return json.loads(command(folder, cluster, scenarios, "--format=json", *arguments))


def cells(answer, figure, phase="overTime"):
    return next(row["cells"] for row in answer[phase]["figures"] if row["name"] == figure)
