from collections.abc import Callable, Iterable
from dataclasses import dataclass

from dispatch.core.clock import Mode
from queues.manifests.decoding import Document
from queues.manifests.dump import Dump


@dataclass(frozen=True)
class Preset:
    """A scenario that is made from a snapshot's configuration objects. `build` gives nothing where it has no place."""

    name: str
    title: str
    summary: str
    build: Callable[[Dump], Iterable[Document]]
    proposed: bool = False


@dataclass(frozen=True)
class Study:
    """Presets that answer one question, and are compared with each other."""

    name: str
    title: str
    call: str  # on a button
    question: str
    applies: Callable[[Dump], bool]
    presets: tuple[Preset, ...]
    mode: Mode = "forecast"
