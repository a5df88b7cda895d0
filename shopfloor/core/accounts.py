"""Accounts, their API tokens and their signatures."""

import secrets
from dataclasses import dataclass
from typing import Any

from axes.utils import reset as forget_failures
from django.contrib.auth import authenticate
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from shopfloor.core import clock
from shopfloor.core.actors import Actor, require
from shopfloor.core.database import Lock
from shopfloor.core.errors import Conflict, Forbidden, Refusal, Throttled
from shopfloor.core.journal import sha256
from shopfloor.core.models import Token, User
from shopfloor.core.results import Result
from shopfloor.core.roles import Role
from shopfloor.core.site import validate
from shopfloor.core.writes import record, write

# Signatures are throttled by account, wherever they come from, and apart from logins.
_SIGNING_ADDRESS = "0.0.0.0"


@dataclass(frozen=True)
class Signature:
    """Proof that a user has just given their password. Only `sign` makes one."""

    user: User


def sign(user: User, password: str) -> Signature:
    attempt = HttpRequest()
    attempt.META["REMOTE_ADDR"] = _SIGNING_ADDRESS
    if authenticate(attempt, username=user.username, password=password) != user:
        if getattr(attempt, "axes_locked_out", False):
            raise Throttled("Too many wrong passwords. Try again in 15 minutes.", "password")
        raise Forbidden("That is not your password.", "password")
    forget_failures(ip=_SIGNING_ADDRESS, username=user.username)
    return Signature(user)


def save_account(actor: Actor, user: User, password: str = "") -> User:
    adding = user.pk is None
    require(actor, "core.add_user" if adding else "core.change_user")
    if password:
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise Refusal(" ".join(error.messages), "password") from None
        user.set_password(password)
    elif not user.password:
        user.set_unusable_password()
    with write(Lock.REGISTER):
        validate(user)
        user.save()
        if not adding and not any(Role.ADMINISTRATOR in other.roles for other in User.objects.filter(is_active=True)):
            raise Conflict("The plant must keep one active administrator.", "roles")
        details: dict[str, Any] = {"roles": user.roles, "active": user.is_active, "password_set": bool(password)}
        record(actor, "account.added" if adding else "account.changed", user.username, **details)
    return user


def issue_token(actor: Actor, owner: User, name: str) -> tuple[Token, str]:
    """The new token and its secret, which is not stored."""
    secret = f"sf_{secrets.token_urlsafe(32)}"
    with write(Lock.REGISTER):
        token = Token.objects.create(user=owner, name=name, digest=sha256(secret))
        record(actor, "token.issued", owner.username, token=token.pk)
    return token, secret


def issue_own_token(user: User, *, name: str) -> Result:
    token, secret = issue_token(user, user, name)
    return Result(token, {"token": secret})


def revoke_token(actor: Actor, token: Token) -> None:
    if token.user != actor:
        require(actor, "core.change_user")
    with write(Lock.REGISTER):
        if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=clock.now()):
            record(actor, "token.revoked", token.user.username, token=token.pk)


def bearer(authorization: str) -> User | None:
    """The active user whose token is in this Authorization header."""
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return None
    return User.objects.filter(token__digest=sha256(secret.strip()), token__revoked_at=None, is_active=True).first()
