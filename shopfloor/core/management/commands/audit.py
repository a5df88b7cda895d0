from argparse import ArgumentParser
from typing import Any

from shopfloor.core import journal
from shopfloor.core.commands import PlantCommand
from shopfloor.core.errors import Refusal
from shopfloor.core.models import Entry


class Command(PlantCommand):
    help = "Check the journal's hash chain. Exits 0 only if it is intact."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("what", choices=["verify"])
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, json: bool, **options: Any) -> None:
        fault = journal.first_break()
        entries = Entry.objects.count()
        if json:
            self.print_json({"intact": fault is None, "entries": entries, "fault": fault})
        if fault:
            raise Refusal(fault)
        if not json:
            self.stdout.write(f"The chain of {entries} entries is intact.")
