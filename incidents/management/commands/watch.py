import time
from argparse import ArgumentParser
from contextlib import suppress
from math import inf
from typing import Any

from django.utils import timezone

from incidents import narration
from incidents.models import Step
from shopfloor.core.commands import PlantCommand
from shopfloor.core.site import current_site

POLL_SECONDS = 0.2


class Command(PlantCommand):
    help = "Follow every incident's steps as they happen, in plain words. Stop it with Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--last", type=int, default=10, help="begin with this many past steps (default 10)")
        parser.add_argument("--seconds", type=float, default=inf, help="stop after this long")
        parser.add_argument("--json", action="store_true", help="one JSON object on each line")

    def handle(self, *args: Any, last: int, seconds: float, json: bool, **options: Any) -> None:
        plant, deadline = current_site(), time.monotonic() + seconds
        timezone.activate(plant.zone)
        self.say(f"Watching {plant.name}{' (simulated plant)' if plant.simulated else ''}.")
        # Steps are written under one lock, so they become visible in the order of their ids and none is missed.
        seen = Step.objects.order_by("-pk").values_list("pk", flat=True)[max(0, last) :].first() or 0
        with suppress(KeyboardInterrupt, BrokenPipeError):
            while True:
                for step in Step.objects.filter(pk__gt=seen).select_related("incident"):
                    self.stdout.write(narration.json_line(step) if json else narration.live_line(step))
                    seen = step.pk
                self.stdout.flush()
                if time.monotonic() >= deadline:
                    return
                time.sleep(POLL_SECONDS)
