"""Who answers for a role at any hour."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from plant.people.models import OnCall
from shopfloor.core import clock
from shopfloor.core.models import Delegation, User
from shopfloor.core.roles import Role
from shopfloor.core.site import current_site

MUST_BE_COVERED = (Role.SAFETY_OFFICER, Role.SUPERVISOR)
LOOK_AHEAD_DAYS = 7
MOST_GAPS_NAMED = 3


class Rota:
    """The turns, accounts and delegations as they are now, from which any moment can be worked out."""

    def __init__(self) -> None:
        self.zone = current_site().zone
        self.turns = list(OnCall.objects.all())
        self.users = User.objects.filter(is_active=True).in_bulk(field_name="username")
        dated = Delegation.objects.filter(ends_at__gt=clock.now(), revoked_at=None).select_related("giver")
        self.delegations = [delegation for delegation in dated if delegation.is_backed]

    def signers(self, role: str, at: datetime) -> list[User]:
        lent = {d.receiver_id for d in self.delegations if d.role == role and d.starts_at <= at < d.ends_at}
        return [user for user in self.users.values() if role in user.roles or user.username in lent]

    def on_call(self, role: str, at: datetime, *, deputies: bool = False) -> list[User]:
        """Those of the rota's people who can sign at that moment."""
        turns = [turn for turn in self.turns if turn.role == role and turn.is_running(at.astimezone(self.zone))]
        named = {turn.deputy_id if deputies else turn.account_id for turn in turns}
        return [user for user in self.signers(role, at) if user.username in named]

    def first_to_call(self, role: str, at: datetime) -> list[User]:
        """In an hour that the rota does not cover, that is everyone who could answer."""
        return self.on_call(role, at) or self.signers(role, at)

    def gaps(self, role: str) -> Iterator[tuple[datetime, datetime]]:
        start = clock.now().replace(second=0, microsecond=0) + timedelta(minutes=1)
        end, today = start + timedelta(LOOK_AHEAD_DAYS), start.astimezone(self.zone).date()
        days = [today + timedelta(number) for number in range(LOOK_AHEAD_DAYS + 1)]
        times = {time for turn in self.turns if turn.role == role for time in (turn.starts, turn.ends)}
        changes = {datetime.combine(day, time, self.zone).astimezone(UTC) for day in days for time in times}
        changes |= {moment for given in self.delegations for moment in (given.starts_at, given.ends_at)}
        opened = None
        for since, until in pairwise(sorted({start, end, *(moment for moment in changes if start < moment < end)})):
            covered = bool(self.on_call(role, since))
            if opened and covered:
                yield opened, since
            opened = None if covered else opened or since
            if opened and until == end:
                yield opened, end


def warnings() -> list[str]:
    """The hours of the coming week in which nobody who may sign is on call."""
    rota, said = Rota(), []
    for role in MUST_BE_COVERED:
        if gaps := list(rota.gaps(role)):
            hours = sum((until - since).total_seconds() for since, until in gaps) / 3600
            named = [" to ".join(f"{moment.astimezone(rota.zone):%a %H:%M}" for moment in gap) for gap in gaps]
            when = ", ".join(named[:MOST_GAPS_NAMED]) + (", and more" if len(gaps) > MOST_GAPS_NAMED else "")
            when = "at all" if hours >= 24 * LOOK_AHEAD_DAYS else f"for {hours:.3g} hours of the coming week: {when}"
            said.append(f"No {role.label.lower()} is on call {when}.")
    return said
