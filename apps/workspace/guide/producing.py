"""The steps from responsive documents to the disclosure pack."""

from collections.abc import Iterator
from dataclasses import replace

from django.db.models import Max
from pyroaring import AbstractBitMap, BitMap

from apps.coding.blindness import blind_to
from apps.documents.numbers import numbers_for_review
from apps.matters.access import Access
from apps.matters.core.rounding import counted
from apps.matters.errors import Refusal
from apps.matters.models import Job, Matter
from apps.productions.models import Volume
from apps.productions.privilege.claims import privilege_fields
from apps.productions.privilege.hits import screening_job
from apps.productions.privilege.log import logged
from apps.productions.privilege.log_export import exported_since
from apps.productions.privilege.responsive import responsive_families
from apps.productions.privilege.samples import result_of
from apps.productions.privilege.screen import screen_state
from apps.productions.redaction.shelves import shelves_for
from apps.productions.volumes.outstanding import outstanding_for
from apps.workspace.guide.steps import State, Step, address

FINALISED = "volume.finalised"
IN_A_PACK = (FINALISED, "review.closed", "blind_audit.result", "privilege.sample_closed")


def has_begun(matter: Matter) -> bool:
    return matter.production_checks.exists() or matter.volumes.exclude(state=Volume.State.DISCARDED).exists()


def producing(access: Access, *, reviewed: bool) -> Iterator[Step]:
    """While reading goes on, the sets of documents that these steps go by are not worked out."""
    waiting = not reviewed
    for name, page, find in (
        ("privilege", "privilege", _privilege),
        ("redact", "redactions", _redact),
        ("produce", "productions", _produce),
        ("log", "privilege-log", _log),
        ("disclose", "packs", _disclose),
    ):
        step = Step(name, State.LATER, "", address(access, page)) if waiting else find(access)
        if waiting and name == "produce":  # A rolling production does not wait for the review's end.
            step = _in_hand(access) or replace(step, summary=_produced(access.matter))
        waiting = waiting or step.state in (State.DUE, State.UNDER_WAY)
        yield step


def to_produce(access: Access) -> AbstractBitMap:
    matter = access.matter
    return (responsive_families(matter) & numbers_for_review(matter)) - blind_to(matter, access.user)


def hits_step(access: Access, count: int) -> Step:
    sentence = (
        f"{counted(count, 'document')} to be produced may be privileged, going by the screen or a reviewer's claim. "
        "Decide each: not privileged, redact or withhold."
    )
    page = address(access, "privilege-review", back=access.home)
    return Step("privilege", State.DUE, f"{count:,} to decide", page, "Review for privilege", sentence)


def redaction_step(access: Access, waiting: AbstractBitMap) -> Step:
    sentence = "Cover the words that must not go out, wherever they stand, and mark each document as finished."
    page = address(access, "redact", waiting.min())
    return Step(
        "redact",
        State.DUE,
        f"{len(waiting):,} to redact",
        page,
        f"Redact {counted(len(waiting), 'document')}",
        sentence,
    )


def _privilege(access: Access) -> Step:
    matter, page = access.matter, address(access, "privilege")
    if screening_job(matter):  # Or this page would run every search that was left to the job.
        return Step("privilege", State.UNDER_WAY, "Screening", page, "See the screen", "The screen is being run.")
    try:
        if not (documents := to_produce(access)):
            return Step("privilege", State.SKIPPED, "Nothing is responsive", page)
        state = screen_state(matter)
    except Refusal as refusal:
        return Step("privilege", State.DUE, "", page, sentence=str(refusal))
    if not state.is_set_up and not has_begun(matter):
        sentence = (
            "List the attorneys, firms and terms that suggest privilege. This screen holds back each document that it "
            "hits until someone has decided it."
        )
        return Step(
            "privilege",
            State.DUE,
            "",
            address(access, "edit-privilege-screen"),
            "Set up the privilege screen",
            sentence,
        )
    if uncleared := state.uncleared.intersection_cardinality(documents):
        return hits_step(access, uncleared)
    if sample := matter.privilege_samples.filter(closed_at=None).first():
        page, sentence = address(access, "privilege-samples"), result_of(sample).sentence
        return Step("privilege", State.DUE, f"{sample} is open", page, "Finish the sample", sentence)
    if not state.is_set_up:
        return Step("privilege", State.SKIPPED, "No screen", page)
    return Step(
        "privilege", State.DONE, f"{counted(state.hits.intersection_cardinality(documents), 'hit')} decided", page
    )


def _redact(access: Access) -> Step:
    shelves, page = shelves_for(access), address(access, "redactions")
    # Once there is a check, words left over are among its findings, which can be overridden.
    lists = ["waiting", "stale"] if has_begun(access.matter) else ["waiting", "stale", "leftovers"]
    unready = BitMap().union(*(shelves[name].documents for name in lists))
    if unready and (waiting := unready & to_produce(access)):
        return redaction_step(access, waiting)
    redacted = len(shelves["redacted"].documents)
    return Step("redact", State.DONE, counted(redacted, "document") if redacted else "None is needed", page)


