from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, MethodNotAllowed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from shopfloor.core import accounts
from shopfloor.core.models import User


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        if "Authorization" not in request.headers:
            return None
        if user := accounts.bearer(request.headers["Authorization"]):
            return user, None
        raise AuthenticationFailed("Send a valid token as `Authorization: Bearer TOKEN`.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class DeclaredPermission(BasePermission):
    """Each action names its permission. One that names none is closed to everyone."""

    message = "Your role does not allow this."

    def has_permission(self, request: Request, view: Any) -> bool:
        if not request.user.is_authenticated:
            return False
        if view.action in (None, "metadata"):
            raise MethodNotAllowed(request.method or "")
        permission = view.permission_for(view.action)
        return bool(permission) and request.user.has_perm(permission)
