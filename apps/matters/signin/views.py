"""The way in: password, provider, code, and a forgotten password."""

from allauth.account.stages import LoginStageController
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST

from apps.matters.access import signed_in
from apps.matters.pages import posted, refusals_shown_on
from apps.matters.signin import adapters, forms
from apps.matters.signin.events import Kind, record
from apps.matters.signin.resets import mail_password_link
from apps.matters.signin.second_factor import recovery_codes_left
from apps.matters.signin.sessions import ENDED


def provider_name() -> str:
    """Empty where there is none."""
    return settings.OIDC_NAME if settings.OIDC_ISSUER else ""


def leave_for_provider(request: HttpRequest, then: str | None = None, **purpose: int) -> HttpResponse:
    if not provider_name():
        raise Http404
    from apps.matters.signin.provider import leave

    return leave(request, then, **purpose)


@sensitive_post_parameters()
def sign_in(request: HttpRequest) -> HttpResponse:
    then = request.POST.get("next") or request.GET.get("next", "")
    # A path, or `redirect` would take it for the name of a view.
    if not (then.startswith("/") and then.isprintable() and url_has_allowed_host_and_scheme(then, None)):
        then = ""
    if "provider" in request.POST:
        return leave_for_provider(request, then)
    form = forms.SignInForm(request, posted(request))
    if form.is_valid():
        return adapters.sign_in(request, form.user, how="Password", then=then or reverse("matters"))
    context = {"form": form, "next": then, "provider": provider_name(), "can_mail": settings.CAN_MAIL}
    return render(request, "signin/sign_in.html", {**context, "ended": request.session.get(ENDED)}, status=form.status)


@require_GET
def back_from_provider(request: HttpRequest, provider_id: str) -> HttpResponse:
    if not provider_name():
        raise Http404
    from apps.matters.signin.provider import come_back

    return come_back(request)


@sensitive_post_parameters()
def code(request: HttpRequest) -> HttpResponse:
    stage = LoginStageController.enter(request, "mfa_authenticate")
    if stage is None:
        return redirect("matters" if request.user.is_authenticated else "sign-in")
    user = stage.login.user
    form = forms.CodeForm(posted(request), user=user)
    if not form.is_valid():
        return render(request, "signin/code.html", {"form": form}, status=form.status)
    form.save()
    if form.authenticator.type == Authenticator.Type.RECOVERY_CODES:
        left = recovery_codes_left(user)
        record(Kind.RECOVERY_CODE_USED, user, f"{left} left")
        messages.warning(request, f"That recovery code is used up. You have {left} left; your account page makes more.")
    return stage.exit()


def forgotten(request: HttpRequest) -> HttpResponse:
    if not settings.CAN_MAIL:
        return render(request, "signin/forgotten.html")
    form = forms.ForgottenForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            mail_password_link(request, form.cleaned_data["who"])
            messages.success(request, "If that account has an e-mail address, a link is on its way. It lasts an hour.")
            return redirect("sign-in")
    return render(request, "signin/forgotten.html", {"form": form})


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        record(Kind.SIGNED_OUT, signed_in(request))
    logout(request)
    return redirect("sign-in")
