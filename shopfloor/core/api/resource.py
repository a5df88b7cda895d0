"""The base of every REST resource: permissions, strict filters, idempotency keys, ETags and operations."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from django import forms
from django.http import Http404
from django.utils.http import parse_etags
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from shopfloor.core.api import idempotency
from shopfloor.core.api.filters import FilterBackend
from shopfloor.core.api.strict import JsonParser, StrictModelSerializer, StrictSerializer, validated
from shopfloor.core.errors import Refusal, Stale
from shopfloor.core.journal import digest
from shopfloor.core.models import User
from shopfloor.core.operations import Operation


def serializer_for(model: Any, *fields: str, **declared: Any) -> type[StrictModelSerializer]:
    """A serializer of these model fields, plus any that are declared."""
    meta = type("Meta", (), {"model": model, "fields": list(dict.fromkeys([*fields, *declared]))})
    return type(f"{model.__name__}Serializer", (StrictModelSerializer,), {"Meta": meta, **declared})


class Endpoint(viewsets.GenericViewSet):
    permissions: ClassVar[Mapping[str, str]] = {}
    query_options: ClassVar[Mapping[str, Sequence[str]]] = {}
    """By action: the query parameters that it takes, besides a list's filters."""

    lookup_value_regex = "[^/]+"

    @property
    def user(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user

    def permission_for(self, action: str) -> str | None:
        return self.permissions.get(action)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if "\0" in request.path:
            raise Http404
        self._refuse_unknown_parameters(request)
        if request.method == "POST" and idempotency.HEADER in request.headers:
            self.post = self._once(self.post)  # type: ignore[has-type]

    def _once(self, handler: Callable[..., Response]) -> Callable[..., Response]:
        def answer(request: Request, *args: Any, **kwargs: Any) -> Response:
            try:
                return handler(request, *args, **kwargs)
            except Exception as error:
                return self.handle_exception(error)

        return lambda request, *args, **kwargs: idempotency.once(request, lambda: answer(request, *args, **kwargs))

    def _refuse_unknown_parameters(self, request: Request) -> None:
        if not request.query_params:
            return
        known = list(self.query_options.get(self.action, ()))
        if self.action == "list":
            filters = FilterBackend().get_filterset_class(self, self.get_queryset())
            known += ["cursor", "limit", *(filters.base_filters if filters else ())]
        for name, values in request.query_params.lists():
            if name not in known:
                raise Refusal(f"Unknown parameter. This call takes: {', '.join(known) or 'none'}.", name)
            if len(values) > 1:
                raise Refusal("Give this parameter once.", name)


class Resource(mixins.ListModelMixin, Endpoint):
    """Rows that can be listed and read, and changed by their `operations`."""

    operations: ClassVar[Sequence[Operation]] = ()
    creation: ClassVar[Operation | None] = None
    ordering = "-pk"

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for operation in filter(None, (*cls.operations, cls.creation)):
            view = _operation_view(operation, cls.__name__, creates=operation is cls.creation)
            setattr(cls, view.__name__, view)
            cls.permissions = {**cls.permissions, view.__name__: operation.permission}

    def permission_for(self, action: str) -> str | None:
        if action in ("list", "retrieve"):
            options = self.get_queryset().model._meta
            return f"{options.app_label}.view_{options.model_name}"
        return super().permission_for(action)

    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        return self.show(self.get_object())

    def representation(self, row: Any) -> dict[str, Any]:
        return self.get_serializer(row).data

    def show(self, row: Any, status: int = 200) -> Response:
        data = self.representation(row)
        return Response(data, status, headers={"ETag": self.etag(row, data)})

    def etag(self, row: Any, data: Mapping[str, Any]) -> str:
        return f'"{digest(data)[:32]}"'

    def get_unchanged_object(self) -> Any:
        row = self.get_object()
        if "If-Match" in self.request.headers:
            expected = parse_etags(self.request.headers["If-Match"])
            if "*" not in expected and self.etag(row, self.representation(row)) not in expected:
                raise Stale("It has changed since you read it.", "If-Match")
        return row


def _api_field(field: forms.Field) -> serializers.Field:
    options: dict[str, Any] = {"required": field.required, "label": field.label}
    match field:
        case forms.MultipleChoiceField():
            return serializers.ListField(child=serializers.CharField(max_length=200), max_length=200, **options)
        case forms.ChoiceField():
            return serializers.ChoiceField([choice for choice in field.widget.choices if choice[0]], **options)
        case forms.CharField():
            options |= {"max_length": field.max_length, "trim_whitespace": field.strip}
            return serializers.CharField(allow_blank=not field.required, **options)
    return getattr(serializers, type(field).__name__)(**options)


def _operation_view(operation: Operation, resource: str, *, creates: bool = False) -> Any:
    fields = {name: _api_field(field) for name, field in operation.fields.items()}
    inputs = type(f"{resource}{operation.name.title().replace('-', '')}", (StrictSerializer,), dict(fields))

    def view(self: Resource, request: Request, **kwargs: Any) -> Response:
        row = None if creates else self.get_unchanged_object()
        result = operation.run(self.user, row, validated(inputs, request.data))
        response = self.show(result.row, 201) if creates else self.show(self.get_object())
        response.data |= result.shown_once
        return response

    view.__name__ = "create" if creates else operation.name.replace("-", "_")
    takes_files = any(isinstance(field, serializers.FileField) for field in fields.values())
    parsers = {"parser_classes": [JsonParser, MultiPartParser]} if takes_files else {}
    routed = view if creates else action(["POST"], detail=True, url_path=operation.name, **parsers)(view)  # type: ignore[arg-type]
    return extend_schema(request=inputs if fields else None, summary=operation.label, description=operation.meaning)(
        routed
    )
