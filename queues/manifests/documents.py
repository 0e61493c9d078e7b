"""From the text of a file to the JSON of each object in it."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import msgspec
from msgspec import Raw

from queues.manifests import limits
from queues.manifests.errors import InputError
from queues.manifests.yaml_loading import AliasBudget, UndefinedAlias, line_at, load_yaml, shift_lines, too_deep

_BYTES_AT_A_TIME = 1 << 17
_UNINDENTED = re.compile(rb"\n(?=[^ \t\r\n#])")
_SEPARATOR = re.compile(rb"(?:---|\.\.\.)(?=\s|\Z)")
_KUBECTL_NOTICE = re.compile(
    rb"(?:Warning: |[EWI]\d{4} \d\d:|Error from server|error: |No resources found|%YAML )[^\n]*"
)
_KEY = re.compile(rb"(\w+):(?=\s|\Z)")
_TABLE_HEADER = re.compile(rb"^(?:NAMESPACE|NAME)(?: {2,}[A-Z][A-Z/()-]*(?: [A-Z/()-]+)*)+ *\r?$", re.MULTILINE)
_DESCRIPTION = re.compile(rb"Name: {2,}\S+\r?\n(?:Namespace|Labels):")
_OPENS_AS_JSON = re.compile(rb"\s*[{\[]")
_BLANK = re.compile(rb"\s*\Z")
_FIRST_ENTRY = re.compile(rb"items:\s*?\n( *- )")
_JSON_OFFSET = re.compile(r"\(byte (\d+)\)")

Span = tuple[int, int]


class _List(msgspec.Struct):
    kind: Any = None
    items: list[Raw] | None = None


class _Part(msgspec.Struct):
    """One document of a file, as the byte ranges of its unindented blocks."""

    blocks: list[Span] = []
    keys: dict[bytes, int] = {}


def as_utf8(data: bytes) -> bytes:
    encoding = json.detect_encoding(data)
    try:
        return data if encoding == "utf-8" else data.decode(encoding).encode()
    except UnicodeError:
        raise InputError(f"is not valid {encoding.upper().removesuffix('-SIG')} text: was it cut short?") from None


def read_documents(data: bytes, progress: Callable[[float], None], budget: AliasBudget) -> Iterator[Raw | bytes]:
    """Every object of a YAML or JSON text, with Lists unpacked."""
    data = as_utf8(data)
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    if _TABLE_HEADER.search(data, 0, 4096) or _DESCRIPTION.match(data):
        raise InputError("is the table or description that kubectl prints for people; run `kubectl get` with `-o yaml`")
    for part in _parts(data):
        start, end = part.blocks[0][0], part.blocks[-1][1]
        if _OPENS_AS_JSON.match(data, start, end) and (items := _json_items(data, part)) is not None:
            for index in range(0, len(items), 1000):
                progress((start + (end - start) * index / len(items)) / len(data))
                yield from items[index : index + 1000]
        else:
            yield from _yaml_items(data, part, progress, budget)


def list_items(text: Raw | bytes) -> list[Raw] | None:
    """The objects in a List or a JSON array; None for any other object."""
    try:
        content: _List | list[Raw] = msgspec.json.decode(text, type=_List | list[Raw])
    except msgspec.ValidationError:
        raise InputError("must be a list", field="items") from None
    except RecursionError:
        raise too_deep() from None
    if isinstance(content, list):
        return content
    return content.items or [] if _is_list(content.kind) else None


def _is_list(kind: object) -> bool:
    return isinstance(kind, str) and kind.endswith("List")


def _block_starts(data: bytes) -> Iterator[int]:
    yield 0
    for count, match in enumerate(_UNINDENTED.finditer(data)):
        if count > limits.MAX_UNINDENTED_LINES:
            raise InputError(f"has more than {limits.MAX_UNINDENTED_LINES:,} lines that are not indented")
        yield match.end()
    yield len(data)


def _parts(data: bytes) -> Iterator[_Part]:
    """Split at `---`, and also where the outputs of two commands were appended with nothing between them."""
    part = _Part()
    for start, end in pairwise(_block_starts(data)):
        if notice := _KUBECTL_NOTICE.match(data, start, end):
            start = notice.end()
        separator = _SEPARATOR.match(data, start, end)
        key = _KEY.match(data, start, end)
        repeats = key is not None and key[1] == next(iter(part.keys), None) and b"kind" in part.keys
        follows_json = data[start : start + 1] == b"{" and data[max(0, start - 8) : start].rstrip().endswith(b"}")
        if part.blocks and (separator or repeats or follows_json):
            yield part
            part = _Part()
        if separator:
            start = separator.end()
        if key:
            if key[1] in part.keys:
                problem = f"`{key[1][:63].decode()}` comes a second time: is a `---` missing before another object?"
                raise InputError(f"line {line_at(data, start)}: {problem}")
            part.keys[key[1]] = start
        if part.blocks or not _BLANK.match(data, start, end):
            part.blocks.append((start, end))
    if part.blocks:
        yield part


def _text(data: bytes, blocks: list[Span]) -> bytes:
    if all(before[1] == after[0] for before, after in pairwise(blocks)):
        return data[blocks[0][0] : blocks[-1][1]]
    return b"".join(data[start:end] for start, end in blocks)


def _json_items(data: bytes, part: _Part) -> list[Raw] | None:
    """None where the text is not JSON; it may still be YAML in flow style."""
    text = _text(data, part.blocks)
    try:
        items = list_items(text)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        if "truncated" in str(error):
            raise InputError("ends in the middle of its JSON: the dump was cut short") from None
        if len(text) > limits.MAX_YAML_DOCUMENT_BYTES and (offset := _JSON_OFFSET.search(str(error))):
            raise InputError(f"line {line_at(data, part.blocks[0][0] + int(offset[1]))}: is not valid JSON") from None
        return None
    return [Raw(text)] if items is None else items


def _yaml_items(data: bytes, part: _Part, progress: Callable[[float], None], budget: AliasBudget) -> Iterator[bytes]:
    if b"items" in part.keys and b"kind" not in part.keys:
        raise InputError("has `items` but not the `kind: List` that follows them: the dump was cut short")
    done = 0
    try:
        for batch in _batches(data, part):
            progress(batch[0][0] / len(data))
            for item in _load_items(data, batch, budget):
                done += 1
                yield _as_json(item)
    except UndefinedAlias:
        # Its anchor may be in an earlier batch.
        yield from map(_as_json, _load_items(data, part.blocks, budget)[done:])


def _batches(data: bytes, part: _Part) -> Iterator[list[Span]]:
    """A large List, some entries at a time: loaded whole, it takes ten times its size in memory."""
    large = part.blocks[-1][1] - part.blocks[0][0] > _BYTES_AT_A_TIME
    first = _FIRST_ENTRY.match(data, part.keys[b"items"]) if large and b"items" in part.keys else None
    if first is None:
        yield part.blocks
        return
    start = first.start(1)
    end = min((at for at in part.keys.values() if at > start), default=part.blocks[-1][1])
    blocks = ((max(low, start), high) for low, high in part.blocks if high > start and low < end)
    batch: list[Span] = []
    for low, high in blocks:
        # Where the entries are indented, one block holds them all.
        while (cut := data.find(b"\n" + first[1], low + _BYTES_AT_A_TIME, high)) >= 0:
            yield [*batch, (low, cut + 1)]
            batch, low = [], cut + 1
        if batch and low - batch[0][0] > _BYTES_AT_A_TIME and data.startswith(first[1], low):
            yield batch
            batch = []
        batch.append((low, high))
    yield batch


def _load_items(data: bytes, blocks: list[Span], budget: AliasBudget) -> list[Any]:
    try:
        content = load_yaml(_text(data, blocks), budget)
    except InputError as error:
        raise type(error)(shift_lines(error.problem, line_at(data, blocks[0][0]) - 1)) from None
    if isinstance(content, dict) and _is_list(content.get("kind")) and isinstance(content.get("items"), list):
        content = content["items"]
    return [item for item in (content if isinstance(content, list) else [content]) if item is not None]


def _as_json(item: object) -> bytes:
    try:
        return msgspec.json.encode(item)
    except TypeError:
        raise InputError("has a key that is not text; put keys such as `on` or `no` in quotes") from None
    except ValueError:
        raise InputError("has a number or a character that JSON cannot hold") from None
    except RecursionError:
        raise too_deep() from None
