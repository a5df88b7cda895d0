"""A rule is a row and a checker. A checker yields a sentence for each thing that is wrong."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import UnionType
from typing import Any, TypeVar

from incidents.safety.actions import Action, Plan
from incidents.safety.facts import Facts

Findings = Iterator[str]
Check = TypeVar("Check", bound=Callable[..., Findings])


class Unknown(str):
    """A finding that a fact is missing or stale. No other plan would do better, so it goes to a person."""


@dataclass(frozen=True)
class Judged:
    """What a checker is given."""

    facts: Facts
    plan: Plan
    limit: float


@dataclass(frozen=True)
class Checker:
    check: Callable[..., Findings]
    each: Any
    when: Callable[[Facts, Plan], bool]
    unit: str
    """Of its limit; blank if it has none."""
    halts: bool
    always: bool
    version: int


CHECKERS: dict[str, Checker] = {}


def checker(
    code: str,
    *,
    each: type[Action] | UnionType | None = None,
    when: Callable[[Facts, Plan], bool] = lambda facts, plan: True,
    unit: str = "",
    halts: bool = False,
    always: bool = False,
    version: int = 1,
) -> Callable[[Check], Check]:
    """With `each`, it is called for every such action that is still to be done; without, once for the plan.

    One that is `always` applies to every kind, whatever its row says. Raise `version` whenever its verdicts change.
    """

    def register(check: Check) -> Check:
        CHECKERS[code] = Checker(check, each, when, unit, halts, always, version)
        return check

    return register
