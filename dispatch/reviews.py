"""A stored comparison as a `Review`. Its runs never change, so each process keeps the last few."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec

from dispatch.analysis.comparing.phase import Phase
from dispatch.analysis.comparing.review import Review
from dispatch.analysis.comparing.sides import Side
from dispatch.analysis.fleets.views import stored_views
from dispatch.analysis.metrics.summary import Summary
from dispatch.comparisons import repeat_over_seeds
from dispatch.models import Column, Comparison, Inquiry, Mode, Run
from queues.jobs import State


def repeats_of(comparison: Comparison) -> list[Inquiry]:
    for run in comparison.runs:
        if run.repeats_id is None:
            repeat_over_seeds(run)
    return list(
        Inquiry.objects.filter(pk__in=[run.repeats_id for run in comparison.runs if run.repeats_id]).defer("question")
    )


def review_of(comparison: Comparison) -> Review | None:
    """Of the columns whose runs are ready. None while any is under way, or if the baseline failed."""
    if not comparison.finished or comparison.columns[0].error:
        return None
    answered = frozenset(each.pk for each in repeats_of(comparison) if each.answered_at)
    # The time is in the key because a restored database may give an id to another comparison.
    return _review(comparison, comparison.created_at, answered)


@lru_cache(maxsize=4)
def _review(comparison: Comparison, _created_at: object, answered: frozenset[int]) -> Review:
    columns = [column for column in comparison.columns if not column.error]

    def phase(runs: Sequence[Run | None]) -> Phase | None:
        sides = [_side(column, run, answered) for column, run in zip(columns, runs, strict=True) if run]
        return Phase(sides) if sides else None

    later = [] if comparison.mode == Mode.NOW else [column.run for column in columns]
    return Review(phase([column.now_run for column in columns]), phase(later) if later else None)


def _side(column: Column, run: Run, answered: frozenset[int]) -> Side:
    assert run.state == State.READY
    repeats = msgspec.convert(run.repeats.answer, list[Summary]) if run.repeats_id in answered and run.repeats else []
    figures = msgspec.convert(run.summary, Summary)
    return Side(
        column.position, column.name, figures, run.document("about"), run.table, repeats, stored_views(run.document)
    )
