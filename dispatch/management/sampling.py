"""What `forecast` and `backtest` share."""

from argparse import ArgumentParser, ArgumentTypeError

from dispatch.management.offline import SnapshotCommand

MOST = 1000


def count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MOST:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 to {MOST:,}")
    return int(text)


class SamplingCommand(SnapshotCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--samples", type=count, metavar="N", help="futures to run for a forecast")
        parser.add_argument("--processes", type=count, metavar="N", help="default: one for each core")
