"""Pages about one's own account."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.forms import BaseForm, Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from apps.matters import forms
from apps.matters.access import access_matter, signed_in
from apps.matters.accounts import TOKEN_DAYS, hash_token, issue_token, landing_page, revoke_tokens, set_password
from apps.matters.errors import Refusal
from apps.matters.invitations import accept, open_invitations
from apps.matters.models import Role
from apps.matters.pages import posted, refusals_shown_on
from apps.matters.signin.adapters import sign_in
from apps.matters.signin.forms import ConfirmForm, PasswordChangeForm, TokenForm
from apps.matters.signin.identities import connections
from apps.matters.signin.second_factor import has_second_factor, recovery_codes_left
from apps.matters.signin.views import leave_for_provider, provider_name


@sensitive_post_parameters()
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    link = open_invitations().filter(token_hash=hash_token(token)).first()
    if link is None:
        return render(request, "matters/invitation.html", status=404)
    joining = signed_in(request) if link.matter and request.user.is_authenticated else None
    provider = provider_name() if (link.user or link.matter) and not joining else ""
    if provider and "provider" in request.POST:
        return leave_for_provider(request, invitation=link.pk)
    form: BaseForm
    if link.user:
        form = forms.SetPasswordForm(link.user, posted(request))
    else:
        form = Form(posted(request)) if joining else forms.NewAccountForm(posted(request))
    if form.is_valid():
        typed = form.cleaned_data
        with refusals_shown_on(form):
            user = accept(
                link,
                user=joining,
                username=typed.get("username", ""),
                name=typed.get("name", ""),
                password=typed.get("password1") or typed.get("new_password1"),
            )
            then = access_matter(user, link.matter.slug, Role.GUEST).home if link.matter else landing_page(user)
            return redirect(then) if joining else sign_in(request, user, how="One-time link", then=then)
    return render(request, "matters/invitation.html", {"invitation": link, "form": form, "provider": provider})


@sensitive_post_parameters()
@login_required
def account(request: HttpRequest) -> HttpResponse:
    user, sent, token = signed_in(request), request.POST, None
    password = PasswordChangeForm(user, sent if "old_password" in sent else None)
    new_token = TokenForm(user, sent if "tokens" in sent else None)
    connection = ConfirmForm(user, sent if "provider" in sent else None)
    if password.is_valid():
        set_password(user, password.cleaned_data["new_password1"])
        update_session_auth_hash(request, user)
        messages.success(request, "Your password is changed. Your other sessions and your API tokens have ended.")
        return redirect("account")
    if connection.is_valid():
        return leave_for_provider(request, connect=user.pk)
    if "revoke" in sent:
        try:
            revoke_tokens(user, sent["revoke"], actor=user)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect("account")
    if new_token.is_valid():
        name, days = new_token.cleaned_data["name"], new_token.cleaned_data["days"]
        with refusals_shown_on(new_token):
            token = issue_token(user, name=name, days=TOKEN_DAYS if days is None else days, actor=user)
    context = {
        "password": password,
        "new_token": TokenForm(user, None) if token else new_token,
        "token": token,
        "tokens": user.tokens.order_by("-pk"),
        "second_factor": has_second_factor(user),
        "codes_left": recovery_codes_left(user),
        "provider": provider_name(),
        "connection": None if connections().filter(user=user).exists() else connection,
    }
    status = max(password.status, connection.status, new_token.status)
    return render(request, "matters/account.html", context, status=status)


@require_POST
def activity(request: HttpRequest) -> HttpResponse:
    """Pages call it on a key press, click or scroll, so that reading a long document is not idleness."""
    return HttpResponse(status=204 if request.user.is_authenticated else 401)
