"""CPU time of findings, fixes and the advisor on a dump: `python -m benchmarks.advice PATH [--fixes N] [--goal …]`."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import process_time

from dispatch.analysis.advisor.question import WhatToChange
from dispatch.analysis.findings import findings
from dispatch.analysis.fixes.question import HowToAdmit
from dispatch.analysis.questions import answer
from dispatch.analysis.run import RunOptions, collector_paused, simulate
from queues.manifests.reading import read_paths


@contextmanager
def timed(what: str) -> Iterator[list[str]]:
    began, notes = process_time(), list[str]()
    yield notes
    print(f"{process_time() - began:7.2f} s  {what}", *notes)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--fixes", type=int, default=0, help="for this many waiting workloads, spread over the list")
    parser.add_argument("--goal")
    parser.add_argument("--add-quota", action="store_true")
    options = parser.parse_args()
    dump = read_paths([options.path])
    with timed("a run in mode now"):
        outcome = simulate(dump, [], RunOptions())
    with timed("its findings:") as notes, collector_paused():
        notes.append(str(len(findings(outcome))))
    waiting = [each.key for _, each in outcome.workloads() if each.state in ("pending", "reserved")]
    for key in waiting[:: max(1, len(waiting) // options.fixes)][: options.fixes] if options.fixes else ():
        with timed(f"fixes for {key}:") as notes:
            notes.append(str(len(answer(HowToAdmit(workload=key), dump).fixes)))
    if options.goal:
        with timed("the advisor:") as notes:
            advice = answer(WhatToChange(goal=options.goal, add_quota=options.add_quota, any_mode=True), dump)
            notes += [f"{advice.runs} runs.", advice.verdict, *(each.title for each in advice.options[:1])]


if __name__ == "__main__":
    main()
