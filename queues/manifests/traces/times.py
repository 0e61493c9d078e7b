"""Times and runtimes, as tools and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from queues.manifests.quantities import parse_duration

SECONDS = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,20})?")
# Not for times, whose last digits this form drops.
_EXPONENT = re.compile(r"[0-9](?:\.[0-9]{1,20})?[eE][+-]?[0-9]{1,2}")
_CLOCK = re.compile(r"(?:([0-9]{1,4})-)?([0-9]{1,5}):([0-5][0-9]):([0-5][0-9])")
_UNIT_IN_WORDS = re.compile(r" *(?:(h)(?:ours?|rs?)?|(m)in(?:ute)?s?|(s)(?:ec(?:ond)?s?)?)\b *", re.IGNORECASE)
_LOCAL_TIME = re.compile(
    r"(?P<date>[0-9]{4}/[0-9]{1,2}/[0-9]{1,2}|[0-9]{1,2}[/.][0-9]{1,2}[/.][0-9]{4})"
    r"(?:,?\s+(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}))?\s*(?P<half>[AP]M)?)?",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"([0-9]{1,2})/([0-9]{1,2})/[0-9]{4}")
# Where a trace counts seconds from its own start.
_ORIGIN = datetime(2026, 1, 1, tzinfo=UTC)


def with_unit(text: str, unit: str) -> str:
    """Where it is a bare number."""
    return f"{Decimal(text):f}{unit}" if SECONDS.fullmatch(text) or _EXPONENT.fullmatch(text) else text


def is_relative(text: str) -> bool:
    return bool(SECONDS.fullmatch(text)) and float(text) < 10**9


def day_comes_first(times: Iterable[str]) -> bool | None:
    """In dates such as 3/14/2026. None unless those that have only one reading agree."""
    dates = filter(None, map(_YEAR_LAST.match, times))
    told = {int(date[1]) > 12 for date in dates if max(int(date[1]), int(date[2])) > 12}
    return told.pop() if len(told) == 1 else None


def parse_time(text: str, *, day_first: bool | None) -> datetime:
    if day_first is None and _YEAR_LAST.match(text):
        raise ValueError(
            f"{text[:40]!r} is not a time that can be read, since the dates do not tell whether the day or the month "
            "comes first: write them as 2026-01-31"
        )
    try:
        if SECONDS.fullmatch(text):
            seconds = int(float(text))
            time = _ORIGIN + timedelta(seconds=seconds) if is_relative(text) else datetime.fromtimestamp(seconds, UTC)
        elif local := _LOCAL_TIME.fullmatch(text):
            time = _local_time(local, day_first=day_first or "." in local["date"])
        else:
            time = datetime.fromisoformat(text.removesuffix(" UTC"))
        return time.astimezone(UTC).replace(microsecond=0) if time.tzinfo else time.replace(tzinfo=UTC, microsecond=0)
    except ValueError, OverflowError:
        raise ValueError(f"{text[:40]!r} is not a time such as 2026-01-31T09:00:00Z, or a number of seconds") from None


def _local_time(written: re.Match[str], *, day_first: bool) -> datetime:
    first, second, third = map(int, re.split(r"[/.]", written["date"]))
    date = (first, second, third) if first > 99 else (third, second, first) if day_first else (third, first, second)
    hour, minutes, seconds = (int(written[part] or 0) for part in ("hour", "minute", "second"))
    if written["half"] and hour <= 12:
        hour = hour % 12 + 12 * (written["half"].upper() == "PM")
    return datetime(*date, hour, minutes, seconds, tzinfo=UTC)


def parse_runtime(text: str) -> int:
    if clock := _CLOCK.fullmatch(text):
        days, hours, minutes, seconds = (int(part or 0) for part in clock.groups())
        return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    if text.count(":") == 1:
        raise ValueError(f"{text[:40]!r} is not a duration with one reading: write HH:MM:SS, or as in 1h30m")
    return parse_duration(_UNIT_IN_WORDS.sub(lambda unit: "".join(unit.groups("")).lower(), with_unit(text, "s")))
