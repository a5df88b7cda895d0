import sys
from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from django.core.management import call_command

from shopfloor.core.commands import PlantCommand
from shopfloor.core.site import current_site
from shopfloor.management.options import add_speed, require_a_plant


class Command(PlantCommand):
    help = "Run the web server, sockets, workers and floor in one process."
    default_speed: float = 1

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="to serve others, also set SHOPFLOOR_HOSTS")
        add_speed(parser, self.default_speed)

    def handle(self, *args: Any, host: str, port: int, speed: float, **options: Any) -> None:
        from shopfloor import runtime
        from shopfloor.floor_loop import FloorLoop

        with runtime.listen(host, port) as listener:
            each_tick = self.prepare(**options)
            require_a_plant(speed)
            address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
            runtime.serve(listener, FloorLoop(speed, each_tick), lambda: self.announce(address))

    def prepare(self, **options: Any) -> list[Callable[[float], None]]:
        """Make sure of a plant, and give whatever else is to run with each tick of the floor."""
        if not current_site().name and sys.stdin.isatty():
            call_command("setup")
        return []

    def announce(self, address: str) -> None:
        self.stdout.write(f"{current_site().name} is at {address}")
        self.stdout.flush()
