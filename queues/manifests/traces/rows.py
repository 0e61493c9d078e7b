"""A Workload for each row of a trace."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from io import StringIO
from itertools import islice
from typing import Any, cast
from unicodedata import combining, normalize
from zlib import crc32

from queues.manifests import limits
from queues.manifests.decoding import Document
from queues.manifests.dump import Objects
from queues.manifests.errors import InputError, listing, refuse_unless
from queues.manifests.quantities import (
    NANO,
    is_bytes,
    parse_amounts,
    parse_quantity,
    to_quantity,
    to_units,
)
from queues.manifests.schema.annotations import RUNTIME
from queues.manifests.schema.base import NAME_PATTERN
from queues.manifests.schema.kubernetes import PriorityClass
from queues.manifests.schema.kueue import GROUP, WorkloadPriorityClass
from queues.manifests.traces import slurm
from queues.manifests.traces.header import NEEDED, NOT_RESOURCES, OPTIONAL, Header, column_named, find_header
from queues.manifests.traces.stand_in import GPU_TYPE, Job
from queues.manifests.traces.times import SECONDS, day_comes_first, is_relative, parse_runtime, parse_time, with_unit

# To ignore a column like these would change the answer.
_BEARS_ON_QUOTA = re.compile(r"cpu|gpu|mem(?!b|o\b)|prio|replica|namespace", re.IGNORECASE)
_COUNTS_PODS = re.compile(r"(n|num|alloc|req)?[\s_-]?(nodes|workers|instances)([\s_-]?(count|num))?", re.IGNORECASE)
_REPEATS_TRES = re.compile(r"cpu|gpu|mem|nodes", re.IGNORECASE)
_SLURM_STEP = re.compile(r"[0-9_+]+\.(batch|extern)")
_DATE_IN_DIGITS = re.compile(r"20[0-9]{2}(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])([0-9]{4})?")
_NEEDS = (
    "A trace has a row for each job, with submit_time (a date, or seconds), runtime (or runtime_hours, or start_time "
    "and end_time), what it asks (gpu, cpu, memory) and, if queues come with it, its LocalQueue (queue)"
)
_TIMES = ("submit_time", "start_time", "end_time")
_SLASHED_YEAR = re.compile(r"/[0-9]{1,2}/[0-9]{4}")
_NO_TIME = {"", "unknown", "none", "null", "nan"}


class TraceReader:
    """Reads the traces of one input. `objects` has the queues and priority classes that their rows name."""

    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self.warnings: list[str] = []
        self.has_queues = bool(objects.manifests("ClusterQueue") or objects.manifests("LocalQueue"))
        # Kept only where queues must be made up for them.
        self.jobs: list[Job] = []
        self._names = set(objects.by_kind.get("Workload", ()))
        self._namespaces: dict[str, list[str]] = defaultdict(list)
        for queue in objects.manifests("LocalQueue"):
            self._namespaces[queue.name].append(queue.namespace)

    def workloads(self, source: str, text: str) -> Iterator[Document]:
        if not text.strip():
            raise InputError("is empty")
        header = find_header(text)
        self._check(source, header)
        times, untimed = [], 0
        written = (row.get(column, "") for _, row in _rows(text, header) for column in _TIMES)
        read_time = partial(parse_time, day_first=day_comes_first(written) if _SLASHED_YEAR.search(text) else None)
        for line, row in _rows(text, header):
            if _never_ran(row):
                untimed += 1
                continue
            try:
                yield self._workload(row, len(self._names) + 1, read_time)
            except InputError as error:
                raise error.within(source, f"line {line}") from None
            times.append(row["submit_time"])
        if not times:
            raise InputError("has a header but no jobs" + (" that both start and end" if untimed else ""))
        if all(SECONDS.fullmatch(time) and 40_000 <= float(time) < 55_000 for time in times):
            raise InputError("looks like a spreadsheet's day numbers: save it as dates", field="submit_time")
        if all(map(_DATE_IN_DIGITS.fullmatch, times)):
            raise InputError(f"{times[0]} may be a date or seconds: write dates as 2026-01-31", field="submit_time")
        if untimed:
            self.warnings.append(
                f"{source}: {untimed:,} of {untimed + len(times):,} jobs never ran or have not ended, "
                "and are left out, so the load is understated"
            )

    def _check(self, source: str, header: Header) -> None:
        if missing := [column for column in header.missing if column != "queue" or self.has_queues]:
            raise InputError(f"is not a job trace: its header has no {' or '.join(missing)} column. {_NEEDS}")
        read = [column for column in header.columns if column]
        if repeated := next((column for column in read if read.count(column) > 1), None):
            names = [
                name.strip()[:63] for name, each in zip(header.written, header.columns, strict=True) if each == repeated
            ]
            raise InputError(f"has more than one {repeated} column: keep one of {listing(names)}")
        # Which label tells the types apart is for the flavors to say, where there are any.
        unread = ("", "gpu_type") if self.has_queues else ("",)
        ignored = [
            name.strip()[:63] for name, each in zip(header.written, header.columns, strict=True) if each in unread
        ]
        doubtful = [name for name in ignored if not ("tres" in read and _REPEATS_TRES.search(name))]
        if strays := list(filter(_BEARS_ON_QUOTA.search, doubtful)):
            known = ", ".join((*OPTIONAL, "cpu", "memory", "gpu"))
            raise InputError(
                f"is not read, and may bear on the answer: remove it, or make it one of {known}"
                + (f". The same goes for {listing(strays[1:])}" if len(strays) > 1 else ""),
                field=f"column {strays[0]}",
            )
        if "pods" not in read and (count := next(filter(_COUNTS_PODS.fullmatch, doubtful), None)):
            raise InputError(
                "may multiply what a job asks: call it pods if requests are for each, or remove it if they are totals",
                field=f"column {count}",
            )
        if not set(read) - {*NOT_RESOURCES} and {"requests", "tres"}.isdisjoint(read):
            raise InputError("needs a column for what the jobs ask: cpu, memory, gpu, a resource's name, or requests")
        if any(ignored):
            self.warnings.append(f"{source}: columns that are not read: {listing(list(filter(None, ignored)))}")

    def _workload(self, row: dict[str, str], serial: int, time: Callable[[str], datetime]) -> Document:
        def cell(column: str, parse: Callable[[str], Any], default: Any = None) -> Any:
            if row.get(column) == "" and column in NEEDED:
                raise InputError("is empty", field=column)
            try:
                return parse(row[column]) if row.get(column) else default
            except ValueError as error:
                raise InputError(str(error), field=column) from None

        row |= cell("tres", slurm.columns_of, {})
        submitted, runtime, pods = cell("submit_time", time), cell("runtime", parse_runtime), cell("pods", _pods, 1)
        if _SLURM_STEP.fullmatch(row.get("name", "")):
            raise InputError("is a step of a Slurm job, which would count twice: export with sacct -X", field="name")
        if runtime is None:
            runtime = int((cell("end_time", time) - cell("start_time", time)).total_seconds())
            refuse_unless(runtime >= 0, "end_time", "is before its start")
            same_clock = is_relative(row["start_time"]) == is_relative(row["end_time"])
            refuse_unless(
                same_clock, "start_time", "and end_time must both be dates, or both count from the trace's start"
            )
        team, gpu_type = cell("namespace", _name, "") or cell("team", _label, ""), cell("gpu_type", _gpu_type, "")
        namespace, queue = cell("queue", lambda text: self._queue(text, team), (team or "default", "main"))
        requests = cell("requests", _requests, {})
        for resource in [column for column in row if column not in NOT_RESOURCES]:
            requests |= cell(resource, lambda text: _request(resource, parse_quantity(text)), {})  # noqa: B023
        if not self.has_queues:
            self.jobs.append(Job(namespace, queue, gpu_type, int(submitted.timestamp()), runtime, pods, requests))
        pod = {
            "containers": [{"name": "main", "resources": {"requests": requests}}],
            "nodeSelector": cell("node_selector", _labels, {}) | ({GPU_TYPE: gpu_type} if gpu_type else {}),
            "tolerations": [{"key": key, "operator": "Exists"} for key in cell("tolerations", _words, ())],
        }
        metadata = {
            "name": self._unused_name(namespace, row.get("name", ""), serial),
            "namespace": namespace,
            # Kueue breaks ties by uid, so jobs of the same second keep the order of their rows.
            "uid": f"trace-{serial:07d}",
            "creationTimestamp": submitted,
            "annotations": {RUNTIME: f"{runtime}s"},
        }
        pod_set = {"name": "main", "count": pods, "template": {"spec": pod}}
        spec = {"queueName": queue, "podSets": [pod_set], **cell("priority", self._priority, {"priority": 0})}
        return {"apiVersion": f"{GROUP}/v1beta2", "kind": "Workload", "metadata": metadata, "spec": spec}

    def _queue(self, text: str, namespace: str) -> tuple[str, str]:
        prefix, _, name = text.rpartition("/")
        if prefix and namespace not in ("", prefix):
            raise ValueError(f"names the namespace {_name(prefix)}, but the row's is {namespace}")
        candidates = [_name(prefix or namespace)] if prefix or namespace else self._namespaces.get(name, ["default"])
        if len(candidates) > 1:
            raise ValueError(f"there is a LocalQueue {name} in {listing(sorted(candidates))}: write NAMESPACE/{name}")
        return candidates[0], _name(name)

    def _priority(self, text: str) -> Document:
        if (number := _integer(text)) is not None:
            return {"priority": number}
        for kind in (WorkloadPriorityClass, PriorityClass):
            if found := self.objects.find(kind.__name__, text):
                reference = {"group": kind.group, "kind": kind.__name__, "name": text}
                return {"priority": cast(PriorityClass, found.value).value, "priorityClassRef": reference}
        raise ValueError(f"{text[:40]!r} is neither a whole number nor a priority class in the input")

    def _unused_name(self, namespace: str, written: str, serial: int) -> str:
        name = _slug(written) or f"job-{serial}"
        while (namespace, name) in self._names:
            name += f"-{serial}"
        self._names.add((namespace, name))
        return name


def _rows(text: str, header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    lines = islice(StringIO(text, newline=None), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
    width = max(place for place, name in enumerate(header.written, 1) if name.strip())
    try:
        for cells in reader:
            line, values = header.line + reader.line_num, [cell.strip() for cell in cells]
            if not any(values) or cells == header.written:
                continue
            if len(values) < width or any(values[width:]):
                raise InputError(f"has {len(values)} values, and the header {width}", subject=f"line {line}")
            row = {column: value for column, value in zip(header.columns, values, strict=False) if column}
            yield line, row | {column: with_unit(row[column], unit) for column, unit in header.units.items()}
    except csv.Error as error:
        raise InputError(f"is not valid CSV: {error}", subject=f"line {header.line + reader.line_num}") from None


def _never_ran(row: dict[str, str]) -> bool:
    times = () if "runtime" in row else (row["start_time"], row["end_time"])
    return any(each.lower() in _NO_TIME for each in times) or row.get("tres") == ""


def _slug(text: str) -> str:
    letters = "".join(each for each in normalize("NFKD", text[:400]) if not combining(each))
    return re.sub(r"[^a-z0-9.]+", "-", letters.lower())[:200].strip("-.")


def _label(text: str) -> str:
    """Fit for a namespace or a label's value. Where letters are lost, a checksum keeps different names apart."""
    label = _slug(text).replace(".", "-")
    if len(label) > 63 or any(each.isalnum() and not _slug(each) for each in text[:400]):
        return f"{label[:54]}-{crc32(text.encode()):08x}".lstrip("-")
    return label or _name(text)


