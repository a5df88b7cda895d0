from argparse import ArgumentParser
from typing import Any

from lab.demo.loading import ACCOUNTS, demo_password, load_demo
from shopfloor.core.commands import PlantCommand


class Command(PlantCommand):
    help = "Load the demo plant into an empty database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, json: bool, **options: Any) -> None:
        loaded = load_demo()
        if json:
            self.print_json({"loaded": loaded, "accounts": list(ACCOUNTS), "password": demo_password()})
            return
        self.stdout.write("The demo plant is loaded." if loaded else "The demo plant was already loaded.")
        self.stdout.write(f"Accounts: {', '.join(ACCOUNTS)}\nPassword: {demo_password()}")
