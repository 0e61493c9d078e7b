"""A run as flat tables. Times are seconds since its start; amounts are floats in Kueue's units (CPU in millicores)."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

import polars as pl

# A table by its name: `run.table` on the server, `report.tables.__getitem__` elsewhere.
Tables = Callable[[str], pl.DataFrame]
_ROWS_AT_A_TIME = 5000


def frame(schema: Mapping[str, Any], rows: Iterable[tuple[object, ...]]) -> pl.DataFrame:
    """Built by column, which is several times quicker than by row, and in parts, which takes far less memory."""
    rest, parts = iter(rows), []
    while batch := list(islice(rest, _ROWS_AT_A_TIME)):
        columns = zip(schema.items(), zip(*batch, strict=True), strict=True)
        parts.append(pl.DataFrame([pl.Series(name, values, kind) for (name, kind), values in columns]))
    return pl.concat(parts, rechunk=True) if parts else pl.DataFrame(schema=schema)
