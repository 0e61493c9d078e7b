"""What `explain` and `advise` share: a numbered list of suggestions, any of which can be printed as manifests."""

from argparse import ArgumentParser
from collections.abc import Iterable, Sequence

from django.core.management.base import CommandError

from dispatch.analysis.fixes.drafts import Suggestion
from dispatch.management.offline import SnapshotCommand
from dispatch.management.printing import printable
from dispatch.management.sampling import count
from queues.manifests.writing import to_yaml


class SuggestingCommand(SnapshotCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--manifests", type=count, metavar="N", help="print only suggestion N, as a scenario")

    def say(self, *lines: str) -> None:
        self.stdout.write("\n".join(map(printable, lines)) + "\n")

    def print_suggestion(self, number: int, suggestion: Suggestion, details: Iterable[str]) -> None:
        self.say("", f"{number}. {suggestion.title}", *(f"   {line}" for line in details))
        for step in suggestion.steps:
            self.say(f"   Step: {step}")

    def print_manifests(self, number: int, suggestions: Sequence[Suggestion]) -> None:
        if number > len(suggestions):
            raise CommandError(f"--manifests: there is no suggestion {number}; there are {len(suggestions)}")
        chosen = suggestions[number - 1]
        self.say(*(f"# {line}" for line in (chosen.title, *chosen.steps)))
        self.stdout.write(to_yaml(chosen.manifests))
