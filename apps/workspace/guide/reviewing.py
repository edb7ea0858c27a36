"""The steps of each review, from its first document to its audit."""

from collections.abc import Iterator

from apps.matters.access import Access
from apps.matters.core.rounding import at_least, counted
from apps.modeling.models import Review
from apps.modeling.status import Status
from apps.protocols import state as protocols
from apps.protocols.core.protocol import Stage
from apps.protocols.wording import sentence_of
from apps.reports.verdict import verdict
from apps.validation.audits.findings import report_of
from apps.validation.certificates.standing import certificate_status
from apps.validation.models import BlindAudit
from apps.workspace.guide.steps import State, Step, address, most_pressing

NAMES = ("review", "complete", "certify", "audit")


def reviewing(access: Access, reviews: list[Status], *, passed: bool) -> Iterator[Step]:
    steps = [step for status in reviews for step in _steps(access, status, alone=len(reviews) == 1)]
    for name in NAMES:
        otherwise = Step(name, State.SKIPPED if passed else State.LATER)
        yield from most_pressing([step for step in steps if step.name == name], otherwise)


def _steps(access: Access, status: Status, *, alone: bool) -> Iterator[Step]:
    review = status.review
    stage = _closed if review.closed_at else _by_protocol if review.has_stages else _by_certificate
    for step in (*stage(access, status), _audit(access, status)):
        yield step if alone else step.of(review)


def _closed(access: Access, status: Status) -> Iterator[Step]:
    review, page = status.review, status.review.get_absolute_url()
    frozen = certificate_status(review)
    if (late := status.documents - frozen.documents) > 0:
        sentence = f"Since it was closed, its scope has gained {counted(late, 'document')}. Reopen it to review them."
        yield Step("review", State.OPTIONAL, f"{late:,} came later", page, "Go to the dashboard", sentence)
    else:
        yield Step("review", State.DONE, _progress(status), page)
    yield Step("complete", State.DONE if frozen.complete else State.SKIPPED)
    summary = "Closed" if frozen.may_stop or review.has_stages else "Closed, not certified"
    if frozen.may_stop and frozen.bound:
        summary = f"Recall at least {at_least(frozen.bound, frozen.target)}"
    if frozen.waiting:
        yield Step("certify", State.OPTIONAL, "The bound is in doubt", page, "Go to the dashboard", frozen.waiting)
    else:
        yield Step("certify", State.DONE, summary, page)


def _by_certificate(access: Access, status: Status) -> Iterator[Step]:
    review, page = status.review, status.review.get_absolute_url()
    standing = certificate_status(review)
    sentence = verdict(standing, review.sought)
    if not status.documents:
        yield Step("review", State.DUE, "", address(access, "scope", review.pk), "Change the scope", sentence)
        return
    # With no certificate to say so, a review ends when all is coded, or when a supervisor closes it.
    if standing.may_stop or (not review.certify and status.coded == status.documents):
        yield Step("review", State.DONE, _progress(status), page)
        yield Step("complete", State.DONE if standing.complete else State.SKIPPED)
        closing = address(access, "close-review", review.pk, dashboard="")
        yield Step("certify", State.DUE, "You may stop", closing, "Close the review", sentence)
        return
    if not status.coded:
        sentence = "The likeliest documents come first, and the ranking learns from every decision."
    screen = address(access, "review", review.pk)
    yield Step("review", State.UNDER_WAY, _progress(status), screen, "Review documents", sentence)
    if standing.complete or not review.certify:
        yield Step("complete", State.DONE if standing.complete else State.SKIPPED)
    elif status.coded:
        sentence = (
            "Are all the documents loaded? Until you say so, too few are drawn at random to certify recall: the share "
            f"of the {review.sought} documents that has been found."
        )
        saying = address(access, "collection-complete", review.pk)
        yield Step(
            "complete", State.OPTIONAL, "Needed to certify", page, "The collection is complete", sentence, saying
        )
    else:
        yield Step("complete", State.LATER)
    bound = f"Recall at least {at_least(standing.bound, standing.target)} so far" if standing.bound else ""
    yield Step("certify", State.LATER, bound, page)


def _by_protocol(access: Access, status: Status) -> Iterator[Step]:
    review, state = status.review, protocols.State(status.review)
    page, sentence = address(access, "protocol", review.pk), sentence_of(state)
    yield Step("complete", State.SKIPPED)
    if state.stage == Stage.DONE:
        yield Step("review", State.DONE, _progress(status), page)
        yield Step(
            "certify",
            State.DUE,
            "Validated",
            address(access, "close-review", review.pk, dashboard=""),
            "Close the review",
            sentence,
        )
    else:
        yield Step("review", State.UNDER_WAY, _progress(status), page, "Go to the protocol", sentence)
        yield Step("certify", State.LATER)


def _audit(access: Access, status: Status) -> Step:
    review = status.review
    audit = review.blind_audits.exclude(state=BlindAudit.State.ABANDONED).last()
    if audit:
        return _drawn(audit)
    page = address(access, "blind-audits", review.pk)
    if not review.closed_at:
        return Step("audit", State.LATER)
    if not status.relevant or _moved_on(review):
        return Step("audit", State.SKIPPED, "", page)
    sentence = (
        "The review's figures take the reviewers' decisions as right. In a blind audit, a senior attorney tests them "
        "by coding a sample again, without seeing them."
    )
    return Step("audit", State.OPTIONAL, "", address(access, "draw-audit", review.pk), "Draw a blind audit", sentence)


def _drawn(audit: BlindAudit) -> Step:
    page = audit.get_absolute_url()
    if audit.state == BlindAudit.State.FINISHED and (audit.results.count() > 1 or _moved_on(audit.review)):
        return Step("audit", State.DONE, f"{audit} is finished", page)
    report = report_of(audit)
    if audit.state == BlindAudit.State.CODING and report.left:
        sentence = f"{audit} waits for {', '.join(map(str, report.auditors))} to code {report.left:,} more."
        return Step(
            "audit", State.OPTIONAL, f"{report.coded:,} of {report.size:,} coded", page, "See the audit", sentence
        )
    if audit.state == BlindAudit.State.CODING:
        sentence = f"{audit} is coded. Finishing it freezes the answers, and shows the result."
        return Step("audit", State.DUE, "Coded", page, "Finish the audit", sentence)
    if not report.disagreements:
        return Step("audit", State.DONE, f"{audit} is finished", page)
    if not report.left_to_adjudicate:
        sentence = f"Every disagreement of {str(audit).lower()} is settled. Finishing adds a second result."
        return Step("audit", State.DUE, "Settled", page, "Finish adjudication", sentence)
    sentence = f"{report.findings[0].sentence} An auditor's answer changes no coding until someone rules on it."
    return Step(
        "audit", State.OPTIONAL, f"{report.left_to_adjudicate:,} to settle", page, "Settle the disagreements", sentence
    )


def _moved_on(review: Review) -> bool:
    """Whether privilege or production has been worked on since it was closed."""
    if not (closing := review.closings.defer("figures").filter(reopened_at=None).last()):
        return False
    matter = review.matter
    later = (matter.privilege_screens, matter.production_checks, matter.volumes, matter.packs)
    return matter.clearances.filter(position__gt=closing.ledger_position).exists() or any(
        rows.filter(created_at__gt=closing.closed_at).exists() for rows in later
    )


def _progress(status: Status) -> str:
    return f"{status.coded:,} coded, {status.relevant:,} {status.review.sought}" if status.coded else ""
