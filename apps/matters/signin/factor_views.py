"""Setting up and changing one's second factor."""

import base64
from textwrap import wrap
from typing import Any

from allauth.account.stages import LoginStageController
from allauth.mfa.adapter import get_adapter
from allauth.mfa.totp.internal.auth import clear_totp_secret
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters

from apps.matters.access import signed_in
from apps.matters.models import User
from apps.matters.pages import posted, refusals_shown_on
from apps.matters.signin import forms
from apps.matters.signin import second_factor as factors
from apps.matters.signin.adapters import Enrolment
from apps.matters.signin.sessions import HAS_SECOND_FACTOR


@sensitive_post_parameters()
def second_factor(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        user = signed_in(request)
        return _change(request, user) if factors.has_second_factor(user) else _enrol(request, user)
    if stage := LoginStageController.enter(request, Enrolment.key):
        return _enrol(request, stage.login.user, stage)
    return redirect_to_login(request.path)


def _enrol(request: HttpRequest, user: User, stage: Any = None) -> HttpResponse:
    """With a `stage`, the site requires it of someone who is on their way in."""
    form = forms.EnrolmentForm(posted(request), user=user)
    confirmation = forms.ConfirmForm(user, posted(request), ask=stage is None)
    if confirmation.is_valid() and form.is_valid():
        with refusals_shown_on(form):
            codes = factors.add_second_factor(user, secret=form.secret, code=form.cleaned_data["code"])
            clear_totp_secret(request)
            if stage is None:
                _stay_signed_in(request, user, with_code=True)
                return _show(request, codes, reverse("account"))
            entered = stage.exit()
            response = _show(request, codes, entered.url)
            response.cookies = entered.cookies
            return response
    picture = get_adapter().build_totp_svg(get_adapter().build_totp_url(user, form.secret))
    context = {
        "form": form,
        "confirmation": confirmation,
        "is_required": stage is not None,
        "picture": base64.b64encode(picture.encode()).decode(),
        "key": " ".join(wrap(form.secret, 4)),
    }
    return render(request, "signin/enrol.html", context, status=confirmation.status)


def _change(request: HttpRequest, user: User) -> HttpResponse:
    form = forms.CodeForm(posted(request), user=user)
    if form.is_valid():
        if "remove" not in request.POST:
            return _show(request, factors.renew_recovery_codes(user), reverse("account"))
        factors.remove_second_factor(user, actor=user)
        if settings.SECOND_FACTOR_REQUIRED:
            messages.success(request, "The old device is removed. Sign in to set up the new one.")
            request.session.flush()
            return redirect("sign-in")
        _stay_signed_in(request, user, with_code=False)
        messages.success(request, "Your second factor is removed.")
        return redirect("account")
    context = {"form": form, "left": factors.recovery_codes_left(user), "is_required": settings.SECOND_FACTOR_REQUIRED}
    return render(request, "signin/second_factor.html", context, status=form.status)


def _stay_signed_in(request: HttpRequest, user: User, *, with_code: bool) -> None:
    update_session_auth_hash(request, user)
    request.session[HAS_SECOND_FACTOR] = with_code


def _show(request: HttpRequest, codes: list[str], then: str) -> HttpResponse:
    return render(request, "signin/recovery_codes.html", {"codes": codes, "then": then})
