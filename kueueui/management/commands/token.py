from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from kueueui.access import audit, credentials
from kueueui.management.base import COMMAND_LINE, DatabaseCommand
from kueueui.models import Account


class Command(DatabaseCommand):
    help = "Print a new API token. It is shown only this once; the Account page lists and revokes tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="what the token is for")
        parser.add_argument("--account", help="whose token it is, and so whose role it has (default: the owner's)")

    def handle(self, *, name: str, account: str | None, **_: Any) -> None:
        if not 0 < len(name) <= 100:
            raise CommandError("A token's name has 1 to 100 characters.")
        holder = Account.objects.filter(name=account).first() if account else credentials.owner()
        if holder is None:
            raise CommandError(f"There is no account {account!r}. Make it with: kueueui account add NAME")
        audit.record_as(COMMAND_LINE, "create token", f"{name} for {holder}")
        self.stdout.write(credentials.issue_token(holder, name))
