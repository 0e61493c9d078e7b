"""CPU time of runs inside a worker, which has its snapshot decoded already.

python -m benchmarks.runs again DUMP...    a `now` re-run: for a summary only, and with all that is stored
python -m benchmarks.runs now|forecast     20,000 to 30,000 waiting, with all that is stored, against a tenth of them
"""

import argparse
import gc
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import stress_inputs as stress
from dispatch.analysis.metrics.summary import summary
from dispatch.analysis.report import build_report
from dispatch.analysis.run import Outcome, RunOptions, collector_paused, simulate
from dispatch.core.clock import Mode
from queues.manifests.dump import Dump
from queues.manifests.reading import read_paths
from tests import builders as b


def fair_sharing(rng: random.Random, workloads: int, queues: int) -> stress.Clusters:
    objects = stress.teams(rng, workloads, queues, preemption=stress.RECLAIMING)["cluster"]
    return {"cluster": objects + b.configuration(fairSharing={"preemptionStrategies": ["LessThanInitialShare"]})}


# Outside a replay, all of a trace waits at once.
BACKLOGS: dict[str, Callable[[random.Random, int], stress.Clusters]] = {
    "300 queues": lambda rng, n: stress.teams(rng, 3000 * n, 30 * n, preemption=stress.PREEMPTING),
    "StrictFIFOPerFlavor": lambda rng, n: stress.per_flavor_backlog(rng, 2000 * n),
    "Fair sharing": lambda rng, n: fair_sharing(rng, 2000 * n, 20 * n),
    "WeightedShare": lambda rng, n: stress.shares(rng, 2000 * n, 20 * n, "WeightedShare"),
    "Topology, 5,000 nodes": lambda rng, n: stress.topology(rng, 2000 * n, 500 * n),
    "Fleet, 20 workers": lambda rng, n: stress.fleet(rng, 2000 * n, 20),
    "All shapes different": lambda rng, n: stress.all_different(rng, 2000 * n),
}


def cost(dump: Dump, mode: Mode, then: Callable[[Outcome], object]) -> float:
    started = time.process_time()
    then(simulate(dump, [], RunOptions(mode=mode)))
    return time.process_time() - started


def again(paths: list[Path]) -> None:
    for path in paths:
        dump = read_paths([path])
        brief, whole = (
            statistics.median(cost(dump, "now", then) for _ in range(21)) * 1000 for then in (summary, build_report)
        )
        print(f"{path}: {brief:.1f} ms for a summary, {whole:.1f} ms with reasons, findings and tables")


def backlog_cost(name: str, scale: int, mode: Mode) -> float:
    (_, home), *workers = BACKLOGS[name](random.Random(1), scale).items()
    dump = b.dump_of(home, workers=dict(workers))
    gc.collect()
    with collector_paused():
        return cost(dump, mode, build_report)


def backlog(mode: Mode, only: str) -> None:
    for name in (name for name in BACKLOGS if only.lower() in name.lower()):
        _warming_up, small, large = (backlog_cost(name, scale, mode) for scale in (1, 1, 10))
        print(f"{name:24} {large:6.2f} s   {large / small:4.1f}x the time of a tenth", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["again", "now", "forecast"])
    parser.add_argument("dumps", nargs="*", type=Path)
    parser.add_argument("--only", default="", help="part of a backlog's name")
    asked = parser.parse_args()
    if asked.measure == "again":
        again(asked.dumps)
    else:
        backlog(asked.measure, asked.only)
