"""One YAML document, at a bounded cost, and with errors that quote none of its text."""

import re
from dataclasses import dataclass
from typing import Any

lazy import ryaml  # it brings PyYAML with it, which JSON input need not wait for
lazy import yaml

from queues.manifests import limits
from queues.manifests.errors import InputError

# kubectl prints these two bare, and YAML 1.1 gives them a meaning of their own.
_BARE_SIGN = re.compile(rb"(?<=[:-] )(=|<<)(?=\r?$)", re.MULTILINE)
_ANCHOR = re.compile(rb"&(?<![^\s\[{,:]&)[\w-]")
_TEMPLATE_MARK = re.compile(rb"\{\{|\{%")
_STRAY_START = re.compile(rb"^ *(\t|```)", re.MULTILINE)
_POSITION = re.compile(r"\bline (\d+)")
# The loader's time grows with the square of the depth of brackets.
_BRACKETS_WORTH_CHECKING = 2_000


class UndefinedAlias(InputError):
    """The text may be only a part of its document."""


@dataclass
class AliasBudget:
    """How many values aliases may still stand for."""

    left: int = limits.MAX_ALIASED_NODES


def too_deep() -> InputError:
    return InputError(f"is nested more than {limits.MAX_NESTING} levels deep")


def line_at(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1


def shift_lines(message: str, lines: int) -> str:
    return _POSITION.sub(lambda match: f"line {int(match[1]) + lines}", message)


def load_yaml(text: bytes, budget: AliasBudget) -> Any:
    if len(text) > limits.MAX_YAML_DOCUMENT_BYTES:
        size = limits.MAX_YAML_DOCUMENT_BYTES >> 20
        raise InputError(
            f"line 1: starts a YAML document of more than {size} MiB that is not a List as kubectl writes it"
        )
    if b" =" in text or b" <<" in text:
        text = _BARE_SIGN.sub(rb'"\1"', text)
    if _ANCHOR.search(text) or text.count(b"[") + text.count(b"{") > _BRACKETS_WORTH_CHECKING:
        _check_cost(text, budget)
    try:
        return ryaml.loads(text.decode())
    except UnicodeDecodeError as error:
        raise InputError(f"line {line_at(text, error.start)}: is not UTF-8 text") from None
    except ryaml.InvalidYamlError as error:
        raise _explained(str(error), text) from None
    except ValueError, LookupError, AttributeError, TypeError, OverflowError:
        raise InputError(
            "is not valid YAML: a value reads as a date or a number but is none; put it in quotes"
        ) from None


def _explained(problem: str, text: bytes) -> InputError:
    if mark := _TEMPLATE_MARK.search(text):
        line = line_at(text, mark.start())
        if not (place := _POSITION.search(problem)) or abs(int(place[1]) - line) < 3:
            problem = f"is not valid YAML, and line {line} looks like a template: render it first"
            return UndefinedAlias(problem) if b"*" in text else InputError(problem)
    if "cannot start any token" in problem and (stray := _STRAY_START.search(text)):
        advice = "remove the Markdown fence" if stray[1] == b"```" else "indent with spaces, not tabs"
        return InputError(f"is not valid YAML: line {line_at(text, stray.start())}: {advice}")
    # What follows a `*`, `&` or `!` may be a password that lacks its quotes.
    if quoted := re.fullmatch(r"(.* (alias|anchor|tag)) '(.*)'", problem, re.DOTALL):
        sign = {"alias": "*", "anchor": "&", "tag": ""}[quoted[2]]
        line = line_at(text, max(0, text.rfind(f"{sign}{quoted[3]}".encode())))
        return (UndefinedAlias if sign == "*" else InputError)(f"is not valid YAML: line {line}: {quoted[1]}")
    return InputError(f"is not valid YAML: {problem}")


def _check_cost(text: bytes, budget: AliasBudget) -> None:
    """Count before loading: the loader expands merge keys itself, and cannot be stopped."""
    sizes: dict[str | None, int] = {}
    # The anchor of each open collection, and the count when it opened.
    opened: list[tuple[str | None, int]] = []
    count = 0
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            if isinstance(event, yaml.ScalarEvent):
                # A long text costs as much as many values.
                sizes[event.anchor] = 1 + len(event.value) // 20
                count += sizes[event.anchor]
            elif isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, count))
                sizes[event.anchor] = limits.MAX_ALIASED_NODES + 1  # within itself, it has no end
                count += 1
                if len(opened) > limits.MAX_NESTING:
                    raise too_deep()
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, start = opened.pop()
                sizes[anchor] = count - start
            elif isinstance(event, yaml.AliasEvent):
                count += sizes.get(event.anchor, 0)
                budget.left -= sizes.get(event.anchor, 0)
                if budget.left < 0:
                    raise InputError(f"its YAML aliases expand to more than {limits.MAX_ALIASED_NODES:,} values")
    # What could not be counted must not be loaded: the loader may get further than this parser did.
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):
            raise too_deep() from None
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _explained(f"line {line}: {error.problem}", text) from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"line {line_at(text, error.position)}: is not UTF-8 text, or has a control code") from None
