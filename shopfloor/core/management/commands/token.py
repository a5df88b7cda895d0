from argparse import ArgumentParser
from typing import Any

from shopfloor.core.accounts import issue_token
from shopfloor.core.actors import SHELL
from shopfloor.core.commands import PlantCommand
from shopfloor.core.errors import Refusal
from shopfloor.core.models import User


class Command(PlantCommand):
    help = "Print a new API token for an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--name", default="From the command line", help="what it is for")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, user: str, name: str, json: bool, **options: Any) -> None:
        owner = User.objects.filter(username=user, is_active=True).first()
        if owner is None:
            raise Refusal(f"There is no active account {user!r}.")
        _, secret = issue_token(SHELL, owner, name[:100])
        if json:
            self.print_json({"token": secret})
        else:
            self.stdout.write(secret)
