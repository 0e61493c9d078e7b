"""Amounts, durations and counts as people write them."""

from collections.abc import Iterable, Mapping

from queues.manifests.quantities import UNLIMITED, is_bytes, units_per_whole

_BYTE_UNITS = ("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")
_TIME_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))
_ACCELERATORS = {"gpu": "GPU", "tpu": "TPU"}


def is_accelerator(resource: str) -> bool:
    name = resource.rpartition("/")[2]
    return name in _ACCELERATORS or name.startswith(("mig-", "neuron", "gaudi", "gpu."))


def resource_order(resource: str) -> tuple[int, str]:
    """What operators look at first comes first."""
    return 0 if is_accelerator(resource) else {"cpu": 1, "memory": 2}.get(resource, 3), resource


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 0.001 else "0"


def figure(resource: str, units: float) -> str:
    """Without the resource's name: `1.5 TiB`, `16.5`, `8`."""
    if units >= UNLIMITED:
        return "unlimited"
    if not is_bytes(resource):
        return number(units / 1000 if resource == "cpu" else units)
    power = min(len(_BYTE_UNITS) - 1, max(0, (int(units).bit_length() - 1) // 10))
    return f"{number(units / 1024**power)} {_BYTE_UNITS[power]}"


def counting_unit(resource: str) -> int:
    """Kueue's units in what people count by: a GPU, a CPU or a GiB."""
    return 2**30 if is_bytes(resource) else units_per_whole(resource)


def noun(resource: str, *, plural: bool = True) -> str:
    name = "CPU" if resource == "cpu" else _ACCELERATORS.get(resource.rpartition("/")[2])
    return resource if not name else f"{name}s" if plural else name


def amount(resource: str, units: float) -> str:
    """`8 GPUs`, `16.5 CPUs`, `1.5 TiB memory`, `2 example.com/licence`."""
    text = figure(resource, units)
    return f"{text} {noun(resource, plural=text != '1')}"


def amounts(by_resource: Mapping[str, int], most: int = 3) -> str:
    resources = sorted((name for name, units in by_resource.items() if units), key=resource_order)
    return ", ".join(amount(name, by_resource[name]) for name in resources[:most]) or "nothing"


def first_amount(amounts: str) -> str:
    """`8 GPUs`, of what `amounts` wrote."""
    return amounts.partition(", ")[0]


def duration(seconds: float) -> str:
    """The two largest units: `2 h 10 min`."""
    left = round(abs(seconds))
    for index, (unit, size) in enumerate(_TIME_UNITS[:-1]):
        if left >= size:
            smaller, step = _TIME_UNITS[index + 1]
            rest = left % size // step
            return f"{left // size} {unit} {rest} {smaller}" if rest else f"{left // size} {unit}"
    return f"{left} s"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def joined(words: Iterable[str], most: int = 4) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    listed = list(words)
    if len(listed) > most:
        listed = [*listed[: most - 1], f"{len(listed) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(listed[:-1]), *listed[-1:]]))
