"""Our own side's pages about releases."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.productions.guests import releasing
from apps.productions.guests.forms import GuestsForm, ReleaseForm
from apps.productions.guests.standing import Standing
from apps.productions.models import Release
from apps.productions.privilege.screen import screen_caveats


@matter_page(Role.SUPERVISOR)
def releases(request: HttpRequest, access: Access) -> HttpResponse:
    kept = access.matter.releases.exclude(state=Release.State.DISCARDED).select_related("review__field", "job")
    context = {
        "standings": [Standing(access, release) for release in kept.reverse()],
        "guests": releasing.guests_of(access.matter),
        "caveats": screen_caveats(access.matter),
        "has_reviews": access.matter.reviews.exists(),
    }
    return render(request, "guests/releases.html", context)


@matter_page(Role.SUPERVISOR)
def new_release(request: HttpRequest, access: Access) -> HttpResponse:
    form = ReleaseForm(access.matter, posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(releasing.begin_release(**form.cleaned_data, actor=access.user))
    context = {
        "heading": "Release documents to guests",
        "lead": "Privileged documents are held back, and the rest must pass the check before producing. "
        "If it finds nothing, the guests can read them at once.",
        "caveats": screen_caveats(access.matter),
        "action": "Check and release",
        "back": reverse("releases", args=[access.matter.slug]),
        "form": form,
    }
    return render(request, "form_page.html", context)


@matter_page(Role.SUPERVISOR)
def release(request: HttpRequest, access: Access, release: int) -> HttpResponse:
    shown = releasing.access_release(access.matter, release)
    if request.method == "POST":
        _change(request, access, shown)
        return redirect(shown)
    standing = Standing(access, shown)
    form = GuestsForm(access.matter, initial={"guests": standing.guests})
    context = {"release": shown, "standing": standing, "form": form, "page": page_of(request, standing.disputes)}
    return render(request, "guests/release.html", context)


def _change(request: HttpRequest, access: Access, release: Release) -> None:
    match request.POST.get("do"):
        case "override":
            if not (reason := request.POST.get("reason", "").strip()):
                raise Refusal("An override needs a reason.")
            releasing.check_again(release, override=reason, actor=access.user)
        case "check" | "hold-back" as action:
            releasing.check_again(release, hold_back=action == "hold-back", actor=access.user)
        case "discard":
            releasing.discard_release(release, actor=access.user)
        case "close":
            releasing.close_release(release, actor=access.user)
        case "guests":
            releasing.set_guests(release, request.POST.getlist("guests"), actor=access.user)
            messages.success(request, "The guests are saved.")
