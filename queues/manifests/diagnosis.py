"""Objects that do not decode as they stand: forgive what the API server forgives, and explain the rest."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import msgspec
from msgspec import Raw, inspect

from queues.manifests.errors import InputError
from queues.manifests.schema.base import LABEL_VALUE_PATTERN, NAME_PATTERN
from queues.manifests.spelling import meant

_LOCATED = re.compile(r"(?P<problem>.*?)(?: - at `(?:key` in `)?\$\.?(?P<path>.*)`)?", re.DOTALL)
_UNKNOWN = re.compile(r"Object contains unknown field `(.*)`", re.DOTALL)
_MISSING = re.compile(r"Object missing required field `(.*)`")
_STEP = re.compile(r"\[(\d+|\.\.\.)\]|([^.\[]+)")
_TYPE_WORDS = {
    "object": "a map",
    "array": "a list",
    "str": "text",
    "int": "a whole number",
    "float": "a decimal number",
}
_MOST_UNKNOWN_FIELDS = 50


def decode_untidy(json: Raw | bytes, kind: Any, decode: Callable[[bytes], Any], prefix: str) -> tuple[Any, list[str]]:
    """The typed value, and the paths of the unknown fields that were dropped to get it."""
    document = _tidied(msgspec.json.decode(json))
    dropped: list[str] = []
    while True:
        try:
            return decode(msgspec.json.encode(document)), dropped
        except msgspec.ValidationError as error:
            located = _LOCATED.fullmatch(str(error))
        assert located
        problem, path = located["problem"], located["path"] or ""
        expected, found = _follow(_type_info(kind), document, path)
        place = f"{prefix}{path}" if path.startswith("[") else _join(prefix, path)
        if not (unknown := _UNKNOWN.fullmatch(problem)):
            raise _explain(problem, place, expected, found)
        name = unknown[1]
        if advice := _advice(name, kind, expected, prefix):
            raise InputError(advice, field=_join(place, name))
        if len(dropped) == _MOST_UNKNOWN_FIELDS or not isinstance(found, dict) or name not in found:
            raise InputError("is not a known field", field=_join(place, name[:63]))
        del found[name]
        dropped.append(_join(place, name[:63]))


def _tidied(value: Any) -> Any:
    """Without nulls, and with `2.0` as `2`."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if isinstance(value, dict):
        return {key: _tidied(each) for key, each in value.items() if each is not None}
    return [_tidied(each) for each in value] if isinstance(value, list) else value


def _join(parent: str, child: str) -> str:
    return f"{parent}.{child}" if parent and child else parent or child


@cache
def _type_info(kind: Any) -> inspect.Type:
    return inspect.type_info(kind)


def _plain(kind: inspect.Type | None) -> inspect.Type | None:
    """The type itself, without its constraints and alternatives."""
    if isinstance(kind, inspect.Metadata):
        return _plain(kind.type)
    if isinstance(kind, inspect.UnionType):
        options = [_plain(each) for each in kind.types if not isinstance(each, inspect.NoneType)]
        return next((each for each in options if isinstance(each, inspect.StructType)), options[0])
    return kind


def _follow(root: inspect.Type, document: Any, path: str) -> tuple[inspect.Type | None, Any]:
    """The type expected at a path, and the value there. The decoder names no map key, so that step stays at the map."""
    kind = _plain(root)
    for index, name in _STEP.findall(path):
        if index == "...":
            return _plain(getattr(kind, "value_type", None)), document
        if index:
            kind, document = _plain(getattr(kind, "item_type", None)), document[int(index)]
        else:
            kind = _plain(next((each.type for each in getattr(kind, "fields", ()) if each.encode_name == name), None))
            document = document.get(name)
    return kind, document


def _homes(kind: inspect.Type | None, name: str, path: str) -> Iterator[str]:
    """Where in an object a field of this name belongs."""
    kind = _plain(kind)
    if isinstance(kind, inspect.CollectionType):
        yield from _homes(kind.item_type, name, f"{path}[]")
    if isinstance(kind, inspect.StructType):
        for field in kind.fields:
            if field.encode_name == name and not isinstance(field.type, inspect.NoneType):
                yield path
            elif field.encode_name != "status":
                yield from _homes(field.type, name, _join(path, field.encode_name.removeprefix("$")))


@cache
def _home(kind: Any, name: str, prefix: str) -> str | None:
    return min(_homes(_type_info(kind), name, prefix), key=len, default=None)


def _advice(name: str, kind: Any, parent: inspect.Type | None, prefix: str) -> str:
    """Ignoring a field that was meant would give a wrong answer, so a misplaced or misspelt one is refused."""
    home = _home(kind, name, prefix)
    if home is not None:
        return f"belongs {f'under {home}' if home else 'at the top level'}; check its indentation"
    if prefix and name in ("queueName", "priority", "active", "maximumExecutionTimeSeconds"):
        return "belongs under spec; check its indentation"
    close = meant(name, tuple(field.encode_name for field in getattr(parent, "fields", ())))
    return f"is not a known field: did you mean {close}?" if close else ""


def _explain(problem: str, place: str, expected: inspect.Type | None, found: Any) -> InputError:
    if place.endswith("[...]") and isinstance(found, dict):
        pattern = getattr(expected, "pattern", None) or ""
        wrong = (key for key, value in found.items() if not isinstance(value, str) or not re.search(pattern, value))
        place = f"{place.removesuffix('[...]')}[{next(wrong, '…')[:317]}]"
    if missing := _MISSING.fullmatch(problem):
        return InputError("is missing", field=_join(place, missing[1]))
    if isinstance(expected, inspect.NoneType):
        problem = "does not belong here; check its indentation"
    elif isinstance(expected, inspect.LiteralType):
        choices = [str(each) for each in expected.values if each]
        advice = f"one of {', '.join(choices)}" if len(choices) > 1 else "".join(choices)
        problem = f"{str(found)[:40]!r} is not valid: use {advice}"
    elif isinstance(expected, inspect.DateTimeType):
        problem = "must be a time with its zone, such as 2026-01-01T09:00:00Z"
    elif "matching regex" in problem and getattr(expected, "pattern", None) == NAME_PATTERN:
        problem = "is not a valid name: use lower-case letters, digits, '-' and '.'"
    elif "matching regex" in problem and getattr(expected, "pattern", None) == LABEL_VALUE_PATTERN:
        problem = "is not a valid label value: use up to 63 letters, digits, '-', '_' and '.'"
    elif problem.startswith("Expected `"):
        problem = re.sub(r"`(\w+)[^`]*`", lambda word: _TYPE_WORDS.get(word[1], word[1]), problem)
        problem = problem.replace("Expected", "must be").replace(", got", ", not")
        if isinstance(expected, inspect.StrType) and problem.endswith(("number", "bool")):
            problem += "; put it in quotes"
    return InputError(problem, field=place)
