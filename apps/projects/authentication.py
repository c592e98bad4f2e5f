from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from apps.projects.models import Token


class TokenAuthentication(BaseAuthentication):
    """`Authorization: Bearer SECRET`, or `Token SECRET` as Django REST framework's clients send it."""

    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        try:
            token = Token.objects.select_related("user").get(digest=Token.digest_of(secret.strip()))
        except Token.DoesNotExist:
            raise AuthenticationFailed("This token is unknown or has been revoked.") from None
        if not token.user.is_active:
            raise AuthenticationFailed("This token's account has been deactivated.")
        # By the day, so that reading through the API hardly ever waits for the database's write lock.
        if token.last_used_on != (today := timezone.localdate()):
            Token.objects.filter(pk=token.pk).update(last_used_on=today)
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
