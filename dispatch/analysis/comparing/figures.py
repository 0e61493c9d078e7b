"""The table of figures, each with its difference from the baseline and whether chance could explain that."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Literal

from msgspec import Struct

from dispatch.analysis.comparing.sides import Side
from dispatch.analysis.metrics.measures import LOWER, MEASURES, Measure
from dispatch.words.units import noun

# `unearned` is a figure that improves in a run that leaves more work undone.
Judgement = Literal["", "better", "worse", "same", "unclear", "unearned"]

NEGLIGIBLE = 0.02  # of a figure
MEAN_OF_STARTED = Measure(
    "mean-wait-of-started", "Mean wait of the rest", "seconds", LOWER, lambda s: s.wait.mean_started
)
_FLEET = "overflow dispatch-wait races wasted-preemptions cost"
_AT_ONCE = f"admitted running waiting preemptions utilisation {_FLEET} replicas-moved bindings-failed"
_OVER_TIME = (
    "admitted never-started mean-wait p50-wait p90-wait p95-wait p99-wait max-wait "
    f"utilisation goodput preemptions work-lost fairness {_FLEET}"
)
_KARMADA = ("replicas-moved", "bindings-failed")
_ONLY_IF_ANY = ("dispatch-wait", "races", "wasted-preemptions", "work-lost", *_KARMADA)


class Cell(Struct):
    """`value` is the median over the seeds. It is infinite for never, which JSON has as null beside the text."""

    value: float | None
    text: str
    difference: str = ""
    judgement: Judgement = ""
    low: float | None = None  # over seeds, where they differ
    high: float | None = None
    spread: str = ""


class Row(Struct):
    name: str
    title: str
    cells: list[Cell]


def figure_rows(sides: Sequence[Side], same_work: Sequence[bool], less_work: Sequence[bool]) -> list[Row]:
    """By side: whether it starts the very workloads that the baseline does, and whether it drops one of them."""
    rows = []
    for measure in shown_measures(sides):
        cells = [cell(measure, side, sides[0]) for side in sides]
        for index, each in enumerate(cells):
            if measure is MEAN_OF_STARTED and not same_work[index]:
                cells[index] = Cell(None, "–")
            elif less_work[index] and each.judgement == "better" and measure.name != "never-started":
                each.judgement = "unearned"
        rows.append(Row(measure.name, measure.title, cells))
    return rows


def shown_measures(sides: Sequence[Side]) -> list[Measure]:
    first = sides[0].summary
    names = (_AT_ONCE if first.mode == "now" else _OVER_TIME).split()
    titles = {"work-lost": f"Work lost, {noun(first.resource or '', plural=False)}-hours"}
    if any(side.views and side.views.karmada and side.views.karmada.rebalances for side in sides):
        titles["replicas-moved"] = "Replicas moved, with the scenario's rebalance"
    if not any(side.summary.workloads for side in sides):
        return [replace(MEASURES[name], title=titles.get(name, MEASURES[name].title)) for name in _KARMADA]
    titles["utilisation"] = f"Utilisation of {noun(first.resource or '')}"
    if first.mode == "now":
        titles |= {"admitted": "Admitted at once", "cost": "Cost per hour"}
    shown = []
    for name in names:
        values = [MEASURES[name].of(each) for side in sides if not side.broken for each in side.seeds]
        if any(values) if name in _ONLY_IF_ANY else not values or any(value is not None for value in values):
            shown.append(replace(MEASURES[name], title=titles.get(name, MEASURES[name].title)))
        if name == "mean-wait" and first.wait.never_started:
            shown.append(MEAN_OF_STARTED)
    return shown


def cell(measure: Measure, side: Side, baseline: Side) -> Cell:
    value = None if side.broken else side.typical(measure)
    found = Cell(value, measure.text(value))
    own, theirs = side.spread(measure), baseline.spread(measure)
    if value is None or own is None:
        return found
    if measure.text(own[0]) != measure.text(own[1]):
        found.low, found.high = own
        found.spread = f"{measure.text(own[0])} – {measure.text(own[1])}"
    before = baseline.typical(measure)
    if side is not baseline and not baseline.broken and before is not None and theirs:
        found.difference = difference(measure, value, before)
        if apart(own, theirs):
            found.judgement = direction(measure, value, before)
        else:
            found.judgement = "unclear" if found.difference or own != theirs else "same"
    return found


def apart(one: tuple[float, float], other: tuple[float, float]) -> bool:
    """Whether two ranges over seeds clearly differ. One more seed often falls just outside, hence the margin."""
    gap = max(one[0], other[0]) - min(one[1], other[1])
    widest = max((high - low for low, high in (one, other) if high < inf), default=0)
    return gap > widest / 4


def direction(measure: Measure, value: float, before: float) -> Judgement:
    slight = measure.unit != "count" and abs(value - before) < NEGLIGIBLE * max(value, before) < inf
    if slight or not difference(measure, value, before):
        return "same"
    return "better" if (value > before) == (measure.better > 0) else "worse"


def difference(measure: Measure, value: float, before: float) -> str:
    """Empty where it is too small to write."""
    if measure.text(value) == measure.text(before):
        return ""
    if inf in (value, before):
        return f"was {measure.text(before)}"
    size = measure.text(round(abs(value - before), 3))
    if size == measure.text(0):
        return ""
    return ("+" if value > before else "−") + size.replace("%", " points")
