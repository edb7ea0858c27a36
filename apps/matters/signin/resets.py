"""A link by e-mail for a forgotten password."""

import logging
import threading
from datetime import timedelta

from django.core.mail import EmailMessage
from django.http import HttpRequest
from django.template.loader import render_to_string

from apps.matters.accounts import find_user, user_with_email
from apps.matters.invitations import further_password_link, site_address
from apps.matters.signin import lockout
from apps.matters.signin.events import Kind, record
from apps.matters.signin.identities import connections

logger = logging.getLogger(__name__)


def mail_password_link(request: HttpRequest, who: str) -> None:
    """`who` is a username or an address. The caller learns nothing about whether it is known."""
    lockout.count(lockout.mail_limits(request, who))
    user = user_with_email(who) or find_user(who)
    if not (user and user.is_active and user.email):
        return
    if not user.has_usable_password() and connections().filter(user=user).exists():
        return  # With a password, they could still come in once the provider has shut them out.
    # The site's own address, never the request's Host.
    link = site_address() + further_password_link(user, lifetime=timedelta(hours=1))
    record(Kind.LINK_MADE, user, f"mailed to {user.email}")
    body = render_to_string("signin/reset_mail.txt", {"username": user.username, "link": link})
    message = EmailMessage("Choose a new password for reviewplatform", body, to=[user.email])
    # Waiting for the mail server would show which names exist.
    threading.Thread(target=_send, args=[message], name="mail", daemon=True).start()


def _send(message: EmailMessage) -> None:
    try:
        message.send()
    except OSError as error:
        logger.error("A password link could not be mailed: %r", error)
