from typing import Any

from allauth.mfa.base.forms import AuthenticateForm
from allauth.mfa.totp.forms import ActivateTOTPForm
from django import forms
from django.contrib.auth import authenticate
from django.contrib.auth import forms as auth_forms
from django.http import HttpRequest

from apps.matters.accounts import TOKEN_DAYS, find_user
from apps.matters.forms import PlainPasswordHelp
from apps.matters.models import SiteEvent, User
from apps.matters.signin import lockout

CODE_BOX = {"autocomplete": "one-time-code", "inputmode": "numeric"}


class Guarded(forms.Form):
    """A form in which something can be guessed."""

    status = 200

    def attempt(self, *arguments: Any, **options: Any) -> bool:
        try:
            return lockout.attempt(*arguments, **options)
        except lockout.LockedOut as refusal:
            self.status = 429
            raise forms.ValidationError(str(refusal)) from refusal

    def confirm(self, user: User, password: str) -> str:
        limits = lockout.confirmation_limits(user)
        if not self.attempt(limits, lambda: user.check_password(password), user=user, failure="Wrong password"):
            raise forms.ValidationError("Your password was entered incorrectly.")
        return password


def password_box(label: str = "Password") -> forms.CharField:
    return forms.CharField(label=label, strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"}))


class SignInForm(Guarded):
    username = auth_forms.UsernameField(max_length=150, widget=forms.TextInput({"autofocus": True}))
    password = password_box()

    def __init__(self, request: HttpRequest, data: Any) -> None:
        super().__init__(data)
        self.request = request

    def clean(self) -> None:
        if self.errors:
            return
        typed = self.cleaned_data
        named = find_user(typed["username"])

        def is_right() -> bool:
            self.user: Any = authenticate(self.request, **typed)
            return self.user is not None

        limits = lockout.password_limits(self.request, named.username if named else typed["username"])
        failure = "Unknown name" if not named else "Wrong password" if named.is_active else "Deactivated"
        if not self.attempt(limits, is_right, user=named, failure=failure):
            raise forms.ValidationError("The username or the password is wrong.")


class PasswordChangeForm(PlainPasswordHelp, Guarded, auth_forms.PasswordChangeForm):
    old_password = password_box("Old password")

    def clean_old_password(self) -> str:
        return self.confirm(self.user, self.cleaned_data["old_password"])


class ConfirmForm(Guarded):
    """An open session alone must not be enough to add a way in."""

    password = password_box("Your password")

    def __init__(self, user: User, data: Any, *, ask: bool = True) -> None:
        super().__init__(data)
        self.user = user
        if not (ask and user.has_usable_password()):
            del self.fields["password"]

    def clean_password(self) -> str:
        return self.confirm(self.user, self.cleaned_data["password"])


class CodeForm(Guarded, AuthenticateForm):
    code = forms.CharField(max_length=40, widget=forms.TextInput({**CODE_BOX, "autofocus": True}))

    def __init__(self, data: Any, *, user: User) -> None:
        AuthenticateForm.__init__(self, data, user=user)

    def clean_code(self) -> str:
        def is_right() -> bool:
            try:
                return bool(AuthenticateForm.clean_code(self))
            except forms.ValidationError:
                return False

        if not self.attempt(lockout.code_limits(self.user), is_right, user=self.user, failure="Wrong code"):
            raise forms.ValidationError("That code is wrong, or has been used.")
        return self.cleaned_data["code"]


class EnrolmentForm(ActivateTOTPForm):
    code = forms.CharField(label="The code that the app shows", max_length=40, widget=forms.TextInput(CODE_BOX))


class ForgottenForm(forms.Form):
    who = forms.CharField(label="Username or e-mail address", max_length=254)


class TokenForm(ConfirmForm):
    name = forms.CharField(label="What it is for", max_length=100, required=False)
    days = forms.IntegerField(label="Days until it expires", initial=TOKEN_DAYS, required=False)
    field_order = ["name", "days"]

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(user, data)
        self.auto_id = "token_%s"  # Its page has another box named "password".


class DetailsForm(forms.Form):
    name = forms.CharField(label="Full name", max_length=150, required=False)
    email = forms.EmailField(
        label="E-mail address",
        max_length=254,
        required=False,
        help_text="Whoever holds it can reset the password, or sign in through the provider.",
    )


class NewUserForm(DetailsForm):
    username = auth_forms.UsernameField(max_length=150)
    field_order = ["username"]


class EventFilter(forms.Form):
    who = forms.CharField(max_length=150, required=False)
    kind = forms.ChoiceField(choices=[("", "Every event"), *SiteEvent.Kind.choices], required=False)
