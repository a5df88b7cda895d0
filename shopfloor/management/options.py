from argparse import ArgumentParser, ArgumentTypeError

from shopfloor.core.errors import Refusal
from shopfloor.core.site import current_site

FASTEST = 1000


def add_speed(parser: ArgumentParser, default: float) -> None:
    parser.add_argument("--speed", type=_speed, default=default, help=f"hurry a simulated floor (default {default})")


def require_a_plant(speed: float) -> None:
    plant = current_site()
    if not plant.name:
        raise Refusal("There is no plant here yet. Run `shopfloor setup` for your own, or `shopfloor demo`.")
    if speed != 1 and not plant.simulated:
        raise Refusal("Only a simulated floor can be hurried.", "--speed")


def _speed(text: str) -> float:
    if not 0 < float(text) <= FASTEST:
        raise ArgumentTypeError(f"give a number above 0 and up to {FASTEST}")
    return float(text)
