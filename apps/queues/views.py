from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from apps.coding.fields import panel_version
from apps.documents.models import Document
from apps.documents.numbers import documents_numbered
from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import page_of
from apps.modeling.reviews import access_review, reviews_open_to
from apps.queues import questions
from apps.queues.models import Queue
from apps.queues.remainder import remainder_of
from apps.queues.side_queues import open_queues, side_queue_named, tally_of


class AnswerForm(forms.Form):
    text = forms.CharField(max_length=questions.MAX_QUESTION)


@matter_page()
@ensure_csrf_cookie
def review_screen(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review, queue = access_review(access, pk), request.GET.get("queue", Queue.RANKED)
    side = side_queue_named(review, queue, access.user)
    fields = access.matter.fields.filter(retired=False).exclude(pk=review.field_id).select_related("condition_field")
    if side and side.changes_nothing:
        fields = fields.none()
    context = {"review": review, "queue": queue, "fields": fields, "panel": panel_version(access.matter.fields.all())}
    return render(request, "queues/review.html", context | {"side": side})


@matter_page()
def empty_queue(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    queue = request.GET.get("queue", Queue.RANKED)
    side = side_queue_named(review, queue, access.user)
    tally = tally_of(review, side) if side else None
    context = {"review": review, "left": remainder_of(review, access.user), "queue": queue, "tally": tally}
    context["others"] = open_queues(review, access.user) if review.has_stages else []
    return render(request, "queues/empty.html", context)


@matter_page()
def all_questions(request: HttpRequest, access: Access) -> HttpResponse:
    page = page_of(request, questions.questions_for(access))
    asked = questions.readable(page, access.matter, access.user)
    documents = documents_numbered(access.matter, [question.number for question in asked])
    return render(
        request, "queues/questions.html", {"page": page, "questions": list(zip(asked, documents, strict=True))}
    )


@matter_page(Role.SUPERVISOR)
@require_POST
def answer(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    question, form = get_object_or_404(questions.questions_of(access.matter), pk=pk), AnswerForm(request.POST)
    if not form.is_valid():
        raise Refusal(f"An answer needs from 1 to {questions.MAX_QUESTION:,} characters.")
    questions.answer(question, text=form.cleaned_data["text"], actor=access.user)
    messages.success(request, "Your answer is posted for the whole team.")
    return redirect("questions", access.matter.slug)


def panel(request: HttpRequest, access: Access, document: Document) -> str:
    asked = list(
        questions.questions_of(access.matter).filter(number=document.number, review__in=reviews_open_to(access))
    )
    asked = asked and questions.readable(asked, access.matter, access.user)
    return render_to_string("queues/document_panel.html", {"questions": asked}, request)
