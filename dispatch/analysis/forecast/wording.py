"""A forecast in sentences."""

from collections import Counter
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from dispatch.analysis.forecast.starts import Forecast, Start
from dispatch.words.units import counted, duration, joined

UNSUBMITTED_WORK = "work not yet submitted"


def clock_time(epoch: int, zone: tzinfo, *, full: bool = False) -> str:
    time = datetime.fromtimestamp(epoch, zone)
    return f"{time:%a} {time.day} {time:%b %Y %H:%M %Z}" if full else f"{time:%a} {time.day} {time:%b %H:%M}"


def after(seconds: int | None, horizon: int | None = None) -> str:
    if seconds is None:
        return f"over {duration(horizon)}" if horizon else "no limit"
    return duration(seconds if seconds < 120 else round(seconds / 60) * 60) if seconds else "at once"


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
        half, last = times[(len(times) - 1) // 2], after(times[-1])
        sooner = f"half in about {after(half)} and " if len(times) > 3 and 0 < half < times[-1] else ""
        about = f" in about {last}" if len(times) == 1 else f" ({sooner}the last in about {last})"
        parts.append(f"{len(times):,} should start{about if times[-1] else ' at once'}")
    endings = {"later": "will not start soon", "never": "cannot start as things stand", "unknown": "cannot be timed"}
    parts += [f"{outlooks[outlook]:,} {ending}" for outlook, ending in endings.items() if outlook in outlooks]
    return f"Of {counted(len(starts), 'waiting workload')}, {joined(parts)}."


def answer(forecast: Forecast, start: Start, zone: tzinfo) -> list[str]:
    """When and where, in a sentence or two."""
    if start.p10 is None or start.p50 is None:
        verdict = {"never": "will not start as things stand", "later": "is not likely to start soon"}
        return [f"{start.key} {verdict.get(start.outlook, 'has no start time yet')}.", start.why]
    taken, on = forecast.taken_at, place(forecast, start)
    where = f", on {on}" if on else ""
    if start.p90 == 0:
        return [f"{start.key} was about to start{where}."]
    likeliest = f"{start.key} will likely start around {clock_time(taken + start.p50, zone, full=True)}{where}."
    first = clock_time(taken + start.p10, zone)
    if start.p90 is None:
        return [likeliest, f"It is unlikely to start before {first}, and may wait much longer."]
    last = clock_time(taken + start.p90, zone)
    if first == last:
        return [likeliest]
    return [likeliest, f"There is about an 80% chance that it starts between {first} and {last}."]


def note_to_owner(forecast: Forecast, start: Start, zone: tzinfo, now: int) -> str:
    """Plain text that stands by itself in a chat or a ticket."""
    lines, taken = answer(forecast, start, zone), forecast.taken_at
    if start.position is not None:
        ahead = f"behind {counted(start.position, 'other')}" if start.position else "first"
        lines.append(f"It is {ahead} in the queue {start.cluster_queue}.")
    if start.waits_for and (first := start.waits_for[0]).workload and first.share >= 0.5:
        lines.append(f"It is most likely waiting for {first.workload} to finish.")
    if start.p50 and any(each.code == "LittleHistory" for each in forecast.caveats):
        lines.append("There is little history to go by, so this is a rough guide.")
    age = f"now {duration(now - taken)} old" if now >= taken else "which is in the future"
    lines.append(f"This is a forecast from a snapshot of {clock_time(taken, zone, full=True)}, {age}.")
    if start.p90 is not None and taken + start.p90 < now:
        lines.append("The forecast time has passed, so it may have started since.")
    return " ".join(lines)


def awaited(start: Start) -> str:
    """The likeliest to let it in."""
    if not start.waits_for:
        return ""
    return f"{start.waits_for[0].workload or UNSUBMITTED_WORK} ({start.waits_for[0].share:.0%})"


def zone_named(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise ValueError(f"{name[:60]!r} is not a time zone such as Europe/Paris") from None
