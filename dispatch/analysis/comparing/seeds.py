"""Repeating a run under other seeds, where it met a race or a tie that Kueue breaks by chance."""

from collections.abc import Sequence

from msgspec.structs import replace

from dispatch.analysis.metrics.summary import Summary, summary
from dispatch.analysis.questions import Progress, Question, Round, Rounds
from dispatch.analysis.run import RunOptions, simulate
from queues.manifests.decoding import Document, Manifest
from queues.manifests.dump import Dump
from queues.manifests.reading import from_documents

# If two scenarios were alike, the ranges of 5 seeds each would lie apart once in 126 times, and of 10 once in 92,378.
FEW_SEEDS, MANY_SEEDS = 5, 10
SMALL_RUN = 1000  # workloads


def met_chance(figures: Summary) -> bool:
    return (figures.met_tie or figures.races > 0) and not figures.livelock


def other_seeds(figures: Summary, options: RunOptions) -> list[int]:
    count = (MANY_SEEDS if figures.workloads <= SMALL_RUN else FEW_SEEDS) if met_chance(figures) else 1
    return list(range(options.seed + 1, options.seed + count))


def under_seeds(
    dump: Dump, scenario: Sequence[Manifest], options: RunOptions, seeds: Sequence[int], progress: Progress
) -> list[Summary]:
    def one(done: int, seed: int) -> Summary:
        seeded = replace(options, seed=seed, arrival_seed=options.seed)
        return summary(simulate(dump, scenario, seeded, lambda part: progress((done + part) / len(seeds))))

    return [one(done, seed) for done, seed in enumerate(seeds)]


class OtherSeeds(Question, frozen=True):
    """The answer is a Summary for each seed."""

    kind = "seeds"

    scenario: list[Document]
    options: RunOptions
    seeds: list[int]

    def rounds(self, dump: Dump) -> Rounds:
        # Many seeds are for small runs, which take less time than a task does to start.
        trials = [self.seeds] if len(self.seeds) >= FEW_SEEDS else [[seed] for seed in self.seeds]
        results = yield Round("Repeating over seeds", 1, trials)
        return [figures for result in results for figures in result]

    def trial(self, dump: Dump, trial: list[int], progress: Progress) -> list[Summary]:
        return under_seeds(dump, from_documents(self.scenario, "scenario"), self.options, trial, progress)
