from typing import Any

from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.documents.core.content import storable
from apps.matters.access import Access, matter_page
from apps.matters.core.rounding import counted
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.modeling.reviews import access_review
from apps.queues.side_queues import open_to
from apps.validation.audits import auditing, downloads, findings
from apps.validation.audits.forms import AdjudicatorsForm, AuditorsForm, DrawForm
from apps.validation.models import BlindAudit


@matter_page(Role.SUPERVISOR)
def audits(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    reports = [findings.report_of(audit) for audit in review.blind_audits.reverse()]
    may_draw = all(report.audit.state != BlindAudit.State.CODING for report in reports)
    return render(request, "validation/audits.html", {"review": review, "reports": reports, "may_draw": may_draw})


@matter_page(Role.SUPERVISOR)
def draw(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    form = DrawForm(posted(request), review)
    if form.is_valid():
        with refusals_shown_on(form):
            typed = dict(form.cleaned_data)
            sizes = {name: typed.pop(name) for name in auditing.SIZES}
            return redirect(auditing.draw_audit(review, sizes=sizes, **typed, actor=access.user))
    context = {
        "heading": "Draw a blind audit",
        "lead": (
            f"It measures {review} as it stands now, and stays on record whether or not it is finished. At the usual "
            f"sizes the auditors read {counted(form.usual_total, 'document')}. Smaller samples give wider ranges."
        ),
        "form": form,
        "action": "Draw the audit",
        "back": reverse("blind-audits", args=[access.matter.slug, pk]),
    }
    return render(request, "form_page.html", context)


@matter_page(Role.SUPERVISOR)
def one_audit(request: HttpRequest, access: Access, pk: int, number: int) -> HttpResponse:
    audit = _audit(access, pk, number)
    report, page = findings.report_of(audit), page_of(request, findings.listed(audit, access.user, "disagreements"))
    queue = audit.queue if audit.state == BlindAudit.State.CODING else audit.adjudication
    context = {
        "review": audit.review,
        "audit": audit,
        "report": report,
        "page": page,
        "rows": list(findings.rows_of(audit, list(page))),
        "queue": queue,
        "is_yours": queue and open_to(audit.review, access.user).filter(pk=queue.pk, closed_at=None).exists(),
        "auditors": AuditorsForm(None, access.matter, initial={"auditors": report.auditors}),
        "adjudicators": AdjudicatorsForm(None, access.matter),
        "audits_drawn": audit.review.blind_audits.count(),
    }
    return render(request, "validation/audit.html", context)


@matter_page(Role.SUPERVISOR)
@require_POST
def change_auditors(request: HttpRequest, access: Access, pk: int, number: int) -> HttpResponse:
    audit, typed = _audit(access, pk, number), _typed(AuditorsForm(request.POST, access.matter))
    auditing.change_auditors(audit, **typed, actor=access.user)
    return redirect(audit)


@matter_page(Role.SUPERVISOR)
@require_POST
def abandon(request: HttpRequest, access: Access, pk: int, number: int) -> HttpResponse:
    audit = _audit(access, pk, number)
    auditing.abandon_audit(audit, reason=storable(request.POST.get("reason", "")), actor=access.user)
    return redirect(audit)


@matter_page(Role.SUPERVISOR)
@require_POST
def finish(request: HttpRequest, access: Access, pk: int, number: int) -> HttpResponse:
    auditing.finish_audit(audit := _audit(access, pk, number), actor=access.user)
    return redirect(audit)


@matter_page(Role.SUPERVISOR)
@require_POST
def adjudicate(request: HttpRequest, access: Access, pk: int, number: int) -> HttpResponse:
    audit, typed = _audit(access, pk, number), _typed(AdjudicatorsForm(request.POST, access.matter))
    auditing.send_to_adjudication(audit, **typed, actor=access.user)
    return redirect(audit)


@matter_page(Role.SUPERVISOR)
@require_POST
def finish_adjudication(request: HttpRequest, access: Access, pk: int, number: int) -> HttpResponse:
    auditing.finish_adjudication(audit := _audit(access, pk, number), actor=access.user)
    return redirect(audit)


@matter_page(Role.SUPERVISOR)
def download(request: HttpRequest, access: Access, pk: int, number: int, table: str) -> HttpResponseBase:
    if table not in downloads.TABLES:
        raise Http404
    return downloads.download(_audit(access, pk, number), access.user, table=table, format="csv")


def _audit(access: Access, pk: int, number: int) -> BlindAudit:
    return auditing.access_audit(access_review(access, pk), number)


def _typed(form: Form) -> dict[str, Any]:
    if not form.is_valid():
        raise Refusal(next(iter(form.errors.values()))[0])
    return form.cleaned_data
