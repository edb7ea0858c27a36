from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.ingest.forms import UploadForm
from apps.ingest.loads import load_uploads
from apps.ingest.orders import Order
from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on


@matter_page(Role.SUPERVISOR)
def loads(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST" and not access.administers:
        raise Http404
    form = UploadForm(posted(request), request.FILES or None)
    # The page's script sends the form itself, to show progress and to keep the chosen files if they are refused.
    by_script = request.headers.get("Accept") == "application/json"
    if form.is_valid():
        with refusals_shown_on(form):
            load = load_uploads(access.matter, actor=access.user, **form.cleaned_data)
            return JsonResponse({"url": load.get_absolute_url()}, status=202) if by_script else redirect(load)
    if form.is_bound and by_script:
        return JsonResponse({"errors": [error for errors in form.errors.values() for error in errors]}, status=400)
    page = page_of(request, access.matter.loads.select_related("job__created_by"))
    context = {
        "form": form,
        "page": page,
        "active": any(load.job.is_active for load in page),
        "max_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    }
    return render(request, "ingest/loads.html", context)


@matter_page(Role.SUPERVISOR)
def load(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    load = get_object_or_404(access.matter.loads.select_related("job__created_by"), pk=pk)
    page = page_of(request, load.problems.select_related("document__matter"))
    context = {"load": load, "job": load.job, "order": Order.of(load.job), "page": page}
    return render(request, "ingest/load.html", context)
