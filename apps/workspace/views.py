from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.documents.numbers import document_count
from apps.matters.access import Access, matter_page
from apps.matters.jobs import ACTIVE
from apps.workspace.guide.duties import work_of
from apps.workspace.guide.guiding import guide_for


@matter_page()
def home(request: HttpRequest, access: Access) -> HttpResponse:
    work = work_of(access)
    context = {
        "documents": document_count(access.matter),
        "guide": guide_for(access, work),
        "reviews": work,
        "jobs": access.matter.jobs.filter(state__in=ACTIVE) if access.supervises else [],
    }
    return render(request, "workspace/home.html", context)
