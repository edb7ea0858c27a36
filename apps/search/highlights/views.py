from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.matters.pages import posted, refusals_shown_on
from apps.search.highlights.lists import delete_list, readings_of, save_list, styles_of
from apps.search.models import HighlightList


class ListForm(forms.Form):
    name = forms.CharField(max_length=60, help_text="Such as Privilege names. Its initial follows each hit.")
    colour = forms.ChoiceField(choices=HighlightList.Colour.choices, widget=forms.RadioSelect)
    terms = forms.CharField(
        strip=False,
        widget=forms.Textarea(attrs={"rows": 12, "spellcheck": "false"}),
        help_text="One a line, as in a search: privileg*, legal advice, Jane w/2 Doe, from:counsel.com. "
        "Words joined by AND are each marked wherever they stand.",
    )


@matter_page(Role.SUPERVISOR)
def lists(request: HttpRequest, access: Access) -> HttpResponse:
    every = list(access.matter.highlight_lists.all())
    rows = [(each, style, each.terms.splitlines()) for each, style in zip(every, styles_of(every), strict=True)]
    return render(request, "search/highlight_lists.html", {"rows": rows})


@matter_page(Role.SUPERVISOR)
def edit(request: HttpRequest, access: Access, pk: int | None = None) -> HttpResponse:
    every, back = access.matter.highlight_lists, reverse("highlight-lists", args=[access.matter.slug])
    edited = None if pk is None else get_object_or_404(every, pk=pk)
    if edited and "delete" in request.POST:
        delete_list(edited, actor=access.user)
        messages.success(request, f"{edited} is deleted.")
        return redirect(back)
    used = set(every.values_list("colour", flat=True))
    unused = next((colour for colour in HighlightList.Colour.values if colour not in used), None)
    form = ListForm(posted(request), initial=vars(edited) if edited else {"colour": unused})
    if form.is_valid():
        with refusals_shown_on(form):
            saved = save_list(access.matter, edited, **form.cleaned_data, actor=access.user)
            messages.success(request, f"{saved} is saved. Documents show it from the next one that is fetched.")
            return redirect(back)
    readings = zip(edited.terms.splitlines(), readings_of(edited.terms), strict=True) if edited else ()
    context = {"heading": f"Edit {edited}" if edited else "New highlight list", "edited": edited}
    return render(request, "search/highlight_list.html", {**context, "form": form, "back": back, "readings": readings})
