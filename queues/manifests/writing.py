"""Objects as YAML that kubectl reads back unchanged."""

import re
from collections.abc import Iterable
from typing import Any

import yaml

# Text that PyYAML would leave bare, and kubectl would read as a boolean or a number.
_LOOKS_TYPED = re.compile(r"[yYnN]|0o[0-7]+|[-+]?[0-9_.]+[eE][-+]?[0-9]+")


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.Node:
    style = "|" if "\n" in text else '"' if _LOOKS_TYPED.fullmatch(text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _represent_text)


def to_yaml(documents: Iterable[dict[str, Any]]) -> str:
    return yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
