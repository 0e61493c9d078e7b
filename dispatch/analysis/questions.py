"""A question that takes many runs to answer, and the ask-and-tell search that answers it.

The server hands a search's trials to Celery workers (`dispatch.inquiries`), and a command to a process pool.
"""

import os
import pkgutil
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple
lazy from concurrent.futures import ProcessPoolExecutor
lazy from multiprocessing import get_context

import msgspec
from msgspec import Struct

from queues.manifests.dump import Dump

Progress = Callable[[float], None]

# By the name under which they are stored.
KINDS = {
    "seeds": "dispatch.analysis.comparing.seeds:OtherSeeds",
    "sweep": "dispatch.analysis.comparing.sweeps:Sweep",
    "forecast": "dispatch.analysis.forecast.question:WhenWillItStart",
    "fixes": "dispatch.analysis.fixes.question:HowToAdmit",
    "advice": "dispatch.analysis.advisor.question:WhatToChange",
}


class Round(NamedTuple):
    """Trials that do not depend on each other."""

    stage: str
    done_after: float  # the search's progress once they are all in, from 0 to 1
    trials: Sequence[Any]


Rounds = Generator[Round, list[Any], Any]


class Question(Struct, frozen=True, kw_only=True):
    """Its fields are all that was asked. Trials and results travel as plain data: `msgspec.convert` types them."""

    kind: ClassVar[str]
    # Whether, on a small snapshot, it may use the worker slot that is kept for quick work.
    quick: ClassVar[bool] = False

    def rounds(self, dump: Dump) -> Rounds:
        """Yield rounds, receive each one's results in order, and return the answer.

        It is played again from the start after every round, so it must be deterministic and leave the runs to `trial`.
        """
        raise NotImplementedError

    def trial(self, dump: Dump, trial: Any, progress: Progress) -> Any:
        """A small result. `progress` raises once the question is cancelled."""
        raise NotImplementedError


def question_from(kind: str, fields: object) -> Question:
    question: Question = msgspec.convert(fields, pkgutil.resolve_name(KINDS[kind]))
    return question


def plain(value: object) -> Any:
    return msgspec.msgpack.decode(msgspec.msgpack.encode(value))


class Search:
    def __init__(self, question: Question, dump: Dump) -> None:
        self._rounds = question.rounds(dump)
        self._round: Round | None = None
        self.answer: Any = None
        self._advance(None)

    def ask(self) -> Round | None:
        """None once there is an answer."""
        return self._round

    def tell(self, results: list[Any]) -> None:
        self._advance(results)

    def _advance(self, results: Any) -> None:
        try:
            self._round = self._rounds.send(results)
            while not self._round.trials:
                self._round = self._rounds.send([])
        except StopIteration as end:
            self._round, self.answer = None, end.value


def answer(
    question: Question, dump: Dump, *, processes: int | None = 1, on_round: Callable[[Round], None] = lambda _: None
) -> Any:
    """Without a server. `processes=None` uses every core."""
    search = Search(question, dump)
    with _mapper(question, dump, processes or os.cpu_count() or 1) as run_all:
        while asked := search.ask():
            on_round(asked)
            search.tell(run_all(plain(asked.trials)))
    return search.answer


_inherited: list[tuple[Question, Dump]] = []


def _try(trial: Any) -> Any:
    question, dump = _inherited[-1]
    return plain(question.trial(dump, trial, lambda _: None))


@contextmanager
def _mapper(question: Question, dump: Dump, processes: int) -> Iterator[Callable[[list[Any]], list[Any]]]:
    _inherited.append((question, dump))
    try:
        if processes == 1:
            yield lambda trials: list(map(_try, trials))
            return
        # Forked, so that the dump is shared and never pickled.
        with ProcessPoolExecutor(processes, get_context("fork")) as pool:
            yield lambda trials: list(pool.map(_try, trials))
    finally:
        _inherited.pop()
