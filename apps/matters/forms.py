import zoneinfo
from functools import cache
from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms

from apps.matters.models import Role, User

PASSWORD_HELP = "At least 10 characters, and not a common password."


@cache
def time_zones() -> list[tuple[str, str]]:
    names = sorted(name for name in zoneinfo.available_timezones() if "/" in name and not name.startswith("Etc/"))
    return [(name, name.replace("_", " ")) for name in ["UTC", *names]]


class MatterForm(forms.Form):
    name = forms.CharField(max_length=200)
    time_zone = forms.ChoiceField(choices=time_zones, help_text="Dates are shown in this zone.")


class NewMatterForm(MatterForm):
    slug = forms.SlugField(
        label="Short name",
        max_length=64,
        required=False,
        help_text="For addresses and commands. Made from the name if empty.",
    )


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)


class InviteForm(RoleForm):
    note = forms.CharField(max_length=150, required=False)


class PlainPasswordHelp(forms.BaseForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.help_text = PASSWORD_HELP if name.endswith("password1") else ""


class NewAccountForm(PlainPasswordHelp, auth_forms.UserCreationForm):
    class Meta:
        model = User
        fields = ["name", "username"]
        widgets = {
            "name": forms.TextInput({"autofocus": True, "autocomplete": "name"}),
            "username": forms.TextInput({"autocapitalize": "none", "autocomplete": "username"}),
        }


class SetPasswordForm(PlainPasswordHelp, auth_forms.SetPasswordForm):
    pass
