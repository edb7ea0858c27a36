"""An authenticator app, with recovery codes for the day it is lost."""

from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP
from django.db import transaction

from apps.matters.accounts import end_sessions
from apps.matters.errors import Refusal
from apps.matters.models import User
from apps.matters.signin.events import Kind, record


def has_second_factor(user: User) -> bool:
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP).exists()


def recovery_codes_left(user: User) -> int:
    kept = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).first()
    return len(RecoveryCodes(kept).get_unused_codes()) if kept else 0


@transaction.atomic
def add_second_factor(user: User, *, secret: str, code: str) -> list[str]:
    """Returns the recovery codes. Sessions that began without a code end."""
    end_sessions(user)  # It also locks the user's row.
    if has_second_factor(user):
        raise Refusal("This account has a second factor already. Sign in again.")
    TOTP.activate(user, secret).validate_code(code)  # Uses the code up.
    record(Kind.SECOND_FACTOR_ADDED, user, actor=user)
    return RecoveryCodes.activate(user).get_unused_codes()


@transaction.atomic
def renew_recovery_codes(user: User) -> list[str]:
    Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).delete()
    record(Kind.RECOVERY_CODES_RENEWED, user, actor=user)
    return RecoveryCodes.activate(user).get_unused_codes()


@transaction.atomic
def remove_second_factor(user: User, *, actor: User | None) -> None:
    """A lost device may still be signed in, so sessions end too."""
    if not Authenticator.objects.filter(user=user).delete()[0]:
        raise Refusal(f"{user} has no second factor.")
    end_sessions(user)
    record(Kind.SECOND_FACTOR_REMOVED, user, actor=actor)
