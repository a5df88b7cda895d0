from typing import Any

from django.db import DatabaseError
from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from shopfloor.core import accounts, site
from shopfloor.core.api.resource import Resource, serializer_for
from shopfloor.core.api.strict import StrictModelSerializer, validated
from shopfloor.core.database import Lock
from shopfloor.core.models import Entry, Notice, Site, Token, User
from shopfloor.core.operations import CONFIRM_NOTICE, REVOKE_TOKEN
from shopfloor.core.writes import write


def health(request: HttpRequest) -> JsonResponse:
    try:
        site.revision()
    except DatabaseError:
        return JsonResponse({"status": "down"}, status=503)
    return JsonResponse({"status": "ok"})


class PlantResource(Resource):
    """The plant's own details. There is one plant, so the list is the plant."""

    queryset = Site.objects.all()
    serializer_class = serializer_for(
        Site, "name", "time_zone", "currency", simulated=serializers.BooleanField(read_only=True)
    )
    permissions = {"partial_update": "core.change_site"}

    def get_object(self) -> Site:
        return Site.objects.get()

    def partial_update(self, request: Request) -> Response:
        with write(Lock.REGISTER):
            serializer = self.get_serializer(self.get_unchanged_object(), data=request.data, partial=True)
            serializer.is_valid(raise_exception=True)
            return self.show(site.change_site(self.user, **serializer.validated_data))


class AccountSerializer(StrictModelSerializer):
    password = serializers.CharField(write_only=True, required=False, trim_whitespace=False, max_length=1000)
    roles = serializers.ListField(child=serializers.CharField(), max_length=20)

    class Meta:
        model = User
        fields = ["username", "name", "email", "roles", "is_active", "password"]


class AccountResource(Resource):
    queryset = User.objects.all()
    serializer_class = AccountSerializer
    lookup_field = ordering = "username"
    filterset_fields = ["is_active"]
    permissions = {"create": "core.add_user", "partial_update": "core.change_user"}

    def create(self, request: Request) -> Response:
        values = validated(AccountSerializer, request.data)
        password = values.pop("password", "")
        return self.show(accounts.save_account(self.user, User(**values), password), 201)

    def partial_update(self, request: Request, username: str) -> Response:
        user = self.get_unchanged_object()
        serializer = AccountSerializer(user, data=request.data, partial=True)
        serializer.is_valid(raise_exception=True)
        values = serializer.validated_data
        if values.pop("username", username) != username:
            raise serializers.ValidationError({"username": "A username cannot be changed."})
        password = values.pop("password", "")
        for name, value in values.items():
            setattr(user, name, value)
        return self.show(accounts.save_account(self.user, user, password))


class TokenSerializer(StrictModelSerializer):
    class Meta:
        model = Token
        fields = ["id", "name", "created_at", "revoked_at"]
        read_only_fields = ["created_at", "revoked_at"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, allow_null=True, help_text="Shown once; null in a repeated answer.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


class TokenResource(Resource):
    """Your own API tokens."""

    queryset = Token.objects.none()
    serializer_class = TokenSerializer
    operations = [REVOKE_TOKEN]
    permissions = {"create": "core.add_token"}

    def get_queryset(self) -> QuerySet[Token]:
        return Token.objects.filter(user_id=self.request.user.pk or 0)

    @extend_schema(responses={201: NewTokenSerializer})
    def create(self, request: Request) -> Response:
        token, secret = accounts.issue_token(self.user, self.user, validated(TokenSerializer, request.data)["name"])
        return Response({**TokenSerializer(token).data, "token": secret}, 201)


class NoticeResource(Resource):
    queryset = Notice.objects.all()
    serializer_class = serializer_for(
        Notice, "id", "kind", "subject", "role", "worker", "text", "created_at", "confirmed_at"
    )
    filterset_fields: Any = {"kind": ["exact"], "subject": ["exact"], "role": ["exact"], "worker": ["exact"]}
    operations = [CONFIRM_NOTICE]


class JournalResource(Resource):
    queryset = Entry.objects.all()
    serializer_class = serializer_for(Entry, "seq", "at", "actor", "action", "subject", "body", "hash")
    filterset_fields = {"actor": ["exact"], "action": ["exact"], "subject": ["exact"], "at": ["gte", "lt"]}
    lookup_field = ordering = "seq"
