"""A series of snapshots in figures and in a sentence, the same on the page, in the API and from the command."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from dispatch.core.admission.workload import WAITING
from dispatch.words.units import counted, duration, joined

_WORDS = {"evicted": "went back to waiting", "deactivated": "became inactive"}


def trend(summary: Mapping[str, Any]) -> dict[str, Any]:
    """Of the summary of a run in mode `now`."""
    figures = {name: summary[name] for name in ("running", "waiting", "resource", "utilisation")}
    return figures | {"waitP50": summary["wait"]["p50"], "waitP95": summary["wait"]["p95"]}


def change_counts(workloads: pl.DataFrame) -> dict[str, int]:
    return dict(workloads["change"].value_counts().sort("count", "change", descending=True).rows())


def admitted_at_once(workloads: pl.DataFrame) -> int:
    """Of a run in mode `now`: those that its trend has as running, and its snapshot as waiting."""
    return workloads.filter(pl.col("recorded_state").is_in(WAITING), state="running").height


def what_changed(seconds: int, counts: Mapping[str, int], settings: pl.DataFrame, ahead: int) -> str:
    """`ahead` is what `admitted_at_once` counts in the later snapshot."""
    moved = {name: count for name, count in counts.items() if not name.startswith("still")}
    parts = [f"{count:,} {_WORDS.get(name, name)}" for name, count in moved.items()]
    work = joined(parts, 8).replace(" ", " workload " if max(moved.values(), default=0) == 1 else " workloads ", 1)
    edited = settings.n_unique(["cluster", "kind", "name"])
    edits = f"The settings of {counted(edited, 'object')} changed." if edited else "No setting changed."
    sentence = f"In {duration(seconds)}, {work or 'no workload changed its state'}. {edits}"
    if ahead:
        sentence += (
            f" The later figures count as running {counted(ahead, 'waiting workload')} that Kueue would admit at once."
        )
    return sentence
