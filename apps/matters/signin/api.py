from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.access import signed_in
from apps.matters.accounts import (
    LONGEST_TOKEN_DAYS,
    TOKEN_DAYS,
    change_details,
    create_user,
    hash_token,
    issue_token,
    revoke_tokens,
)
from apps.matters.api import LinkData
from apps.matters.endpoints import Endpoint
from apps.matters.errors import Refusal
from apps.matters.invitations import password_link
from apps.matters.models import ApiToken, SiteEvent, User
from apps.matters.signin.events import find_events
from apps.matters.signin.users import ACTIONS, act_on, listed_users, refuse_own


class ApiTokenData(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at", "expires_at", "last_used_at"]


class ApiTokenOrder(serializers.Serializer[ApiToken]):
    name = serializers.CharField(max_length=100, default="", allow_blank=True)
    days = serializers.IntegerField(min_value=1, max_value=LONGEST_TOKEN_DAYS, default=TOKEN_DAYS)


class NewApiTokenData(ApiTokenData):
    token = serializers.CharField(help_text="Shown only here.")

    class Meta(ApiTokenData.Meta):
        fields = [*ApiTokenData.Meta.fields, "token"]


class AccountDetails(serializers.Serializer[User]):
    name = serializers.CharField(max_length=150, default="", allow_blank=True)
    email = serializers.EmailField(max_length=254, default="", allow_blank=True)


class AccountData(AccountDetails):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(max_length=150)
    site_admin = serializers.BooleanField(source="is_superuser", read_only=True)
    is_active = serializers.BooleanField(read_only=True)
    second_factor = serializers.BooleanField(read_only=True)
    connected = serializers.BooleanField(read_only=True, help_text="To the OpenID Connect provider.")
    last_login = serializers.DateTimeField(read_only=True, allow_null=True)


class AccountOrder(serializers.Serializer[User]):
    do = serializers.ChoiceField(list(ACTIONS))


class SiteEventData(serializers.ModelSerializer[SiteEvent]):
    kind = serializers.CharField()

    class Meta:
        model = SiteEvent
        fields = ["id", "at", "kind", "username", "actor", "address", "detail"]


class SiteEventFilter(serializers.Serializer[SiteEvent]):
    kind = serializers.ChoiceField(SiteEvent.Kind.choices, required=False)
    who = serializers.CharField(max_length=150, required=False, help_text="A username or an address.")


class Tokens(Endpoint):
    serializer_class = ApiTokenData

    @extend_schema(responses=ApiTokenData(many=True))
    def get(self, request: Request) -> Response:
        """Your API tokens."""
        return self.page_of(signed_in(request).tokens.order_by("pk"))

    @extend_schema(request=ApiTokenOrder, responses={201: NewApiTokenData})
    def post(self, request: Request) -> Response:
        """Make a token. It expires no later than the token that asks for it; a browser's session cannot ask."""
        if not isinstance(request.auth, ApiToken):
            raise Refusal("Make a token on your account page, which asks for your password, or with another token.")
        user = signed_in(request)
        token = issue_token(user, **self.valid(ApiTokenOrder), latest=request.auth.expires_at, actor=user)
        return Response({**ApiTokenData(user.tokens.get(token_hash=hash_token(token))).data, "token": token}, 201)


class OneToken(Endpoint):
    serializer_class = ApiTokenData

    def delete(self, request: Request, pk: int) -> Response:
        """Revoke a token of yours. A site admin may revoke anyone's."""
        actor = signed_in(request)
        token = get_object_or_404(ApiToken.objects.all() if actor.is_superuser else actor.tokens.all(), pk=pk)
        revoke_tokens(token.user, str(pk), actor=actor)
        return Response(status=204)


class SiteEndpoint(Endpoint):
    serializer_class: Any = AccountData

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if not signed_in(request).is_superuser:
            raise Http404

    def account(self, pk: int, status: int = 200) -> Response:
        return Response(AccountData(get_object_or_404(listed_users(), pk=pk)).data, status)


class Users(SiteEndpoint):
    @extend_schema(responses=AccountData(many=True))
    def get(self, request: Request) -> Response:
        """Every account. Site admins only."""
        return self.page_of(listed_users())

    @extend_schema(responses={201: AccountData})
    def post(self, request: Request) -> Response:
        """Make an account, with no password."""
        return self.account(create_user(**self.valid(AccountData), actor=signed_in(request)).pk, 201)


class OneUser(SiteEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        """One account. Site admins only."""
        return self.account(pk)

    @extend_schema(request=AccountDetails)
    def patch(self, request: Request, pk: int) -> Response:
        """Change the name or the e-mail address."""
        user = get_object_or_404(User, pk=pk)
        details = {"name": user.name, "email": user.email, **self.valid(AccountDetails, partial=True)}
        change_details(user, **details, actor=signed_in(request))
        return self.account(pk)


class UserActions(SiteEndpoint):
    @extend_schema(request=AccountOrder)
    def post(self, request: Request, pk: int) -> Response:
        """Unlock, sign out, deactivate or activate someone else, reset their second factor, or disconnect them."""
        act_on(get_object_or_404(User, pk=pk), self.valid(AccountOrder)["do"], actor=signed_in(request))
        return self.account(pk)


class UserLink(SiteEndpoint):
    @extend_schema(request=None, responses={201: LinkData})
    def post(self, request: Request, pk: int) -> Response:
        """Make a one-time link that sets someone else's password."""
        user, actor = get_object_or_404(User, pk=pk), signed_in(request)
        refuse_own(user, actor)
        return Response({"link": request.build_absolute_uri(password_link(user, actor=actor))}, 201)


class UserTokens(SiteEndpoint):
    serializer_class = ApiTokenData

    @extend_schema(responses=ApiTokenData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """An account's API tokens. Site admins only."""
        return self.page_of(get_object_or_404(User, pk=pk).tokens.order_by("pk"))


class Events(SiteEndpoint):
    serializer_class = SiteEventData

    @extend_schema(parameters=[SiteEventFilter], responses=SiteEventData(many=True))
    def get(self, request: Request) -> Response:
        """Sign-ins, failures and changes to accounts, newest first. Site admins only."""
        return self.page_of(find_events(**self.asked(SiteEventFilter)))
