"""Pseudonyms that sort as the names do, since Kueue and Karmada break ties by name.

A name is renamed word by word and keeps its punctuation, so names that begin alike still do. A word is a run of
letters, or whatever follows from a digit on. Its code says nothing but its rank among the other words.
"""

import re
from bisect import bisect
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from string import ascii_lowercase, digits
from typing import Literal

import msgspec

from queues.manifests.errors import InputError
from queues.manifests.files import read_file, replace_file

WORD = re.compile(r"[^\W0-9]+|[0-9]\w*")
# `default`, `kube-system` and `kueue-system` have meanings, so their words stay, and the codes must sort around them.
_FIXED = ("default", "kube", "kueue", "system")
_PREFIXES = ("a", "e", "kuc", "o", "u")


class Table(msgspec.Struct):
    format: Literal[1] = 1
    words: dict[str, str] = {}

    @classmethod
    def load(cls, path: Path) -> Table:
        try:
            return msgspec.json.decode(read_file(path), type=_Stored).table() if path.exists() else cls()
        except msgspec.DecodeError as error:
            raise InputError(f"is not a table of pseudonyms: {error}", source=str(path)) from None

    def save(self, path: Path) -> None:
        replace_file(path, msgspec.json.format(msgspec.json.encode(self, order="deterministic")))

    def rename(self, text: str) -> str:
        return WORD.sub(lambda word: self.words.get(word[0]) or _FIXED[_FIXED.index(word[0])], text)

    def learn(self, texts: Iterable[str]) -> None:
        """Give each new word a code between those of its neighbours. No code that was given ever changes."""
        words = {word for text in texts for word in WORD.findall(text)}.union(self.words).difference(_FIXED)
        for prefix, ranked in groupby(sorted(words), key=_prefix):
            alphabet, low, waiting = ascii_lowercase if prefix else digits, "", []
            for word in [*ranked, None]:
                if word is not None and word not in self.words:
                    waiting.append(word)
                    continue
                high = None if word is None else self.words[word].removeprefix(prefix)
                codes = _between(low, high, len(waiting), alphabet) if waiting else []
                self.words.update((new, prefix + code) for new, code in zip(waiting, codes, strict=True))
                low, waiting = high or "", []


class _Stored(msgspec.Struct, forbid_unknown_fields=True):
    format: Literal[1]
    words: dict[str, str]

    def __post_init__(self) -> None:
        codes = [self.words[word] for word in sorted(self.words)]
        shaped = (
            re.fullmatch(f"{_prefix(word)}[a-z]+" if _prefix(word) else "[0-9]+", code)
            for word, code in self.words.items()
        )
        if not all(shaped) or codes != sorted(set(codes)):
            raise ValueError("its codes were edited")

    def table(self) -> Table:
        return Table(self.format, self.words)


def _prefix(word: str) -> str:
    return "" if word[:1] in digits else _PREFIXES[bisect(_FIXED, word)]


def _between(low: str, high: str | None, count: int, alphabet: str) -> list[str]:
    """The shortest evenly spaced codes between two others, each read as a fraction from 0 to 1."""
    base, width = len(alphabet), max(len(low), len(high or ""), 2)

    def number(code: str) -> int:
        return sum(alphabet.index(each) * base ** (width - place) for place, each in enumerate(code, 1))

    while (gap := (base**width if high is None else number(high)) - number(low)) <= count:
        width += 1
    numbers = (number(low) + gap * step // (count + 1) for step in range(1, count + 1))
    return ["".join(alphabet[each // base**power % base] for power in reversed(range(width))) for each in numbers]
