from datetime import datetime, timedelta

from shopfloor.core import clock
from shopfloor.core.accounts import Signature
from shopfloor.core.errors import Forbidden, Refusal
from shopfloor.core.models import Delegation, User
from shopfloor.core.results import Result
from shopfloor.core.writes import record, write

LONGEST = timedelta(days=90)


def delegate(
    signature: Signature, *, receiver: str, role: str, starts_at: datetime, ends_at: datetime, reason: str = ""
) -> Result:
    giver = signature.user
    if role not in giver.roles:
        raise Forbidden("You can lend only a role that is your own.", "role")
    other = User.objects.filter(username=receiver, is_active=True).exclude(pk=giver.pk).first()
    if other is None or not other.roles:
        raise Refusal("Name someone else's account, one that is active and has a role.", "receiver")
    if starts_at.year > clock.now().year + 1 or ends_at.year > clock.now().year + 2:
        raise Refusal("That is too far ahead.", "starts_at")
    # It cannot be dated back, or it would seem to have covered what was signed before it was given.
    starts_at = max(starts_at, clock.now())
    if not timedelta() < ends_at - starts_at <= LONGEST:
        raise Refusal(f"It must end after it starts, and within {LONGEST.days} days.", "ends_at")
    terms = {"role": role, "starts_at": starts_at, "ends_at": ends_at}
    with write():
        delegation = Delegation.objects.create(giver=giver, receiver=other, reason=reason, **terms)
        record(giver, "delegation.given", receiver, delegation=delegation.pk, text={"reason": reason}, **terms)
    return Result(delegation)


def may_revoke(user: User, delegation: Delegation) -> bool:
    return delegation.role in user.roles or user.has_perm("core.change_user")


def revoke(user: User, delegation: Delegation) -> None:
    if not may_revoke(user, delegation):
        raise Forbidden("Only someone who holds that role, or an administrator, may revoke it.")
    with write():
        if Delegation.objects.filter(pk=delegation.pk, revoked_at=None).update(revoked_at=clock.now()):
            record(user, "delegation.revoked", delegation.receiver_id, delegation=delegation.pk)
