from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.modeling.models import Review
from apps.modeling.reviews import access_review
from apps.modeling.seeds.models import Seed
from apps.modeling.seeds.seeding import in_force
from apps.queues.seeds.adding import add_seeds
from apps.queues.seeds.forms import WAYS, SeedForm
from apps.queues.seeds.listing import seeds_of
from apps.queues.seeds.queueing import retire_seed


@matter_page(Role.SUPERVISOR)
def seeds(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    ways = [(kind, name, lead) for kind, (name, lead) in WAYS.items()]
    context = {"review": review, "page": page_of(request, seeds_of(review, access.user))}
    return render(request, "seeds/seeds.html", context | {"teaching": ways[:5], "queued": ways[5:]})


@matter_page(Role.SUPERVISOR)
def add(request: HttpRequest, access: Access, pk: int, kind: str) -> HttpResponse:
    review = access_review(access, pk)
    if kind not in WAYS:
        raise Http404
    form, back = SeedForm(posted(request), request.FILES or None, access, kind), _seeds_page(review)
    if form.is_valid():
        with refusals_shown_on(form):
            added = add_seeds(review, kind=kind, **form.cleaned_data, actor=access.user)
            done = "The documents are queued to be read." if added[0].queue else "Added. The next round learns from it."
            messages.success(request, done)
            return redirect(back)
    context = {"review": review, "form": form, "heading": WAYS[kind][0], "lead": WAYS[kind][1], "back": back}
    return render(request, "seeds/add.html", context)


@matter_page(Role.SUPERVISOR)
def text(request: HttpRequest, access: Access, pk: int, seed: int) -> HttpResponse:
    review = access_review(access, pk)
    shown = get_object_or_404(Seed, review=review, pk=seed, kind__in=Seed.TEXTS)
    return render(request, "seeds/text.html", {"review": review, "seed": shown})


@matter_page(Role.SUPERVISOR)
@require_POST
def retire(request: HttpRequest, access: Access, pk: int, seed: int) -> HttpResponse:
    review = access_review(access, pk)
    retire_seed(get_object_or_404(Seed, review=review, pk=seed), actor=access.user)
    return redirect(_seeds_page(review))


def card(request: HttpRequest, access: Access, review: Review) -> str:
    return render_to_string("seeds/card.html", {"review": review, "count": in_force(review).count()}, request)


def _seeds_page(review: Review) -> str:
    return reverse("seeds", args=[review.matter.slug, review.pk])
