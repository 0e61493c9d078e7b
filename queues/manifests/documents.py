"""From the text of a file to the JSON of each object in it."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import msgspec
import ryaml
from msgspec import Raw

from queues.manifests import limits
from queues.manifests.errors import InputError

_ITEMS_AT_A_TIME = 50
_UNINDENTED = re.compile(rb"\n(?=[^ \t\r\n#])")
_SEPARATOR = re.compile(rb"(?:---|\.\.\.)(?=\s|\Z)")
_KUBECTL_NOTICE = re.compile(rb"(?:Warning: |[EWI]\d{4} \d\d:|Error from server|error: |No resources found)[^\n]*")
_KEY = re.compile(rb"(\w+):(?=\s|\Z)")
_TABLE_HEADER = re.compile(rb"\s*(?:NAMESPACE|NAME)(?: {2,}[A-Z][A-Z /()-]*)+\r?\n")
_OPENS_AS_JSON = re.compile(rb"\s*[{\[]")
_BLANK = re.compile(rb"\s*\Z")
# kubectl prints these two bare, and YAML 1.1 gives them a meaning of their own.
_BARE_SIGN = re.compile(rb"(?<=[:-] )(=|<<)(?=\r?$)", re.MULTILINE)
_ANCHOR = re.compile(rb"&(?<![^\s\[{,]&)[\w-]")
_TEMPLATE_MARK = re.compile(rb"\{\{|\{%")
_POSITION = re.compile(r"\bline (\d+)")


class _List(msgspec.Struct):
    kind: Any = None
    items: list[Raw] | None = None


@dataclass
class _Part:
    """One document of a file, as the byte ranges of its unindented blocks."""

    blocks: list[tuple[int, int]] = field(default_factory=list)
    keys: list[bytes] = field(default_factory=list)


def read_documents(data: bytes, progress: Callable[[float], None]) -> Iterator[Raw | bytes]:
    """Every object of a YAML or JSON text, with Lists unpacked."""
    encoding = json.detect_encoding(data)
    if encoding != "utf-8":
        try:
            data = data.decode(encoding).encode()
        except UnicodeError:
            raise InputError(f"is not valid {encoding.upper()} text: was it cut short?") from None
    if _TABLE_HEADER.match(data):
        raise InputError("is the table that `kubectl get` prints; run it again with `-o yaml`")
    for part in _parts(data):
        start, end = part.blocks[0][0], part.blocks[-1][1]
        if _OPENS_AS_JSON.match(data, start, end) and (items := _json_items(data, part)) is not None:
            for index in range(0, len(items), 1000):
                progress((start + (end - start) * index / len(items)) / len(data))
                yield from items[index : index + 1000]
        else:
            yield from _yaml_items(data, part, progress)


def _parts(data: bytes) -> Iterator[_Part]:
    """Split at `---`, and also where the outputs of two commands were appended with nothing between them."""
    part = _Part()
    starts = [0, *(match.end() for match in _UNINDENTED.finditer(data)), len(data)]
    for start, end in pairwise(starts):
        if notice := _KUBECTL_NOTICE.match(data, start, end):
            start = notice.end()
        separator = _SEPARATOR.match(data, start, end)
        key = _KEY.match(data, start, end)
        repeats = key is not None and part.keys[:1] == [key[1]]
        follows_json = data[start : start + 1] == b"{" and data[max(0, start - 3) : start].rstrip().endswith(b"}")
        if part.blocks and (separator or repeats or follows_json):
            yield part
            part = _Part()
        if separator:
            start = separator.end()
        if key:
            if key[1] in (b"kind", b"items") and key[1] in part.keys:
                raise InputError(f"line {_line_at(data, start)}: a second object starts with no `---` before it")
            part.keys.append(key[1])
        if part.blocks or not _BLANK.match(data, start, end):
            part.blocks.append((start, end))
    if part.blocks:
        yield part


def _text(data: bytes, blocks: list[tuple[int, int]]) -> bytes:
    if all(before[1] == after[0] for before, after in pairwise(blocks)):
        return data[blocks[0][0] : blocks[-1][1]]
    return b"".join(data[start:end] for start, end in blocks)


def _line_at(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1


def _json_items(data: bytes, part: _Part) -> list[Raw] | None:
    """None where the text is not JSON; it may still be YAML in flow style."""
    text = _text(data, part.blocks)
    try:
        content = msgspec.json.decode(text, type=_List | list[Raw])
    except msgspec.ValidationError:
        raise InputError("must be a list", field="items") from None
    except RecursionError:
        raise _too_deep() from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        if "truncated" in str(error):
            raise InputError("ends in the middle of its JSON: the dump was cut short") from None
        return None
    if isinstance(content, list):
        return content
    return content.items or [] if _is_list(content.kind) else [Raw(text)]


def _is_list(kind: object) -> bool:
    return isinstance(kind, str) and kind.endswith("List")


def _yaml_items(data: bytes, part: _Part, progress: Callable[[float], None]) -> Iterator[bytes]:
    if b"items" in part.keys and b"kind" not in part.keys:
        raise InputError("has `items` but not the `kind: List` that follows them: the dump was cut short")
    entries = [block for block in part.blocks if data[block[0] : block[0] + 2] == b"- "]
    start, end = part.blocks[0][0], part.blocks[-1][1]
    if b"items" in part.keys and len(entries) > _ITEMS_AT_A_TIME and not _ANCHOR.search(data, start, end):
        # Loaded whole, a large List takes ten times its size in memory.
        batches = [entries[index : index + _ITEMS_AT_A_TIME] for index in range(0, len(entries), _ITEMS_AT_A_TIME)]
    else:
        batches = [part.blocks]
    for batch in batches:
        progress(batch[0][0] / len(data))
        try:
            content = load_yaml(_text(data, batch))
        except InputError as error:
            above = _line_at(data, batch[0][0]) - 1
            raise InputError(_shift_lines(error.problem, above)) from None
        if isinstance(content, dict) and _is_list(content.get("kind")):
            content = content.get("items") or []
        for item in content if isinstance(content, list) else [content]:
            if item is not None:
                yield _as_json(item)


def _shift_lines(message: str, lines: int) -> str:
    return _POSITION.sub(lambda match: f"line {int(match[1]) + lines}", message)


def _as_json(item: object) -> bytes:
    try:
        return msgspec.json.encode(item)
    except TypeError:
        raise InputError("has a key that is not text; put keys such as `on` or `no` in quotes") from None
    except RecursionError:
        raise _too_deep() from None


def _too_deep() -> InputError:
    return InputError(f"is nested more than {limits.MAX_NESTING} levels deep")


def load_yaml(text: bytes) -> Any:
    """One YAML document, with the cost of its aliases bounded."""
    if b" =" in text or b" <<" in text:
        text = _BARE_SIGN.sub(rb'"\1"', text)
    if b"[" * limits.MAX_NESTING in text:
        raise _too_deep()
    try:
        content = ryaml.loads(text.decode())
    except UnicodeDecodeError as error:
        raise InputError(f"line {_line_at(text, error.start)}: is not UTF-8 text") from None
    except (ryaml.InvalidYamlError, ValueError) as error:
        if mark := _TEMPLATE_MARK.search(text):
            line = _line_at(text, mark.start())
            raise InputError(f"is not valid YAML, and line {line} looks like a template: render it first") from None
        raise InputError(f"is not valid YAML: {error}") from None
    if _ANCHOR.search(text):
        _check_expansion(content, limits.MAX_ALIASED_NODES + len(text))
    return content


def _check_expansion(content: object, budget: int) -> None:
    pending = [(content, 0)]
    while pending:
        node, depth = pending.pop()
        children = list(node.values()) if isinstance(node, dict) else node if isinstance(node, list) else []
        # A long text that is aliased often costs as much as many nodes.
        budget -= len(node) // 20 if isinstance(node, str) else len(children)
        if budget < 0:
            raise InputError(f"its YAML aliases expand to more than {limits.MAX_ALIASED_NODES:,} values")
        if depth > limits.MAX_NESTING:
            raise _too_deep()
        pending.extend((child, depth + 1) for child in children)
