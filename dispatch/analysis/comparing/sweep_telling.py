"""What a sweep found, in a sentence and a table."""

from collections.abc import Sequence
from math import inf
from statistics import median_low

import polars as pl

from dispatch.analysis.comparing.figures import MEAN_OF_STARTED, apart, direction
from dispatch.analysis.comparing.review import NO_VERDICT, NO_VERDICT_YET
from dispatch.analysis.comparing.sweeps import Point
from dispatch.analysis.fleets.views import TextTable
from dispatch.analysis.metrics.measures import MEASURES, Measure

_AT_ONCE = "waiting utilisation preemptions overflow cost replicas-moved bindings-failed"
_OVER_TIME = "mean-wait p95-wait overflow never-started cost utilisation preemptions fairness dispatch-wait"


def has_caveat(points: Sequence[Point], code: str) -> bool:
    return any(code in point.caveats for point in points)


def sweep_caveats(points: Sequence[Point]) -> list[str]:
    return list({code: message for point in points for code, message in point.caveats.items()}.values())


def typical(point: Point, measure: Measure) -> float | None:
    """The median over the seeds."""
    return median_low(values) if (values := point.figures(measure)) else None


def swept_measures(points: Sequence[Point]) -> list[Measure]:
    """Those that the values change, or else the first. None that rests on guessed runtimes."""
    if has_caveat(points, "RuntimesMostlyDefault"):
        return [MEASURES["never-started"]]
    clock_held = points[0].seeds[0].mode == "now"
    measures = [MEASURES[name] for name in (_AT_ONCE if clock_held else _OVER_TIME).split()]
    never = {each.wait.never_started for point in points if not point.broken for each in point.seeds}
    if len(never) == 1 and never != {0}:
        measures[0] = MEAN_OF_STARTED
    return [each for each in measures if _varies(points, each)] or measures[:1]


def _varies(points: Sequence[Point], measure: Measure) -> bool:
    values = [value for point in points if (value := typical(point, measure)) is not None]
    return bool(values) and direction(measure, min(values), max(values)) != "same"


def sweep_sentence(points: Sequence[Point]) -> str:
    sound = [point for point in points if not point.broken]
    if has_caveat(points, "SurvivorsOnly"):
        return NO_VERDICT
    if has_caveat(points, "RuntimesMostlyDefault"):
        return NO_VERDICT_YET
    if not sound:
        return "Every value ends in a preemption loop."
    measures = swept_measures(points)
    further_waits = [each for each in measures if "-wait" in each.name][1:]
    told = [text for each in measures if each not in further_waits and (text := _extremes(sound, each))]
    return " ".join(told[:2]) or f"From {sound[0].value} to {sound[-1].value}, no figure changes clearly."


def _extremes(points: Sequence[Point], measure: Measure) -> str:
    """Of values that do equally well, the lowest is named."""
    known = [(values, point.value) for point in points if (values := point.figures(measure))]
    if not known:
        return ""
    ends = [pick(known, key=lambda each: measure.better * median_low(each[0])) for pick in (max, min)]
    if not apart(*((values[0], values[-1]) for values, _ in ends)):
        return ""
    best, worst = (f"at {value} ({measure.text(median_low(values))})" for values, value in ends)
    return f"{measure.title} is best {best} and worst {worst}."


def sweep_section(points: Sequence[Point], number: str) -> TextTable:
    measures = swept_measures(points)
    rows = [[point.value, *(_text(point, measure) for measure in measures)] for point in points]
    seeds = max(len(point.seeds) for point in points)
    note = f"The median of up to {seeds} seeds, with their range." if seeds > 1 else ""
    return TextTable(f"Sweep of {number}", [number, *(measure.title for measure in measures)], rows, note)


def _text(point: Point, measure: Measure) -> str:
    if not (values := point.figures(measure)):
        return "preemption loop" if point.broken else "–"
    low, middle, high = map(measure.text, (values[0], median_low(values), values[-1]))
    return middle if low == high else f"{middle} [{low} – {high}]"


def sweep_frame(points: Sequence[Point]) -> pl.DataFrame:
    """A row for each value and seed. A wait without end is null."""
    return pl.DataFrame(
        [
            {"value": point.value, "repeat": index, "livelock": figures.livelock}
            | {name: None if (value := each.of(figures)) == inf else value for name, each in MEASURES.items()}
            for point in points
            for index, figures in enumerate(point.seeds)
        ],
        infer_schema_length=None,
    )
