"""A scenario's YAML as text: where an error is in it, and its comments."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import yaml

from queues.manifests.errors import InputError

_LARGEST_LOCATED = 500_000  # characters


def with_comments(new: str, old: str) -> str:
    """`new` is `old` written afresh. A comment goes back beside its field, or to the nearest that is left."""
    if new and "#" in old and len(old) <= _LARGEST_LOCATED:
        # JSON may not scan as YAML, and a comment inside a value that runs over lines would change it.
        with suppress(yaml.YAMLError):
            text = _commented(new, old)
            return text if list(yaml.safe_load_all(text)) == list(yaml.safe_load_all(new)) else new
    return new


def _commented(new: str, old: str) -> str:
    documents = list(yaml.compose_all(new))
    written = [node for node in yaml.compose_all(old) if isinstance(node, yaml.MappingNode)]
    fields = [(line, number, path) for number, node in enumerate(written) for line, path in _fields(node, [])]
    lines, above = new.splitlines(), defaultdict(list)
    for at, comment, is_alone in _comments(old):
        place = len(lines)
        if field := next((each for each in fields if each[0] >= at), None):
            place = _descend(documents[min(field[1], len(documents) - 1)], field[2])[1]
        if field and field[0] == at and not is_alone:
            lines[place] += f"  {comment}"
        else:
            above[place].append(comment)
    return "".join(
        f"{text}\n"
        for place, line in enumerate([*lines, ""])
        for text in [*(" " * (len(line) - len(line.lstrip())) + each for each in above[place]), line]
    )[:-1]


def _comments(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each with its line, and whether it has that to itself. They are what lies between tokens."""
    end = 0
    for token in yaml.scan(text):
        assert token.start_mark and token.end_mark
        for found in re.compile("#.*").finditer(text, end, token.start_mark.index):
            before = text[: found.start()]
            yield before.count("\n"), found[0].rstrip(), not before.rpartition("\n")[2].strip()
        end = max(end, token.end_mark.index)


def _fields(node: yaml.Node, path: list[str]) -> Iterator[tuple[int, list[str]]]:
    """The line and path of each key and item, in the order of the text. An alias is not followed."""
    if isinstance(node, yaml.CollectionNode):
        is_map = isinstance(node, yaml.MappingNode)
        for index, each in enumerate(node.value):
            head, value = each if is_map else (each, each)
            inner = [*path, str(head.value if is_map else index)]
            if head.start_mark.index >= node.start_mark.index:
                yield head.start_mark.line, inner
                yield from _fields(value, inner) if value.start_mark.index >= head.start_mark.index else ()


def line_of(error: InputError, text: str) -> int | None:
    """Where in a scenario's text an error is, counting from 1."""
    message = str(error)
    if stated := re.search(r"\bline (\d+)", message):
        return int(stated[1])
    try:
        documents = list(yaml.compose_all(text, yaml.CSafeLoader)) if len(text) <= _LARGEST_LOCATED else []
    except yaml.YAMLError:
        return None
    for node in documents:
        kind, name = (_scalar(node, path) for path in (["kind"], ["metadata", "name"]))
        if kind and (found := re.search(rf"\b{re.escape(kind)} ?(?:\S+/)?{re.escape(name)}: (\S+)", message)):
            return _descend(node, re.findall(r"(?<=\[)[^\]]+|[^.\[\]:]+", found[1]))[1] + 1
    return None


def _scalar(node: yaml.Node, path: list[str]) -> str:
    value = _descend(node, path)[0].value
    return value if isinstance(value, str) else ""


def _descend(node: yaml.Node, path: list[str]) -> tuple[yaml.Node, int]:
    """As far along the path as the text goes, and the line of the last key on the way."""
    line = node.start_mark.line
    for part in path:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        if pair := next((each for each in pairs if each[0].value == part), None):
            node, line = pair[1], pair[0].start_mark.line
        elif isinstance(node, yaml.SequenceNode) and part.isdecimal() and int(part) < len(node.value):
            node = node.value[int(part)]
            line = node.start_mark.line
        else:
            break
    return node, line
