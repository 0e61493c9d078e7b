"""Which line of a table is a trace's header, and what each of its columns holds."""

import csv
import re
from io import StringIO
from itertools import islice
from typing import NamedTuple

NEEDED = ("submit_time", "runtime", "queue")
OPTIONAL = ("name", "namespace", "priority", "pods", "requests", "node_selector", "tolerations")
NOT_RESOURCES = (*NEEDED, *OPTIONAL, "start_time", "end_time", "team", "gpu_type", "tres")
_RESOURCES = ("cpu", "memory", "ephemeral-storage")
_ALSO_CALLED = {
    "submit": "submit_time",
    "duration": "runtime",
    "count": "pods",
    "cpus": "cpu",
    "gpu": "nvidia.com/gpu",
    "gpus": "nvidia.com/gpu",
}
_COLUMNS = {re.sub(r"[_-]", "", name): name for name in (*NEEDED, *OPTIONAL, *_RESOURCES)} | _ALSO_CALLED
_RESOURCE_COLUMN = re.compile(r"[a-z0-9-]+(?:\.[a-z0-9-]+)+/[\w.-]+|hugepages-\w+", re.ASCII | re.IGNORECASE)

_AT, _ASKED = "(time|timestamp|at)?", "(count|num|requests?|requested)?"
# What other tools call a column, with the columns that make it needless.
_LOOSELY_CALLED = {
    "submit_time": (f"(submit|submitted|submission|created|creation|arrival){_AT}", ()),
    "runtime": ("(runtime|duration|elapsed)(?P<unit>s|sec|seconds|min|minutes|h|hours)?", ()),
    "start_time": (f"(start|started|scheduled){_AT}", ("runtime",)),
    "end_time": (f"(end|ended|finish|finished|completed|completion|deletion){_AT}", ("runtime",)),
    "team": ("team|account|project", ("queue", "namespace")),
    "name": ("job(name|id)?", ()),
    "tres": ("(alloc|req)tres", ("cpu", "memory", "nvidia.com/gpu", "requests", "pods")),
    "nvidia.com/gpu": (f"(n|num)?gpus?{_ASKED}", ("tres",)),
    "gpu_type": ("gpu(type|model)", ("tres",)),
    "cpu": (f"(n|num)?v?cpus?{_ASKED}(cores|(?P<unit>milli))?", ("tres",)),
    "memory": (f"(mem|memory|ram){_ASKED}(?P<unit>mb|mib|gb|gib)?", ("tres",)),
}
# Where several columns match, the first will do: the load is the same.
_INTERCHANGEABLE = ("name", "team")
_SUFFIXES = {"mb": "M", "mib": "Mi", "gb": "G", "gib": "Gi"}
_LINES_ABOVE_HEADER = 20


class Header(NamedTuple):
    line: int
    delimiter: str
    written: list[str]
    # By place; empty for a column that is not read.
    columns: list[str]
    # By column: the suffix of a bare number, where its name gives a unit.
    units: dict[str, str]

    @property
    def missing(self) -> list[str]:
        known = set(self.columns)
        if {"start_time", "end_time"} <= known:
            known.add("runtime")
        return [column for column in NEEDED if column not in known]


def _key(written: str) -> str:
    return re.sub(r"[\s_()\[\]#-]", "", written.lower())


def column_named(written: str) -> str:
    name = written.strip()
    return name if _RESOURCE_COLUMN.fullmatch(name) else _COLUMNS.get(_key(name), "")


def _header(line: int, delimiter: str, written: list[str]) -> Header:
    columns, keys, units = [column_named(each) for each in written], [_key(each) for each in written], {}
    for column, (pattern, rivals) in _LOOSELY_CALLED.items():
        if not {column, *rivals}.isdisjoint(columns):
            continue
        unread = [(place, key) for place, key in enumerate(keys) if not columns[place]]
        matches = [(place, match) for place, key in unread if (match := re.fullmatch(pattern, key))]
        matches = [each for each in matches if each[1][0] in (_key(column), "alloctres")] or matches
        # Several that may differ are all kept, for the reader to refuse.
        for place, match in matches[:1] if column in _INTERCHANGEABLE else matches:
            columns[place] = column
            if unit := match.groupdict().get("unit"):
                units[column] = _SUFFIXES.get(unit, unit[0])
    return Header(line, delimiter, written, columns, units)


def find_header(text: str) -> Header:
    """Of the first lines, the one most like a trace's header."""
    headers = [_header(0, ",", [])]
    for number, line in enumerate(islice(StringIO(text[:65536], newline=None), _LINES_ABOVE_HEADER), 1):
        for delimiter in ",;\t|":
            written = next(csv.reader([line.rstrip("\n")], delimiter=delimiter, skipinitialspace=True), [])
            headers.append(_header(number, delimiter, written))
    return min(headers, key=lambda header: len(header.missing))
