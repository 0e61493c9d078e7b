"""A forecast in sentences."""

from collections import Counter
from datetime import datetime, tzinfo

from dispatch.analysis.forecast.starts import Forecast, Start
from dispatch.analysis.units import counted, duration, joined


def clock_time(epoch: int, zone: tzinfo, *, full: bool = False) -> str:
    time = datetime.fromtimestamp(epoch, zone)
    return f"{time:%a} {time.day} {time:%b %Y %H:%M %Z}" if full else f"{time:%a} {time.day} {time:%b %H:%M}"


def after(seconds: int | None, horizon: int | None = None) -> str:
    if seconds is None:
        return f"over {duration(horizon)}" if horizon else "no limit"
    return duration(seconds if seconds < 600 else round(seconds, -2) // 60 * 60) if seconds else "at once"


def span(forecast: Forecast, start: Start) -> str:
    """P10 to P90, where they differ."""
    if start.p10 == start.p90:
        return ""
    return f"{after(start.p10)} to {after(start.p90, forecast.horizon)}"


def likely(start: Start) -> str:
    return {"never": "never", "later": "not soon", "unknown": "unknown"}.get(start.outlook) or after(start.p50)


def place(forecast: Forecast, start: Start) -> str:
    if not start.flavor or not start.cluster:
        return ""
    return f"{start.flavor.name} in {start.cluster.name}" if forecast.fleet else start.flavor.name


def headline(forecast: Forecast) -> str:
    starts = forecast.starts
    if not starts:
        return "Nothing is waiting."
    if forecast.needs_runtime:
        return (
            f"{counted(len(starts), 'workload waits', 'workloads wait')}, and there is no history to say for how long."
        )
    times = [each.p50 for each in starts if each.p50 is not None]
    outlooks = Counter[str](each.outlook for each in starts)
    parts = []
    if times:
        within = f"within {after(times[-1])}" if times[-1] else "at once"
        half = times[(len(times) - 1) // 2]
        sooner = f" (half of them within {after(half)})" if len(times) > 3 and 0 < half < times[-1] else ""
        parts.append(f"{len(times):,} should start {within}{sooner}")
    endings = {"later": "will not start soon", "never": "cannot start as things stand", "unknown": "cannot be timed"}
    parts += [f"{outlooks[outlook]:,} {ending}" for outlook, ending in endings.items() if outlook in outlooks]
    return f"Of {counted(len(starts), 'waiting workload')}, {joined(parts)}."


def note_to_owner(forecast: Forecast, start: Start, zone: tzinfo, now: int) -> str:
    """Plain text that stands by itself in a chat or a ticket."""
    taken = forecast.taken_at
    if start.p10 is None or start.p50 is None:
        verdict = {"never": "will not start as things stand", "later": "is not likely to start soon"}
        lines = [f"{start.key} {verdict.get(start.outlook, 'has no start time yet')}.", start.why]
    elif start.p90 == 0:
        lines = [f"{start.key} was about to start, on {place(forecast, start)}."]
    else:
        lines = [
            f"{start.key} will likely start around {clock_time(taken + start.p50, zone, full=True)}, on {place(forecast, start)}."
        ]
        first = clock_time(taken + start.p10, zone)
        if start.p90 is None:
            lines.append(f"It is unlikely to start before {first}, and may wait much longer.")
        elif start.p10 != start.p90:
            lines.append(
                f"There is about an 80% chance that it starts between {first} and {clock_time(taken + start.p90, zone)}."
            )
    if start.position is not None:
        lines.append(f"It is number {start.position + 1:,} in the queue {start.cluster_queue}.")
    if awaited := [each.workload for each in start.waits_for if each.workload]:
        lines.append(f"It most likely gets in when {' or '.join(awaited)} ends.")
    age = f"{duration(now - taken)} old" if now >= taken else "dated in the future"
    lines.append(f"This is a forecast from a snapshot of {clock_time(taken, zone, full=True)}, now {age}.")
    if start.p90 is not None and taken + start.p90 < now:
        lines.append("That time has passed: take a new snapshot.")
    return " ".join(lines)
