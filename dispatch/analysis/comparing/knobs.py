"""The numbers of an object that a sweep can turn, and the values to turn them to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from dispatch.scenarios import edits
from queues.manifests.decoding import Document
from queues.manifests.errors import InputError
from queues.manifests.quantities import NANO, parse_duration, parse_quantity, to_quantity
from queues.manifests.schema.annotations import LATENCY, THRESHOLD, TIMEOUT

MOST_VALUES, RANGE_STEPS = 20, 8
Path = tuple[str | int, ...]

_WEIGHT: Path = ("spec", "fairSharing", "weight")
_ANNOTATIONS: Path = ("metadata", "annotations")
# Numbers that an object may leave unsaid.
_OPTIONAL: dict[str, list[Path]] = {
    "ClusterQueue": [_WEIGHT],
    "Cohort": [_WEIGHT],
    "LocalQueue": [_WEIGHT],
    "MultiKueueConfig": [(*_ANNOTATIONS, TIMEOUT), (*_ANNOTATIONS, THRESHOLD)],
    "MultiKueueCluster": [(*_ANNOTATIONS, LATENCY)],
    "Configuration": [("multiKueue", "incrementalDispatcherConfig", "stepSize")],
}
_SETTINGS = ("admissionFairSharing", "waitForPodsReady", "multiKueue")
_UNNAMED = ("spec", "metadata", "annotations", "resourceGroups", "flavors", "resources")
_NOT_NUMBERS = re.compile(r".*([nN]ames?|[sS]elector|[lL]abels)|namespace|description")
_DURATIONS = re.compile(r".*([tT]imeout|latency|Time|Interval)|at|for|later|earlier|admissionChecks|podStartup")
_FRACTIONS = ("weight", "factor", THRESHOLD)


@dataclass(frozen=True)
class Knob:
    name: str
    path: Path
    current: str | float | None

    @property
    def is_duration(self) -> bool:
        return bool(_DURATIONS.fullmatch(str(self.path[-1])))

    def size(self, text: str) -> Fraction:
        """In seconds or whole units. Raises InputError."""
        try:
            return Fraction(parse_duration(text)) if self.is_duration else Fraction(parse_quantity(text), NANO)
        except ValueError as error:
            raise InputError(str(error), field=self.name) from None

    def values(self, text: str) -> list[str]:
        """From a list, `0s,1m,5m`, or a range, `8..64`; in rising order."""
        parts = text.split(",")
        listed = [
            each for part in (parts if len(parts) <= MOST_VALUES else ()) for each in self._expanded(part.strip())
        ]
        by_size = {self.size(each): each for each in listed}
        if not 2 <= len(by_size) <= MOST_VALUES:
            raise InputError(f"give from 2 to {MOST_VALUES} values, such as 1,2,4 or 8..64", field=self.name)
        return [by_size[size] for size in sorted(by_size)]

    def _expanded(self, text: str) -> list[str]:
        first, is_range, last = (part.strip() for part in text.partition(".."))
        if not is_range:
            return [text]
        low, high = self.size(first), self.size(last)
        steps = [low + (high - low) * step / RANGE_STEPS for step in range(RANGE_STEPS + 1)]
        if self.is_duration:
            return [go_duration(round(each)) for each in steps]
        if last.endswith("i"):
            return [to_quantity("memory", round(each)) for each in steps]
        fractional = self.path[-1] in _FRACTIONS and "staticWeightList" not in self.path
        if fractional or low.denominator > 1 or high.denominator > 1:
            return [f"{float(each):.3f}".rstrip("0").rstrip(".") for each in steps]
        return [str(round(each)) for each in steps]

    def turned(self, document: Document, text: str) -> Document:
        """A copy of the document with this number set."""
        edited = edits.applicable(document)
        is_configuration = self.path[0] in _SETTINGS
        root = edits.settings_in(edited)
        place: Any = root
        for step in self.path[:-1]:
            if isinstance(step, str) and not place.get(step):
                place[step] = {}
            place = place[step]
        size = self.size(text)
        as_text = self.is_duration or "resourceGroups" in self.path or self.path[:2] in (_WEIGHT[:2], _ANNOTATIONS)
        place[self.path[-1]] = text if as_text else int(size) if size.denominator == 1 else float(size)
        return edits.configure(edited, root) if is_configuration else edited


def go_duration(seconds: int) -> str:
    parts = ((seconds // 3600, "h"), (seconds % 3600 // 60, "m"), (seconds % 60, "s"))
    return "".join(f"{count}{unit}" for count, unit in parts if count) or "0s"


def knobs(document: Document) -> dict[str, Knob]:
    """By name, such as `b200.nvidia.com/gpu.nominalQuota` or `fairSharing.weight`."""
    root = edits.settings_in(document)
    tops = _SETTINGS if root["kind"] == "Configuration" else ("spec",)
    found = [knob for top in tops for knob in _walk(root.get(top), (top,), [top])]
    for path in _OPTIONAL.get(root["kind"], ()):
        current: Any = root
        for step in path:
            current = (current or {}).get(step)
        found.append(Knob(_name([*map(str, path)]), path, current))
    return {knob.name: knob for knob in found}


def _walk(value: Any, path: Path, names: list[str]) -> Iterator[Knob]:
    if isinstance(value, dict):
        limits = dict.fromkeys(("borrowingLimit", "lendingLimit")) if "nominalQuota" in value else {}
        for key, inner in (value | {key: value.get(key) for key in limits}).items():
            if key in limits:
                yield Knob(_name([*names, key]), (*path, key), inner)
            elif not _NOT_NUMBERS.fullmatch(key):
                yield from _walk(inner, (*path, key), [*names, key])
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            if isinstance(inner, dict):
                own = [] if path[-1] == "resourceGroups" else [str(inner.get("name", index))]
                yield from _walk(inner, (*path, index), [*names, *own])
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        knob = Knob(_name(names), path, value)
        try:
            knob.size(str(value))
        except InputError:
            return
        yield knob


def _name(names: list[str]) -> str:
    return ".".join(name for name in names if name not in _UNNAMED)
