from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.ingest.core.loadfiles.columns import MEANINGS
from apps.ingest.forms import DATE_ORDERS
from apps.ingest.previews import change_preview, discard_preview, load_preview, look_at
from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role

COLUMN = "column:"


class ChoicesForm(forms.Form):
    dates = forms.ChoiceField(required=False, choices=DATE_ORDERS)
    no_header = forms.BooleanField(required=False)
    overlay = forms.BooleanField(required=False)


@matter_page(Role.ADMIN)
def preview(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    preview = get_object_or_404(access.matter.previews, pk=pk)
    action = request.POST.get("action")
    try:
        if action == "discard":
            discard_preview(preview, actor=access.user)
            return redirect("loads", access.matter.slug)
        if action == "loose":
            change_preview(preview, load_files=[], overlay=False)
            return redirect(load_preview(preview, actor=access.user))
        if request.method == "POST":
            change_preview(preview, **_choices(request))
        look = look_at(preview)
        if action == "load" and not look.problem:
            return redirect(load_preview(preview, actor=access.user))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(preview)
    context = {"look": look, "order": look.order, "sample": look.sample, "meanings": MEANINGS, "dates": DATE_ORDERS}
    return render(request, "ingest/preview.html", context)


def _choices(request: HttpRequest) -> dict[str, Any]:
    form = ChoicesForm(request.POST)
    columns = {name.removeprefix(COLUMN): request.POST[name] for name in request.POST if name.startswith(COLUMN)}
    load_files = request.POST.getlist("load_files")
    if not form.is_valid() or "\0" in "".join([*columns, *load_files]) or set(columns.values()) - MEANINGS.keys():
        raise Refusal("Those choices were not understood. Make them again.")
    return form.cleaned_data | {"columns": columns, "load_files": load_files}
