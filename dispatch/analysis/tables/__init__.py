"""A run as flat tables. Times are seconds since its start; amounts are floats in Kueue's units (CPU in millicores)."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import polars as pl

# A table by its name: `run.table` on the server, `report.tables.__getitem__` elsewhere.
Tables = Callable[[str], pl.DataFrame]


def frame(schema: Mapping[str, Any], rows: Iterable[tuple[object, ...]]) -> pl.DataFrame:
    """Built by column, which is several times quicker than by row."""
    columns = list(zip(*rows, strict=True)) or [()] * len(schema)
    return pl.DataFrame(
        [pl.Series(name, values, kind) for (name, kind), values in zip(schema.items(), columns, strict=True)]
    )
