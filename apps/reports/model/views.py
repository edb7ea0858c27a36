from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.modeling.cards import cards_of
from apps.modeling.reviews import access_review


@matter_page(Role.SUPERVISOR)
def model(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access.matter, pk)
    return render(request, "model/model.html", {"review": review, "cards": cards_of(request, access, review)})
