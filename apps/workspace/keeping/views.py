from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.matters.access import Access, matter_page, signed_in
from apps.matters.errors import Refusal
from apps.matters.matters import matter_named
from apps.matters.models import Matter, Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.matters.signin.site_views import site_page
from apps.workspace.keeping import operations, people, shelf
from apps.workspace.keeping.archiving import counters_of, figures_of
from apps.workspace.models import Operation


class RestoreForm(forms.Form):
    slug = forms.CharField(
        label="Short name", max_length=64, required=False, help_text="Leave it empty to keep the archive's."
    )
    name = forms.CharField(max_length=200, required=False, help_text="Leave it empty to keep the archive's.")
    same = forms.CharField(
        label="People who have an account here",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One a line: ann, or ann=ann.lee if the account here has another name. They get their roles back. "
        "Accounts that the archive was made with are recognised. Everyone else gets a new one that cannot sign in yet.",
    )
    without_members = forms.BooleanField(label="Give nobody a role", required=False)

    def clean_same(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["same"].replace(",", "\n").splitlines() if line.strip()]


class DeletionForm(forms.Form):
    confirm = forms.CharField(max_length=200, widget=forms.TextInput({"autocomplete": "off"}))


@site_page
def archives(request: HttpRequest) -> HttpResponse:
    if "file" in request.FILES:
        return redirect("archive", shelf.add(request.FILES["file"]))  # type: ignore[arg-type]
    if request.method == "POST":
        if not request.POST.get("matter"):
            raise Refusal("Choose a matter to archive, or a file to upload.")
        started = operations.start_archive(matter_named(request.POST["matter"]), actor=signed_in(request))
        return redirect("operation", started.pk)
    context = {"matters": Matter.objects.all(), "files": shelf.listed(), "folder": shelf.folder()}
    return render(request, "keeping/archives.html", context | {"page": page_of(request, Operation.objects.all())})


@site_page
def archive(request: HttpRequest, file: str) -> HttpResponse:
    path, form = shelf.path_or_404(file), RestoreForm(posted(request))
    if "remove" in request.POST:
        shelf.remove(file, actor=signed_in(request))
        messages.success(request, f"{file} is removed.")
        return redirect("archives")
    if form.is_valid():
        with refusals_shown_on(form):
            started = operations.start_restore(path, **form.cleaned_data, actor=signed_in(request))
            return redirect("operation", started.pk)
    return render(request, "keeping/archive.html", {"file": file, "size": path.stat().st_size, "form": form})


@site_page
def download(request: HttpRequest, file: str) -> FileResponse:
    return shelf.download(file, actor=signed_in(request))


@site_page
def operation(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Operation, pk=pk)
    if request.method == "POST":
        operations.retry_operation(found)
        return redirect("operation", pk)
    context = {
        "operation": found,
        "people": [people.sentence(each) for each in found.result.get("people", ())],
        "matter": Matter.objects.filter(uuid=found.matter_uuid).first(),
        "has_file": any(each.name == found.file for each in shelf.listed()),
    }
    return render(request, "keeping/operation.html", context)


@matter_page(Role.ADMIN)
def delete(request: HttpRequest, access: Access) -> HttpResponse:
    matter, form = access.matter, DeletionForm(posted(request))
    form.fields["confirm"].label = f"To confirm, type {matter.slug}"
    if form.is_valid():
        with refusals_shown_on(form):
            started = operations.start_deletion(matter, confirmation=form.cleaned_data["confirm"], actor=access.user)
            messages.success(request, f"{matter.name} is closed to everyone, and its data is being removed.")
            return redirect("operation", started.pk) if access.user.is_superuser else redirect("matters")
    archived = matter.audit_entries.filter(event="matter.archived").order_by("-position").first()
    context = {"form": form, "figures": figures_of(counters_of(matter).get()), "archived": archived}
    return render(request, "keeping/delete.html", context)
