"""The steps before anyone reads: loading, culling, the request and the team."""

from collections.abc import Iterator

from django.utils import timezone

from apps.ingest.exceptions import Selection
from apps.matters.access import Access
from apps.matters.core.rounding import counted
from apps.matters.models import Job, Role
from apps.modeling.status import Status
from apps.workspace.guide.steps import State, Step, address


def preparing(access: Access, documents: int, reviews: list[Status], *, passed: bool) -> Iterator[Step]:
    """`passed`: the matter went on to produce without a review."""
    load = _load(access, documents, begun=bool(reviews) or passed)
    yield load
    if load.state == State.DUE:
        yield from (Step(name, State.LATER) for name in ("exceptions", "cull", "start", "people"))
        return
    searches = access.matter.saved_searches.count()
    yield _exceptions(access, begun=bool(reviews or searches) or passed)
    yield _cull(access, documents, reviews, searches, begun=bool(reviews) or passed)
    yield _start(access, reviews, searches, passed)
    yield _people(access, reviews, passed)


def _load(access: Access, documents: int, *, begun: bool) -> Step:
    matter, page, summary = access.matter, address(access, "loads"), counted(documents, "document")
    # Once reading has begun, a further load holds nothing up.
    pressing = State.UNDER_WAY if begun and documents else State.DUE
    latest = matter.loads.select_related("job").first()
    if latest and latest.job.is_active:
        return Step("load", pressing, "Loading", latest.get_absolute_url(), "Follow the load", "A load is running.")
    if access.administers and (preview := matter.previews.first()):
        sentence = "A table waits for you to confirm how its columns are read."
        return Step("load", pressing, "A table waits", preview.get_absolute_url(), "Check the columns", sentence)
    if latest and latest.job.state == Job.State.FAILED and not hasattr(latest, "withdrawal"):
        sentence = "The latest load stopped before its end, so documents may be missing. Retry it, or withdraw it."
        return Step(
            "load",
            State.OPTIONAL if documents else State.DUE,
            "Stopped",
            latest.get_absolute_url(),
            "See why it stopped",
            sentence,
        )
    if documents:
        return Step("load", State.DONE, summary, page)
    if access.administers:
        sentence = "There are no documents yet. Upload mailboxes, files or the other side's production."
        return Step("load", State.DUE, "", page, "Load documents", sentence)
    return Step("load", State.DUE, "", page, sentence="There are no documents yet. An admin of this matter loads them.")


def _exceptions(access: Access, *, begun: bool) -> Step:
    page, count = address(access, "exceptions"), Selection().documents(access.matter).count()
    if not count:
        return Step("exceptions", State.DONE, "None", page)
    if begun:
        return Step("exceptions", State.SKIPPED, f"{count:,} left", page)
    sentence = (
        f"{counted(count, 'file')} could not be read, and so cannot be ranked or searched. An admin can retry with "
        "passwords, or replace them. Any that are left get a queue of their own, unless you cull them."
    )
    return Step("exceptions", State.OPTIONAL, f"{count:,} left", page, "See the exceptions", sentence)


def _cull(access: Access, documents: int, reviews: list[Status], searches: int, *, begun: bool) -> Step:
    if scoped := [status for status in reviews if status.review.scope_set_id]:
        return Step(
            "cull", State.DONE, f"{scoped[-1].documents:,} in scope", address(access, "scope", scoped[-1].review.pk)
        )
    if begun:
        return Step(
            "cull",
            State.SKIPPED,
            "Nothing is culled",
            address(access, "scope", reviews[-1].review.pk) if reviews else "",
        )
    if searches:
        return Step("cull", State.DONE, f"{searches:,} saved to choose from", address(access, "saved-searches"))
    sentence = (
        "To leave out dates, custodians or kinds of file, search for what should stay and choose Save search. "
        f"A review can take that as its scope. Otherwise it is of all {counted(documents, 'document')}. "
        "Add OR exception:* to keep the files that could not be read."
    )
    return Step("cull", State.OPTIONAL, "", address(access, "search"), "Search and cull", sentence)


def _start(access: Access, reviews: list[Status], searches: int, passed: bool) -> Step:
    if reviews:
        return Step("start", State.DONE, counted(len(reviews), "review"))
    page = address(access, "new-review")
    if passed:
        return Step("start", State.SKIPPED, "", page)
    sentence = "Type the request for production, and reviewers get the likeliest documents first."
    sentence += " To cull, choose your saved search as the scope." if searches else ""
    return Step("start", State.DUE, "", page, "Start a review", sentence)


def _people(access: Access, reviews: list[Status], passed: bool) -> Step:
    matter, page = access.matter, address(access, "people")
    if count := matter.memberships.filter(role=Role.REVIEWER).count():
        return Step("people", State.DONE, counted(count, "reviewer"), page)
    if count := matter.invitations.filter(role=Role.REVIEWER, expires_at__gt=timezone.now()).count():
        return Step("people", State.DONE, f"{count:,} invited", page)
    if not reviews and not passed:
        return Step("people", State.LATER)
    if not access.administers:
        return Step("people", State.SKIPPED, "An admin invites them", page)
    if passed or any(status.coded or status.review.closed_at for status in reviews):
        return Step("people", State.SKIPPED, "", page)
    sentence = "Create a link for each attorney, and send it to them. You can also review alone."
    return Step("people", State.OPTIONAL, "", page, "Invite reviewers", sentence)
