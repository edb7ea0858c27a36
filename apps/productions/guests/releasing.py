"""A release's life: it is checked as a production is, then copied and opened to its guests, and at last closed."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Max, QuerySet
from django.shortcuts import get_object_or_404
from pyroaring import BitMap

from apps.documents.models import Document
from apps.documents.numbers import numbers_for_review
from apps.documents.sets import store_set
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Counters, Job, Matter, Role, User
from apps.matters.progress import Progress
from apps.matters.writes import Write, writing
from apps.modeling.models import Review
from apps.productions.checks.checking import check
from apps.productions.checks.keeping import keep_findings, read_findings
from apps.productions.checks.overriding import record_override
from apps.productions.checks.planning import plan
from apps.productions.core.findings import Finding
from apps.productions.core.outgoing import Outgoing
from apps.productions.guests.choosing import Chosen, choose
from apps.productions.guests.showing import wholly_secret
from apps.productions.guests.sieves import sieve_for
from apps.productions.guests.snapshots import seal_of, take_snapshot
from apps.productions.models import Release, Released

JOB = "release"
AT_ONCE = 50
OF_IMAGING = ("no-libreoffice", "no-tesseract", "no-font")


def access_release(matter: Matter, number: int) -> Release:
    return get_object_or_404(matter.releases.select_related("review__field", "job"), number=number)


def guests_of(matter: Matter) -> QuerySet[User]:
    guests = matter.memberships.filter(role=Role.GUEST).values("user")
    return User.objects.filter(pk__in=guests, is_superuser=False).order_by("username")


def begin_release(
    review: Review,
    *,
    name: str,
    guests: Sequence[str],
    training: bool = True,
    samples: bool = True,
    query: str = "",
    actor: User,
) -> Release:
    """`guests` are user names. Its job opens it to them if the check finds nothing, and otherwise leaves it blocked."""
    matter, terms = review.matter, {"training": training, "samples": samples, "query": query}
    if not guests:
        raise Refusal("Name at least one guest.")
    choose(review, training=training, samples=samples, query=query)
    with writing(matter, actor) as write:
        people = _named(matter, guests)
        number = (matter.releases.aggregate(last=Max("number"))["last"] or 0) + 1
        release = matter.releases.create(review=review, number=number, name=name, created_by=actor, **terms)
        release.guests.set(people)
        names = sorted(each.username for each in people)
        write.audit("release.begun", release=number, review=review.pk, name=name, guests=names, **terms)
        _start(write, release)
    return release


def check_again(release: Release, *, override: str = "", hold_back: bool = False, actor: User) -> None:
    """`override` is a reason to excuse what its last check found. With `hold_back`, what is still found stays out."""
    with writing(release.matter, actor) as write:
        _refuse_unless_stopped(release)
        if override:
            record_override(write, read_findings(release.findings), override, subject=_subject(release))
        write.audit("release.checked_again", release=release.number, hold_back=hold_back)
        _start(write, release, hold_back=hold_back)


def discard_release(release: Release, *, actor: User) -> None:
    """Only one that no guest has seen. Its row stays, so that its number is not reused."""
    with writing(release.matter, actor) as write:
        _refuse_unless_stopped(release)
        release.documents.all().delete()
        release.state, release.findings = Release.State.DISCARDED, []
        release.save()
        write.audit("release.discarded", release=release.number)
    shutil.rmtree(release.folder, ignore_errors=True)


def close_release(release: Release, *, actor: User) -> None:
    """Its guests lose it at once. Its record and its disputes stay."""
    with writing(release.matter, actor) as write:
        if not Release.objects.filter(pk=release.pk, state=Release.State.OPEN).update(state=Release.State.CLOSED):
            raise Conflict("Only an open release can be closed.")
        write.audit("release.closed", release=release.number)
    release.refresh_from_db()
    release.sieve_path.unlink(missing_ok=True)


def set_guests(release: Release, guests: Sequence[str], *, actor: User) -> None:
    with writing(release.matter, actor) as write:
        release.guests.set(people := _named(release.matter, guests))
        write.audit("release.guests_changed", release=release.number, guests=sorted(each.username for each in people))


def run_release(job: Job, progress: Progress) -> dict[str, Any]:
    matter = job.matter
    release = matter.releases.select_related("review").get(number=job.arguments["release"])
    if release.state != Release.State.BUILDING:
        return {"state": release.state}
    # Read first, so that whatever changes during the check counts as changed since.
    seen, claimed = Counters.objects.get(pk=matter.pk), wholly_secret(matter)
    chosen = choose(release.review, training=release.training, samples=release.samples, query=release.query)
    present = chosen.documents & numbers_for_review(matter)
    outgoing = replace(plan(matter, present - claimed, families=False), withheld=BitMap())
    held_back = {"unavailable": len(chosen.documents - present), "privileged": len(present - outgoing.disclosed)}
    planned = len(outgoing.disclosed)
    while (findings := _check(release, outgoing, progress)) and job.arguments["hold_back"]:
        blocked = BitMap().union(*(finding.documents for finding in findings))
        if not blocked & outgoing.disclosed:
            break
        outgoing = Outgoing(images=outgoing.images - blocked, redacted=outgoing.redacted - blocked)
    release.held_back = held_back | {"blocked": planned - len(outgoing.disclosed)}
    release.ledger_position, release.audit_position = seen.ledger, seen.audit
    if findings:
        _block(release, findings)
    elif not outgoing.disclosed:
        raise Refusal("Every one of these documents is held back, so there is nothing to release.")
    else:
        _copy(release, chosen, outgoing, progress)
        _open(release, outgoing, claimed, job.created_by)
        sieve_for(release, outgoing.disclosed, progress)
    return {"state": release.state}


def _check(release: Release, outgoing: Outgoing, progress: Progress) -> list[Finding]:
    findings = check(release.matter, outgoing, subject=_subject(release), progress=progress)
    # Nearly all go out as text. One that needs pages and cannot have them says so in their place.
    return [finding for finding in findings if finding.rule not in OF_IMAGING]


def _block(release: Release, findings: list[Finding]) -> None:
    matter = release.matter
    with writing(matter, None) as write:
        release.state, release.findings = Release.State.BLOCKED, keep_findings(matter, findings)
        release.save()
        write.audit(
            "release.blocked", release=release.number, rules={each.rule: len(each.documents) for each in findings}
        )


def _copy(release: Release, chosen: Chosen, outgoing: Outgoing, progress: Progress) -> None:
    release.documents.all().delete()
    shutil.rmtree(release.folder, ignore_errors=True)
    # In the matter's order, neighbours would be members of one family or one mailbox.
    numbers = list(outgoing.disclosed)
    random.SystemRandom().shuffle(numbers)
    for start in range(0, len(numbers), AT_ONCE):
        progress("Copying documents", start, len(numbers))
        places = {number: place for place, number in enumerate(numbers[start : start + AT_ONCE], start + 1)}
        rows = []
        for document in Document.objects.numbered(release.matter, list(places)).select_related("text").iterator(5):
            document.matter, number = release.matter, document.number
            row = Released(release=release, place=places[number], number=number, redacted=number in outgoing.redacted)
            row.relevant, row.trains = number in chosen.relevant, number in chosen.training
            row.sampled = number in chosen.sampled
            take_snapshot(row, document)
            rows.append(row)
        Released.objects.bulk_create(rows)


def _open(release: Release, outgoing: Outgoing, claimed: BitMap, actor: User | None) -> None:
    matter, digest = release.matter, seal_of(release)
    with writing(matter, actor) as write:
        revised = Document.objects.filter(matter=matter, revised__gt=release.audit_position)
        if not (changed := outgoing.disclosed & BitMap(revised.values_list("number", flat=True))):
            release.whole_id = store_set(matter, outgoing.whole)
            release.redacted_id = store_set(matter, outgoing.redacted)
            release.state, release.claimed_id = Release.State.OPEN, store_set(matter, claimed)
            release.save()
            record = {"documents": len(outgoing.disclosed), "held_back": release.held_back, "digest": digest}
            write.audit("release.opened", release=release.number, **record)
            return
    release.documents.all().delete()
    shutil.rmtree(release.folder, ignore_errors=True)
    raise Conflict(f"{len(changed):,} of its documents changed while they were being checked. Check again.")


def _start(write: Write, release: Release, *, hold_back: bool = False) -> None:
    arguments = {"release": release.number, "hold_back": hold_back}
    release.job = create_job(write, JOB, title=f"Release {release.number} to guests", arguments=arguments)
    release.state, release.findings = Release.State.BUILDING, []
    release.save()


def _refuse_unless_stopped(release: Release) -> None:
    release.refresh_from_db()
    failed = release.state == Release.State.BUILDING and release.job and not release.job.is_active
    if not (failed or release.state == Release.State.BLOCKED):
        raise Conflict(f"This release is {release.get_state_display().lower()}, and nothing blocks it.")


def _named(matter: Matter, usernames: Sequence[str]) -> list[User]:
    known = {user.username.casefold(): user for user in guests_of(matter)}
    if unknown := [name for name in usernames if name.casefold() not in known]:
        raise Refusal(f"{unknown[0]!r} is not a guest of this matter. An admin invites guests on the People page.")
    return list({known[name.casefold()] for name in usernames})


def _subject(release: Release) -> str:
    return f"release:{release.number}"
