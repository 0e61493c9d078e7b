import random
from contextlib import suppress
from fractions import Fraction

import pytest

from queues.manifests.quantities import (
    NANO,
    UNLIMITED,
    parse_amounts,
    parse_duration,
    parse_quantity,
    to_quantity,
    to_units,
)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("500m", Fraction(1, 2)),
        ("1.5Gi", 3 * 2**29),
        ("1k", 1000),
        ("12e3", 12000),
        ("1E", 10**18),
        ("1E2", 100),
        (".5", Fraction(1, 2)),
        (0.1, Fraction(1, 10)),
        ("0.1n", Fraction(1, NANO)),
        ("749963202574574409163n", Fraction(749963202574574409163, NANO)),
    ],
)
def test_quantities_are_exact(text, value):
    assert parse_quantity(text) == value * NANO


@pytest.mark.parametrize("text", ["", "1K", "1e3m", "NaN", "1 Gi", "1GB", "1,5", "0x10", "1e999", "٣", True])
def test_what_kubernetes_refuses_is_refused(text):
    with pytest.raises(ValueError, match="not a quantity"):
        parse_quantity(text)


def test_units_round_up_and_saturate():
    assert to_units("cpu", parse_quantity("100u")) == 1
    assert to_units("nvidia.com/gpu", parse_quantity("1500m")) == 2
    assert to_units("memory", parse_quantity("1000000000Ti")) == UNLIMITED


@pytest.mark.parametrize(("text", "seconds"), [("0", 0), ("1h30m", 5400), ("1.5h", 5400), ("1ms", 1), ("90s1m", 150)])
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "10", "1d", "1mm", "-1s", "1h 30m", "300y", "9999999999h"])
def test_what_go_refuses_is_refused(text):
    with pytest.raises(ValueError, match="duration"):
        parse_duration(text)


def test_what_is_written_reads_back():
    rng = random.Random(1)
    for _ in range(2000):
        resource = rng.choice(["cpu", "memory", "nvidia.com/gpu"])
        units = rng.randrange(2000) * rng.choice([1, 1000, 2**10, 2**30, 2**40])
        assert to_units(resource, parse_quantity(to_quantity(resource, units))) == units
        hours, minutes, seconds = (rng.randrange(200) for _ in range(3))
        assert parse_duration(f"{hours}h{minutes}m{seconds}s") == hours * 3600 + minutes * 60 + seconds


@pytest.mark.parametrize("parse", [parse_quantity, parse_duration, parse_amounts])
def test_any_text_is_read_or_refused(parse):
    rng, accepted = random.Random(2), 0
    pieces = [*"0123456789.+-eEinumkKMGhsµ ,=", "9" * 50, "Gi", "cpu=", "\0", "²"]
    for _ in range(20_000):
        with suppress(ValueError):
            parse("".join(rng.choices(pieces, k=rng.randrange(6))))
            accepted += 1
    assert accepted > 20
