"""The annotations that this product adds to other people's kinds."""

from fractions import Fraction

from queues.manifests.quantities import NANO, parse_quantity

RUNTIME = "kueueui/runtime"
CLUSTER = "kueueui/cluster"
MINIMUM = "kueueui/min"
MAXIMUM = "kueueui/max"
SHARE_PREEMPTION = "kueueui/share-preemption"
LATENCY = "kueueui/latency"
TIMEOUT = "kueueui/timeout"
THRESHOLD = "kueueui/threshold"
PRICE = "kueueui/price-per-hour"
# On the DumpInfo of a merged series: how it was made, and whether it holds all the work of its time.
MERGED = "kueueui/merged"
MERGED_WHOLE = "kueueui/merged-whole"
# On what is made up for a trace that comes without queues, and so is in no cluster yet.
STAND_IN = "kueueui/stand-in"


def parse_flag(text: str) -> bool:
    if text not in ("true", "false"):
        raise ValueError('must be "true" or "false"')
    return text == "true"


def parse_threshold(text: str) -> Fraction:
    fraction = Fraction(parse_quantity(text), NANO)
    if not 0 <= fraction <= 1:
        raise ValueError("must be a fraction from 0 to 1, such as 0.9")
    return fraction
