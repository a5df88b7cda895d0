from typing import Any

from django.core.exceptions import ValidationError
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request

from shopfloor.core.errors import Refusal


class CursorPages(CursorPagination):
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000

    def get_ordering(self, request: Request, queryset: Any, view: Any) -> tuple[str, ...]:
        return (view.ordering,)

    def get_page_size(self, request: Request) -> int:
        limit = request.query_params.get("limit", str(self.page_size))
        if not (limit.isdecimal() and len(limit) < 9 and 1 <= int(limit) <= self.max_page_size):
            raise Refusal(f"Give a number from 1 to {self.max_page_size}.", "limit")
        return int(limit)

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any] | None:
        try:
            return super().paginate_queryset(queryset, request, view)
        except (NotFound, ValueError, ValidationError):
            raise Refusal("Use the `next` or `previous` link of an earlier page.", "cursor") from None
