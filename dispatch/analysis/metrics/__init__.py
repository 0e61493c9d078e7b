"""The figures of a run, and conditions on them. None needs Polars, so commands start quickly."""
