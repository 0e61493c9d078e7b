"""A comparison as words, plain tables and data, for the page, a terminal, a pull request and the API alike."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

import polars as pl

from dispatch.analysis.comparing import changes
from dispatch.analysis.comparing.figures import Cell
from dispatch.analysis.comparing.phase import Phase
from dispatch.analysis.comparing.review import Review
from dispatch.analysis.comparing.sides import KEY
from dispatch.analysis.fleets.views import TextTable, text_tables
from dispatch.words.markdown import escaped
from dispatch.words.units import duration, first_amount, joined

AT_ONCE, OVER_TIME = "The moment it is applied", "Over time"
ASK_FOR_RUNTIME = "The dump does not say how long most workloads run, so start times and waits are not shown."
DRAINS = "No more work is assumed to arrive, so every queue drains and starvation cannot show."
PROVISIONAL = "A race or a tie played a part. Until the runs are repeated over seeds, a small difference may be chance."
MOST_LISTED = 20
_CHANGE_WORDS = {
    changes.STARTS: "starts",
    changes.SPARED: "not preempted",
    changes.STOPS: "never starts",
    changes.WAITS: "held back",
    changes.MOVED: "runs elsewhere",
}
_REMARKS = {"unclear": "no clear difference", "unearned": "but more never start"}


def start_text(phase: Phase, fate: dict[str, Any]) -> str:
    """From the snapshot's moment, or in a replay from the workload's creation."""
    if fate["state"] is None:
        return "–"
    if fate["start"] is None:
        return "waits" if phase.clock_held else "never"
    if phase.baseline.summary.mode == "replay":
        return f"after {duration(waited)}" if (waited := fate["start"] - fate["created"]) else "at once"
    return "running" if fate["start"] < 0 else f"in {duration(fate['start'])}" if fate["start"] else "at once"


def change_text(fate: dict[str, Any]) -> str:
    kind = fate.get("change") or ""
    if kind in (changes.SOONER, changes.LATER):
        return f"{duration(fate['delay'])} {kind}"
    if kind == changes.PREEMPTED and (fate["delay"] or 0) > 0:
        return f"preempted; {duration(fate['delay'])} later"
    if kind == changes.MOVED:
        moved = "ran_on" if fate["ran_on"] != fate["ran_on_before"] else "flavors"
        return f"on {fate[moved]}, not {fate[f'{moved}_before']}"
    return _CHANGE_WORDS.get(kind, kind)


def remark(cell: Cell) -> str:
    """What stands beside a figure."""
    if cell.judgement == "unclear":
        return _REMARKS["unclear"]
    return " ".join(filter(None, [cell.difference, _REMARKS.get(cell.judgement)]))


def changed_workloads(phase: Phase) -> pl.DataFrame:
    """Each once, worst first, with the list of what happens to it in the scenarios."""
    rows = changes.worst_first(phase.changes.with_columns(created=0))
    return rows.group_by(KEY, maintain_order=True).agg(
        pl.col("local_queue", "priority", "size").first(), pl.col("change").unique(maintain_order=True)
    )


def figures_frame(review: Review) -> pl.DataFrame:
    """Waits are in seconds and shares are fractions."""
    rows = [
        (phase.baseline.summary.mode, row.name, side.label, *_numbers(cell), cell.text, cell.difference, cell.judgement)
        for phase in filter(None, [review.now, review.timed])
        for row in phase.rows
        for side, cell in zip(phase.sides, row.cells, strict=True)
    ]
    schema = dict.fromkeys(["mode", "figure", "run"], pl.String) | dict.fromkeys(["value", "low", "high"], pl.Float64)
    return pl.DataFrame(rows, schema | dict.fromkeys(["text", "difference", "judgement"], pl.String), orient="row")


def groups_frame(phase: Phase, grouping: str) -> pl.DataFrame:
    names = {side.position: side.label for side in phase.sides}
    rows = phase.groups(grouping).with_columns(pl.col(pl.Float64).replace([inf, -inf], None))
    return rows.select(pl.col("group").alias(grouping), run=pl.col("position").replace_strict(names)).hstack(
        rows.drop("group")
    )


def _numbers(cell: Cell) -> list[float | None]:
    return [None if value == inf else value for value in (cell.value, cell.low, cell.high)]


def caveats_of(phase: Phase, affects: Sequence[str] = (), leave_out: str = "") -> list[str]:
    """Each once. One that not every run has is given the names of those that do, unless it begins so."""
    runs: dict[str, list[str]] = {}
    for side in phase.sides:
        for each in side.about["caveats"]:
            if each["code"] != leave_out and (not affects or each["affects"] in affects):
                runs.setdefault(each["message"], []).append(side.name)
    return [
        text
        if len(names) == len(phase.sides) or text.startswith(f"{joined(names)} is ")
        else f"{joined(names)}: {text}"
        for text, names in runs.items()
    ]


def caveat_messages(review: Review) -> list[str]:
    return caveats_of(review.phases[-1])


def analysis(review: Review) -> dict[str, Any]:
    """For msgspec, which writes an infinite figure as null."""
    return {
        "verdict": review.verdict,
        "runtimesGuessed": review.runtimes_guessed,
        "caveats": caveat_messages(review),
        "now": review.now and _phase_data(review.now),
        "overTime": review.over_time and _phase_data(review.over_time),
    }


def _phase_data(phase: Phase) -> dict[str, Any]:
    runs = [
        {"position": side.position, "name": side.name, "seeds": len(side.seeds), "changes": phase.counts(side)}
        for side in phase.sides
    ]
    return {"runs": runs, "figures": phase.rows}


def paragraphs(review: Review) -> list[str]:
    """What follows the headline."""
    verdict = review.verdict
    lines = [verdict.trade_off, *verdict.rest]
    lines += [f"{side.label}: {side.broken}" for side in review.sides if side.broken]
    return list(filter(None, [*lines, verdict.basis, PROVISIONAL if verdict.provisional else ""]))


def sections(review: Review) -> Iterator[TextTable]:
    names = [side.label for side in review.sides]
    for title, phase in ((AT_ONCE, review.now), (OVER_TIME, review.timed)):
        if phase:
            rows = [[row.title, *map(_cell_text, row.cells)] for row in phase.rows]
            drains = phase.baseline.summary.mode == "forecast" and phase.arrivals_end is None
            yield TextTable(title, ["Figure", *names], rows, DRAINS if drains else "")
    sound = [(side.label, side.views) for side in (review.detailed or review).sides if side.views and not side.broken]
    yield from text_tables([name for name, _ in sound], [views for _, views in sound])
    if phase := review.detailed:
        changed = changed_workloads(phase)
        shown = changed.head(MOST_LISTED)
        rows = [
            [
                f"{key['namespace']}/{key['name']}",
                first_amount(key["size"]),
                *(_fate_text(phase, f) for f in fates),
            ]
            for key, fates in zip(shown.to_dicts(), phase.fates_of(shown), strict=True)
        ]
        more = changed.height - shown.height
        yield TextTable(
            "Who gains and who loses", ["Workload", "Size", *names], rows, f"… and {more:,} more." if more else ""
        )


def _cell_text(cell: Cell) -> str:
    return " ".join(filter(None, [cell.text, cell.spread and f"[{cell.spread}]", remark(cell) and f"({remark(cell)})"]))


def _fate_text(phase: Phase, fate: dict[str, Any] | None) -> str:
    if fate is None:
        return "–"
    start, change = start_text(phase, fate), change_text(fate)
    return f"{start} ({change})" if change and fate["change"] not in (changes.STARTS, changes.STOPS) else start


def review_markdown(review: Review, first: Sequence[TextTable] = ()) -> str:
    notes = ([ASK_FOR_RUNTIME] if review.runtimes_guessed else []) + caveat_messages(review)
    return markdown([review.verdict.headline, *paragraphs(review)], [*first, *sections(review)], notes)


def markdown(lines: Sequence[str], tables: Sequence[TextTable], notes: Sequence[str]) -> str:
    blocks = [f"**{escaped(lines[0])}**", *map(escaped, lines[1:])]
    for title, headers, rows, note in tables:
        if rows:
            grid = [[*map(escaped, headers)], ["---"] * len(headers), *([*map(escaped, row)] for row in rows)]
            blocks += [f"### {escaped(title)}", "\n".join(f"| {' | '.join(line)} |" for line in grid), escaped(note)]
    if notes:
        blocks += ["### Caveats", "\n".join(f"- {escaped(note)}" for note in notes)]
    return "\n\n".join(filter(None, blocks)) + "\n"
