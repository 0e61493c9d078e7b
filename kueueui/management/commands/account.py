from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.management import CommandError

from kueueui.access import audit, credentials
from kueueui.management.base import COMMAND_LINE, DatabaseCommand
from kueueui.models import Account, Role


class Command(DatabaseCommand):
    help = "List, add, change and remove accounts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("list", help="show every account")
        named = {
            action: actions.add_parser(action, help=purpose)
            for action, purpose in {
                "add": "make an account and print its sign-in link",
                "link": "print a sign-in link",
                "reset": "clear the password, end every session, and print a sign-in link",
                "role": "change the role",
                "remove": "delete the account with its tokens",
            }.items()
        }
        for action in named.values():
            action.add_argument("name")
        named["add"].add_argument("--role", choices=Role.values, default=Role.VIEWER)
        named["role"].add_argument("role", choices=Role.values)
        for action in (named["add"], named["link"], named["reset"]):
            action.add_argument("--url", default=settings.PUBLIC_URL or "http://127.0.0.1:8000", help="of the server")

    def handle(self, *, action: str, name: str = "", role: str = "", url: str = "", **_: Any) -> None:
        credentials.owner()
        if action == "list":
            for account in Account.objects.order_by("name"):
                self.stdout.write(f"{account.name}\t{account.role}\t{'proxy' if account.from_proxy else 'local'}")
            return
        name = Account.normalize_username(name.strip())
        account = add(name, role) if action == "add" else existing(name)
        if action == "remove":
            account.delete()
        elif account.from_proxy:
            raise CommandError(f"{name} signs in through the proxy, which also sets the role.")
        elif action == "role":
            account.role = role
            account.save()
        elif action == "reset":
            account.set_unusable_password()  # sessions are bound to the password, so they end with it
            account.save()
        audit.record_as(COMMAND_LINE, f"account {action}", f"{name} ({account.role})")
        if url:
            self.stdout.write(credentials.issue_link(account, url.rstrip("/")))


def add(name: str, role: str) -> Account:
    if not 0 < len(name) <= 150:
        raise CommandError("An account's name has 1 to 150 characters.")
    account, made = Account.objects.get_or_create(name=name, defaults={"role": role, "password": make_password(None)})
    if not made:
        raise CommandError(f"There is an account {name!r} already.")
    return account


def existing(name: str) -> Account:
    if account := Account.objects.filter(name=name).first():
        return account
    raise CommandError(f"There is no account {name!r}.")
