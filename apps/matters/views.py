from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.matters import forms, invitations
from apps.matters.access import (
    Access,
    access_job,
    back,
    matter_page,
    matters_open_to,
    matters_visited_by,
    require,
    signed_in,
)
from apps.matters.jobs import retry_job
from apps.matters.matters import change_matter, create_matter
from apps.matters.members import remove_member, set_role
from apps.matters.models import Role, User
from apps.matters.pages import posted, refusals_shown_on


@login_required
def matters(request: HttpRequest) -> HttpResponse:
    context = {"matters": matters_open_to(signed_in(request)), "visited": matters_visited_by(signed_in(request))}
    return render(request, "matters/matters.html", context)


@login_required
def new_matter(request: HttpRequest) -> HttpResponse:
    if not signed_in(request).is_superuser:
        raise Http404
    form = forms.NewMatterForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(create_matter(**form.cleaned_data, actor=signed_in(request)))
    return render(request, "matters/new_matter.html", {"form": form})


@matter_page(Role.ADMIN)
def settings(request: HttpRequest, access: Access) -> HttpResponse:
    form = forms.MatterForm(posted(request), initial={"name": access.matter.name, "time_zone": access.matter.time_zone})
    if form.is_valid():
        change_matter(access.matter, **form.cleaned_data, actor=access.user)
        messages.success(request, "The settings are saved.")
        return redirect("settings", access.matter.slug)
    return render(request, "matters/settings.html", {"heading": "Settings", "form": form})


@matter_page(Role.SUPERVISOR)
def people(request: HttpRequest, access: Access) -> HttpResponse:
    require(access.administers or request.method != "POST")
    form, link = forms.InviteForm(posted(request)), None
    if form.is_valid():
        link = request.build_absolute_uri(invitations.invite(access.matter, **form.cleaned_data, actor=access.user))
    members = access.matter.memberships.filter(user__is_superuser=False).select_related("user")
    context = {
        "form": form,
        "link": link,
        "roles": Role.choices,
        "site_admins": User.objects.filter(is_superuser=True),
        "members": members.order_by("user__username"),
        "invitations": invitations.open_invitations().filter(matter=access.matter),
    }
    return render(request, "matters/people.html", context)


@matter_page(Role.ADMIN)
@require_POST
def member(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    user, form = get_object_or_404(access.matter.memberships, pk=pk).user, forms.RoleForm(request.POST)
    if "remove" in request.POST:
        remove_member(access.matter, user, actor=access.user)
        messages.success(request, f"{user} is no longer a member.")
    elif form.is_valid():
        set_role(access.matter, user, form.cleaned_data["role"], actor=access.user)
        messages.success(request, f"{user}'s role is now {form.cleaned_data['role']}.")
    return redirect("matters") if user == access.user else redirect("people", access.matter.slug)


@matter_page(Role.ADMIN)
@require_POST
def withdraw_invitation(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    invitation = get_object_or_404(access.matter.invitations, pk=pk)
    invitations.withdraw_invitation(access.matter, invitation, actor=access.user)
    return redirect("people", access.matter.slug)


@matter_page()
def job(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    shown = access_job(access, pk)
    if request.method == "POST":
        retry_job(shown, actor=access.user)
        return back(request, access)
    response = render(request, "matters/job.html", {"job": shown})
    if not shown.is_active:
        response["HX-Refresh"] = "true"
    return response