def _produce(access: Access) -> Step:
    matter = access.matter
    if step := _in_hand(access):
        return step
    produced = _produced(matter)
    if not (owed := sum(map(len, outstanding_for(access).values()))):
        return Step("produce", State.DONE, produced or "Nothing is owed", address(access, "productions"))
    # The form's own search is of Responsive alone, and would find what has gone out already.
    is_plain = not produced and not matter.reviews.exclude(field=privilege_fields(matter).responsive).exists()
    page = address(access, "new-production", **{} if is_plain else {"q": "outstanding:yes"})
    sentence = (
        f"The other side is owed {counted(owed, 'responsive document')}. Give a Bates prefix: a check then looks for "
        "anything privileged among them, before any page is numbered."
    )
    return Step("produce", State.DUE, f"{owed:,} outstanding", page, "New production", sentence)


def _in_hand(access: Access) -> Step | None:
    """The next thing to do for a production that has been begun and not yet downloaded."""
    volumes = access.matter.volumes.filter(blocked_by="")
    if volume := volumes.filter(state__in=[Volume.State.BUILDING, Volume.State.STAGED]).first():
        page = address(access, "volume", volume.pk)
        if volume.state == Volume.State.BUILDING and _has_failed(volume.job):
            sentence = f"{volume} stopped before its pages were made. Retry it, or discard it."
            return Step("produce", State.DUE, f"{volume} stopped", page, "See why it stopped", sentence)
        if volume.state == Volume.State.BUILDING:
            return Step(
                "produce",
                State.UNDER_WAY,
                f"{volume} is being made",
                page,
                f"See {volume}",
                f"The pages of {volume} are being made.",
            )
        sentence = f"{volume} has its pages and Bates numbers. Look at them, and then finalise it."
        return Step("produce", State.DUE, f"{volume} is staged", page, f"Look at {volume}", sentence)
    if asked := access.matter.production_checks.filter(volume=None).select_related("job").defer("causes").last():
        page = asked.get_absolute_url()
        if asked.is_busy:
            return Step("produce", State.UNDER_WAY, "Checking", page, "See the check", "A production is being checked.")
        if _has_failed(asked.job):
            sentence = "The check before producing stopped before its end. Retry it, or abandon it."
            return Step("produce", State.DUE, "Stopped", page, "See why it stopped", sentence)
        if asked.findings:
            found = counted(len(asked.findings), "finding")
            sentence = f"The check before producing had {found}. Mend or override what it found, and check again."
            return Step("produce", State.DUE, "Blocked", page, "See what blocks it", sentence)
        sentence = "A production has been checked. Stage it, which makes its pages and numbers them, or abandon it."
        return Step("produce", State.DUE, "Checked", page, "Go to the check", sentence)
    if volume := volumes.filter(state=Volume.State.FINAL, left_at=None).first():
        sentence = f"{volume} is final. Download it, and send it to {volume.recipient or 'the other side'}."
        return Step(
            "produce",
            State.DUE,
            f"{volume} is final",
            address(access, "volume", volume.pk),
            f"Go to {volume}",
            sentence,
        )
    return None


def _has_failed(job: Job | None) -> bool:
    return job is not None and job.state == Job.State.FAILED


def _produced(matter: Matter) -> str:
    count = matter.volumes.filter(state=Volume.State.FINAL).count()
    return counted(count, "volume") if count else ""


def _log(access: Access) -> Step:
    matter, page = access.matter, address(access, "privilege-log")
    if not (documents := logged(matter) - blind_to(matter, access.user)):
        return Step("log", State.DONE, "Nothing to log", page)
    # One that was exported before the latest volume lacks that volume's Bates numbers.
    exported, summary = exported_since(matter, _latest(matter, FINALISED)), counted(len(documents), "document")
    if documents <= exported:
        return Step("log", State.DONE, summary, page)
    sentence = (
        f"The other side is owed a log of the {summary} withheld or redacted. Read its drafted descriptions, and "
        "export it."
    )
    return Step("log", State.DUE, summary, page, "Go to the privilege log", sentence)


def _disclose(access: Access) -> Step:
    matter, page = access.matter, address(access, "packs")
    pack = matter.packs.select_related("job").first()
    if pack and pack.job.is_active:
        return Step(
            "disclose", State.UNDER_WAY, f"{pack} is being made", page, "See the pack", f"{pack} is being made."
        )
    if not (pack and pack.sha256) or pack.interim or _latest(matter, "pack.requested") < _latest(matter, *IN_A_PACK):
        sentence = (
            "A disclosure pack is a report for your declaration, with data from which the other side can check it."
        )
        summary = f"{pack} is out of date" if pack and pack.sha256 else ""
        return Step("disclose", State.DUE, summary, page, "Go to disclosure packs", sentence)
    downloads = matter.audit_entries.filter(event="pack.downloaded", position__gt=_latest(matter, "pack.made"))
    if not any(entry.details["pack"] == pack.number for entry in downloads):
        sentence = f"{pack} is made. Download it, and read its report before you send it."
        return Step("disclose", State.DUE, f"{pack} is made", page, "Go to disclosure packs", sentence)
    return Step("disclose", State.DONE, str(pack), page)


def _latest(matter: Matter, *events: str) -> int:
    """The position in the audit log of the last of these events, or 0."""
    return matter.audit_entries.filter(event__in=events).aggregate(last=Max("position"))["last"] or 0
