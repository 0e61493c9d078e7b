"""Typing slips in the parts of an object whose unknown fields are otherwise ignored, such as a pod's spec."""

import difflib
from functools import lru_cache
from typing import Any

from msgspec import Struct

from queues.manifests.errors import InputError

# So common that no time is spent on comparing them.
_UNREAD = frozenset({"image", "command", "args", "env", "restartPolicy", "selector", "suspend", "backoffLimit"})


@lru_cache(maxsize=4096)
def meant(name: str, fields: tuple[str, ...]) -> str | None:
    """The field that a name is a slip for."""
    by_lower_case = {field.lower(): field for field in fields}
    close = difflib.get_close_matches(name[:63].lower(), by_lower_case, n=1, cutoff=0.85)
    return by_lower_case[close[0]] if close else None


def refuse_slips(value: object, written: Any, path: str) -> None:
    """`value` is what was read from `written`. kubectl refuses such a field too, and ignoring it changes answers."""
    if isinstance(value, Struct) and isinstance(written, dict):
        fields = value.__struct_encode_fields__
        for name, each in written.items():
            if name in fields:
                if isinstance(each, dict | list):
                    refuse_slips(getattr(value, value.__struct_fields__[fields.index(name)]), each, f"{path}.{name}")
            elif name not in _UNREAD and (field := meant(name, fields)) and field not in written:
                raise InputError(f"is not a known field: did you mean {field}?", field=f"{path}.{name[:63]}")
    elif isinstance(value, tuple) and isinstance(written, list):
        for index, (item, each) in enumerate(zip(value, written, strict=True)):
            refuse_slips(item, each, f"{path}[{index}]")
    elif isinstance(value, dict) and isinstance(written, dict):
        for name, item in value.items():
            refuse_slips(item, written.get(name), f"{path}.{name}")