def _gpu_type(text: str) -> str:
    if re.search(r"[|,;]", text):
        raise ValueError(f"{text[:40]!r} names several types: keep one, or give queues and a node_selector")
    return _label(text)


def _name(text: str) -> str:
    if not text or not re.match(NAME_PATTERN, text):
        raise ValueError(f"{text[:40]!r} is not a valid name: use lower-case letters, digits, '-' and '.'")
    return text


def _integer(text: str) -> int | None:
    """Data frames write whole numbers as `4.0`. Three zeros may be thousands."""
    match = re.fullmatch(r"([+-]?[0-9]{1,10})(?:\.00?)?", text)
    return int(match[1]) if match and abs(int(match[1])) < 2**31 else None


def _pods(text: str) -> int:
    count = _integer(text) or 0
    if not 0 < count <= limits.MAX_REPLICAS:
        raise ValueError(f"{text[:40]!r} is not a whole number from 1 to {limits.MAX_REPLICAS:,}")
    return count


def _request(resource: str, nanos: int) -> dict[str, str]:
    if nanos < 0 or resource == "pods":
        raise ValueError("must not be negative" if nanos < 0 else "cannot ask for pods: use the pods column")
    if is_bytes(resource) and 0 < nanos < 2**20 * NANO:
        raise ValueError(f"{resource} would be {nanos // NANO:,} bytes: give a unit, as in 64Gi or 512Mi")
    return {resource: to_quantity(resource, to_units(resource, nanos))} if nanos else {}


def _words(text: str) -> list[str]:
    return [word for word in re.split(r"[\s,;]+", text) if word]


def _requests(text: str) -> dict[str, str]:
    amounts = parse_amounts(",".join(_words(text))).items()
    return {
        name: amount for key, nanos in amounts for name, amount in _request(column_named(key) or key, nanos).items()
    }


def _labels(text: str) -> dict[str, str]:
    pairs = [word.partition("=") for word in _words(text)]
    if not all(key and equals for key, equals, _ in pairs):
        raise ValueError(f"{text[:40]!r} is not a list such as zone=a,gpu=h100")
    return {key: value for key, _, value in pairs}
