"""CPU time of runs inside a worker, which has its snapshot decoded already.

python -m benchmarks.runs again DUMP...    a `now` re-run: for a summary only, and with all that is stored
python -m benchmarks.runs backlog [NAME]   `now` and `forecast` with all that is stored, at one size and ten times that
"""

import argparse
import gc
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import stress_inputs as stress
from dispatch.analysis.metrics import summary
from dispatch.analysis.report import build_report
from dispatch.analysis.run import Outcome, RunOptions, simulate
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


def again(paths: list[str]) -> None:
    for path in paths:
        dump = read_paths([Path(path)])
        brief, whole = (
            statistics.median(cost(dump, "now", then) for _ in range(21)) * 1000 for then in (summary, build_report)
        )
        print(f"{path}: {brief:.1f} ms for a summary, {whole:.1f} ms with reasons, findings and tables")


def backlog_of(name: str, scale: int) -> Dump:
    home, *workers = BACKLOGS[name](random.Random(1), scale).items()
    return b.dump_of(home[1], workers=dict(workers))


def backlog(only: list[str]) -> None:
    modes: tuple[Mode, ...] = ("now", "forecast")
    for name in (name for name in BACKLOGS if " ".join(only).lower() in name.lower()):
        costs = {}
        for scale in (1, 10):
            dump = backlog_of(name, scale)
            for mode in modes:
                gc.collect()
                costs[mode, scale] = cost(dump, mode, build_report)
        figures = (f"{mode} {costs[mode, 10]:6.2f} s, {costs[mode, 10] / costs[mode, 1]:4.1f}x" for mode in modes)
        print(f"{name:24}", *figures, "the time of a tenth", sep="   ", flush=True)


if __name__ == "__main__":
    measures = {"again": again, "backlog": backlog}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("arguments", nargs="*")
    asked = parser.parse_args()
    measures[asked.measure](asked.arguments)
