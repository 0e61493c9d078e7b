"""What a Slurm job held, from `sacct`'s AllocTRES or ReqTRES."""

import re

from queues.manifests.quantities import NANO, parse_quantity

_GPUS, _TYPED = "gres/gpu", "gres/gpu:"
_MEMORY = re.compile(r"([0-9]{1,15}(?:\.[0-9]{1,9})?)([KMGTP]?)")
_COUNT = re.compile(r"[0-9]{1,9}")


def columns_of(tres: str) -> dict[str, str]:
    """A trace's own columns. Slurm gives the whole job's totals, so each Node becomes a pod with an equal part."""
    pairs = [word.strip().partition("=") for word in tres.split(",")]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError(f"{tres[:40]!r} is not a list such as cpu=8,gres/gpu=2,mem=64G,node=1")
    held = {name: value for name, _, value in pairs}
    typed = {name.removeprefix(_TYPED): _count(held, name) for name in held if name.startswith(_TYPED)}
    pods = _count(held, "node") or 1
    if not (memory := _MEMORY.fullmatch(held.get("mem", "0"))):
        raise ValueError(f"mem={held['mem'][:40]} is not an amount such as 64G")
    totals = {
        "cpu": 1000 * _count(held, "cpu"),
        "memory": parse_quantity(f"{memory[1]}{memory[2] or 'M'}i") // NANO,  # Slurm's units are binary
        "nvidia.com/gpu": _count(held, _GPUS) or sum(typed.values()),
    }
    columns = {name: f"{-(-total // pods)}{'m' * (name == 'cpu')}" for name, total in totals.items()}
    return columns | {"pods": str(pods)} | ({"gpu_type": next(iter(typed))} if len(typed) == 1 else {})


def _count(held: dict[str, str], name: str) -> int:
    if not _COUNT.fullmatch(text := held.get(name, "0")):
        raise ValueError(f"{name[:40]}={text[:40]} is not a whole number")
    return int(text)
