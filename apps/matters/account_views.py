"""Pages about one's own account."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.forms import BaseForm, Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from apps.matters import forms
from apps.matters.access import access_matter, matters_open_to, matters_visited_by, signed_in
from apps.matters.accounts import hash_token, issue_token, revoke_tokens
from apps.matters.invitations import accept, open_invitations
from apps.matters.models import Role
from apps.matters.pages import posted, refusals_shown_on


def invitation(request: HttpRequest, token: str) -> HttpResponse:
    link = open_invitations().filter(token_hash=hash_token(token)).first()
    if link is None:
        return render(request, "matters/invitation.html", status=404)
    joining = signed_in(request) if link.matter and request.user.is_authenticated else None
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
                password=typed.get("password1") or typed.get("new_password1", ""),
            )
            login(request, user)
            matters = [link.matter] if link.matter else [*matters_open_to(user)[:2], *matters_visited_by(user)[:2]]
            return redirect(access_matter(user, matters[0].slug, Role.GUEST).home if len(matters) == 1 else "matters")
    return render(request, "matters/invitation.html", {"invitation": link, "form": form})


@login_required
def account(request: HttpRequest) -> HttpResponse:
    user, tokens = signed_in(request), request.POST.get("tokens")
    form = forms.PasswordChangeForm(user, None if tokens else posted(request))
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("account")
    if tokens == "revoke":
        revoke_tokens(user)
    token = issue_token(user) if tokens == "issue" else None
    return render(request, "matters/account.html", {"form": form, "token": token, "tokens": user.tokens.count()})
