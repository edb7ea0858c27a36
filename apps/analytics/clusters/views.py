from typing import Any

from django.contrib import messages
from django.db.models.functions import Substr
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.analytics.clusters import drawing, seeding
from apps.analytics.clusters.clusterings import create_clustering, remove_clustering
from apps.analytics.clusters.figures import Figures
from apps.analytics.clusters.forms import CentresForm, ClusteringForm, RepresentativesForm
from apps.analytics.clusters.reading import DEFAULT, Cluster, access_clustering, clusters_of
from apps.documents.models import Document
from apps.documents.numbers import document_count
from apps.matters.access import Access, matter_page
from apps.matters.core.rounding import counted
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.modeling.reviews import access_review, create_review
from apps.search.listing.addresses import whole_number

SHOWN_TEXT = 6000


@matter_page(Role.SUPERVISOR)
def cluster(request: HttpRequest, access: Access, pk: int = DEFAULT, key: str = "") -> HttpResponse:
    """The map of the whole collection or, with `key`, one cluster."""
    context = _context(request, access, pk)
    if not (clusters := context["clusters"]):
        return render(request, "clusters/map.html", context)
    review, shown = context["review"], clusters.named(key)
    figures = Figures(clusters, review, access.user)
    if key:
        form = CentresForm(posted(request), review, initial={"name": shown.label[:200]})
        if form.is_valid():
            with refusals_shown_on(form):
                return _seed(request, figures, shown, form)
        context |= {
            "form": form,
            "central": _central(figures, shown, form),
            "row": figures.row(shown),
            "most": SHOWN_TEXT,
        }
    rows = [figures.row(child) for child in shown.children]
    drawn = drawing.draw(clusters, rows, context["colour"], review.sought if review else "")
    context |= {"cluster": shown, "map": drawn, "figures": figures, "none_query": clusters.query("none")}
    return render(request, "clusters/cluster.html" if key else "clusters/map.html", context)


@matter_page(Role.SUPERVISOR)
def coverage(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    context = _context(request, access, pk)
    if (clusters := context["clusters"]) and (review := context["review"]):
        if request.method == "POST":
            form = RepresentativesForm(request.POST)
            if not form.is_valid():
                raise Refusal(f"Send from 1 to {seeding.MOST_REPRESENTATIVES} documents of each cluster.")
            only = request.POST.getlist("only") or None
            _tell(
                request,
                seeding.queue_representatives(review, clusters, **form.cleaned_data, only=only, actor=access.user),
            )
            return redirect(request.get_full_path())
        figures = Figures(clusters, review, access.user)
        context |= {"figures": figures, "page": page_of(request, figures.gaps), "none_query": clusters.query("none")}
        context["unread"] = sum(gap.row.in_scope for gap in figures.gaps)
        context["to_send"] = sum(not gap.queued for gap in figures.gaps)
        context["most"] = seeding.MOST_REPRESENTATIVES
    return render(request, "clusters/coverage.html", context)


@matter_page(Role.SUPERVISOR)
def clusterings(request: HttpRequest, access: Access) -> HttpResponse:
    form = ClusteringForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            made = create_clustering(access.matter, **form.cleaned_data, actor=access.user)
            return redirect("clustering", access.matter.slug, made.pk)
    rows = access.matter.clusterings.select_related("job", "created_by")
    context = {"form": form, "rows": rows, "default": clusters_of(access.matter), "pk": DEFAULT}
    return render(request, "clusters/clusterings.html", context)


@matter_page(Role.SUPERVISOR)
@require_POST
def remove(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    if not (clustering := access_clustering(access.matter, pk)):
        raise Http404
    remove_clustering(clustering, actor=access.user)
    return redirect("clusterings", access.matter.slug)


def _context(request: HttpRequest, access: Access, pk: int) -> dict[str, Any]:
    """The review is the newest, unless the address names another or, with 0, none."""
    matter, clustering = access.matter, access_clustering(access.matter, pk)
    reviews = list(matter.reviews.order_by("pk"))
    chosen = whole_number(request.GET, "review") if "review" in request.GET else reviews[-1].pk if reviews else 0
    review = access_review(access, chosen) if chosen else None
    colour = drawing.SCORE if request.GET.get("colour") == drawing.SCORE else drawing.CODING
    context: dict[str, Any] = {"pk": pk, "clustering": clustering, "clusters": clusters_of(matter, clustering)}
    context["reviews"] = reviews
    context |= {"review": review, "colour": colour if review else "", "view": f"?review={chosen}&colour={colour}"}
    return context | {"is_empty": not context["clusters"] and not document_count(matter)}


def _central(figures: Figures, shown: Cluster, form: CentresForm) -> list[tuple[Document, str]]:
    """Each with what was chosen for it, if the form has come back."""
    numbers = figures.central(shown, seeding.CENTRAL)
    documents = Document.objects.numbered(figures.clusters.matter, numbers)
    documents = documents.annotate(opening=Substr("text__content", 1, SHOWN_TEXT + 1))
    in_order = sorted(documents, key=lambda document: numbers.index(document.number))
    return [(document, form.chosen.get(document.identifier, "queue")) for document in in_order]


def _seed(request: HttpRequest, figures: Figures, shown: Cluster, form: CentresForm) -> HttpResponse:
    clusters, review, actor, data = figures.clusters, figures.review, figures.reader, form.cleaned_data
    labels = seeding.documents_in(clusters, shown, form.labels)
    if review and data["to"] != "new":
        _tell(request, seeding.seed_from_cluster(review, clusters, shown, labels, actor=actor))
        return redirect(request.get_full_path())
    review = create_review(clusters.matter, name=data["name"], request=data["request"], actor=actor)
    try:
        _tell(request, seeding.seed_from_cluster(review, clusters, shown, labels, actor=actor))
    except Refusal as refusal:  # Its field may have had imported decisions.
        messages.warning(request, f"The review was created without these seeds. {refusal}")
    return redirect("seeds", clusters.matter.slug, review.pk)


def _tell(request: HttpRequest, seeded: seeding.Seeded) -> None:
    labelled = f"{counted(seeded.labelled, 'label')} saved. " * bool(seeded.labelled)
    waiting = f"{counted(seeded.waiting, 'document')} queued in {seeded.queue.name}." * bool(seeded.waiting)
    messages.success(request, labelled + waiting)
    for reason in seeded.refused:
        messages.warning(request, reason)
