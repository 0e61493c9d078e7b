"""Kubernetes quantities and Go durations, parsed exactly."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import ceil

NANO = 10**9
MILLI = 10**6
UNLIMITED = 2**63 - 1

_NUMBER = r"(?:[0-9]{1,40}(?:\.[0-9]{0,40})?|\.[0-9]{1,40})"
_QUANTITY = re.compile(rf"([+-]?{_NUMBER})(?:([KMGTPE]i|[numkMGTPE])|[eE]([+-]?[0-9]{{1,2}}))?")
_BINARY = {f"{letter}i": 1024**power for power, letter in enumerate("KMGTPE", 1)}
_DECIMAL = {letter: Fraction(1000) ** power for power, letter in enumerate("num kMGTPE", -3)}
_DURATION_UNITS = {
    "ns": 1,
    "us": 10**3,
    "µs": 10**3,
    "μs": 10**3,
    "ms": 10**6,
    "s": NANO,
    "m": 60 * NANO,
    "h": 3600 * NANO,
}
_DURATION_PART = re.compile(rf"({_NUMBER})(ns|[uµμ]s|ms|s|m|h)")
_DURATION = re.compile(rf"\+?(?:0|(?:{_DURATION_PART.pattern}){{1,8}})")


class Quantity(int):
    """An amount in billionths of its unit."""


class Amounts(dict[str, int]):
    """A Kubernetes ResourceList: billionths of a unit, by resource name."""

    __slots__ = ()


class Duration(int):
    """Whole seconds."""


@lru_cache(maxsize=16384, typed=True)
def parse_quantity(value: str | int | float) -> Quantity:
    """Digits below a billionth round away from zero, as in Kubernetes."""
    match = _QUANTITY.fullmatch(str(value).strip())
    if not match:
        raise ValueError(f"{_excerpt(value)} is not a quantity such as 8, 500m or 64Gi")
    number, suffix, exponent = match.groups()
    exact = Fraction(number) * (_BINARY.get(suffix) or _DECIMAL.get(suffix) or Fraction(10) ** int(exponent or 0))
    nanos = ceil(abs(exact) * NANO)
    return Quantity(-nanos if exact < 0 else nanos)


@lru_cache(maxsize=65536)
def parse_duration(text: str) -> Duration:
    """A Go duration that is not negative, rounded up to whole seconds."""
    if not _DURATION.fullmatch(text):
        raise ValueError(f"{_excerpt(text)} is not a duration such as 90s, 10m or 1h30m")
    parts = _DURATION_PART.findall(text)
    nanos = sum(
        (int(number) if number.isdigit() else Fraction(number)) * _DURATION_UNITS[unit] for number, unit in parts
    )
    if nanos > UNLIMITED:
        raise ValueError(f"{_excerpt(text)} is longer than a Go duration can be (292 years)")
    return Duration(-(-nanos // NANO))


def parse_amounts(text: str) -> Amounts:
    """The form that annotations use: `cpu=4,nvidia.com/gpu=2`."""
    amounts = Amounts()
    for part in text.split(","):
        resource, equals, amount = part.partition("=")
        if not equals or not resource.strip():
            raise ValueError(f"{_excerpt(text)} is not a list such as cpu=4,nvidia.com/gpu=2")
        amounts[resource.strip()] = parse_quantity(amount)
        if amounts[resource.strip()] < 0:
            raise ValueError(f"{_excerpt(part)} must not be negative")
    return amounts


def units_per_whole(resource: str) -> int:
    """Kueue counts CPU in millicores and everything else in whole units."""
    return 1000 if resource == "cpu" else 1


def to_units(resource: str, nanos: int) -> int:
    """Round up to what Kueue counts, saturating as its 64-bit integers do."""
    units = -(-nanos // (MILLI if resource == "cpu" else NANO))
    return UNLIMITED if units >= UNLIMITED - UNLIMITED % units_per_whole(resource) else units


def in_units(amounts: Mapping[str, int]) -> dict[str, int]:
    return {resource: to_units(resource, nanos) for resource, nanos in amounts.items()}


def to_quantity(resource: str, units: int) -> str:
    """The exact amount as a manifest would have it: `1500m`, `64Gi`, `8`."""
    if resource == "cpu":
        return f"{units}m" if units % 1000 else str(units // 1000)
    if units and is_bytes(resource):
        for suffix, size in reversed(_BINARY.items()):
            if units % size == 0:
                return f"{units // size}{suffix}"
    return str(units)


def is_bytes(resource: str) -> bool:
    return resource in ("memory", "ephemeral-storage", "storage") or resource.startswith("hugepages-")


def _excerpt(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 40 else f"{text[:40]}…")
