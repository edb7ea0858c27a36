"""Taking a load made by mistake out of its matter. It goes by whole families, a few hundred in a transaction."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from django.db.models import F, OuterRef, Subquery

from apps.documents.builders import build_derived
from apps.documents.families import whole_families
from apps.documents.models import Copy, Document, document_key
from apps.documents.natives import remove_unused_natives
from apps.documents.revising import check_withdrawable, content_of, revise_document, withdraw_documents
from apps.ingest.core.aids import Aids
from apps.ingest.core.containers import File
from apps.ingest.core.extraction import read_isolated
from apps.ingest.models import Attempt, FormerKey, Load, Problem, Repeat, Replacement, Withdrawal
from apps.ingest.orders import Order
from apps.ingest.stored import stored_blob
from apps.ingest.uploads import remove_upload
from apps.matters.errors import Conflict
from apps.matters.jobs import ACTIVE, create_job, retry_job
from apps.matters.models import Job, User
from apps.matters.progress import Progress
from apps.matters.writes import Write, writing

COPIES_AT_ONCE = 300
# So many are checked while the person waits. The job checks them all before it changes anything.
CHECKED_AT_ONCE = 6000


@dataclass
class Share:
    """Some of a load's families."""

    repeats: list[Repeat]  # Of these families, by other loads, the earliest first.
    going: list[Document] = field(default_factory=list)
    staying: list[Document] = field(default_factory=list)
    lost: dict[int, list[Copy]] = field(default_factory=lambda: defaultdict(list))  # By document.
    left: dict[int, list[Copy]] = field(default_factory=lambda: defaultdict(list))
    moves: dict[int, tuple[int | None, int | None]] = field(default_factory=dict)  # New parents and heads.

    def __len__(self) -> int:
        return len(self.going) + len(self.staying)


def withdraw_load(load: Load, *, actor: User | None) -> Withdrawal:
    """Start the job, or take up one that stopped."""
    _refuse_if_running(load)
    if Order.of(load.job).overlay:
        raise Conflict("An overlay cannot be withdrawn. Load another with the earlier values.")
    checked = 0
    for share in _shares(load):
        _check(load, share, actor)
        if (checked := checked + len(share)) >= CHECKED_AT_ONCE:
            break
    with writing(load.matter, actor) as write:
        earlier = Withdrawal.objects.filter(load=load).select_related("job").first()
        if earlier is None:
            job = create_job(write, "withdraw", title=f"Withdrawal of {load.job.title}", arguments={"load": load.pk})
            return Withdrawal.objects.create(load=load, job=job)
    if earlier.job.state != Job.State.FAILED:
        raise Conflict("This load has been withdrawn already.")
    retry_job(earlier.job, actor=actor)
    return earlier


def run_withdrawal(job: Job, progress: Progress) -> dict[str, Any]:
    from apps.ingest.pipeline import loading_turn  # It imports every reader, which pages need not wait for.

    withdrawal = Withdrawal.objects.select_related("load__matter", "load__job").get(job=job)
    load, matter, total = withdrawal.load, job.matter, 0
    with loading_turn(matter, progress) as scratch:
        _refuse_if_running(load)
        for share in _shares(load):
            _check(load, share, job.created_by)
            progress("Checking that nothing is coded", total := total + len(share))
        Load.objects.filter(pk=load.pk).update(all_read=True)  # If it had stopped halfway, it must not go on.
        done = 0
        for share in _shares(load):
            _withdraw(withdrawal, share, Aids(scratch))
            progress("Withdrawing", done := done + len(share), total)
        with writing(matter, job.created_by) as write:
            for rows in (load.problems, load.tallies, load.repeats, FormerKey.objects.filter(job=load.job)):
                rows.all().delete()
            for model in (Attempt, Replacement):
                model.objects.filter(load=load, document__state=Document.State.WITHDRAWN).delete()
            Attempt.objects.filter(load=load).update(source="", load=None)
            write.audit("load.withdrawn", load=load.pk)
        remove_upload(matter, Order.of(load.job).upload)
        remove_unused_natives(matter, Replacement.objects.filter(job__matter=matter).values("sha256"), progress)
    # An update would leave the withdrawn documents' words in older files.
    build_derived(matter, progress, "rebuild")
    withdrawal.refresh_from_db()
    return {"load": load.pk, "withdrawn": withdrawal.documents, "kept": withdrawal.kept}


def _refuse_if_running(load: Load) -> None:
    if Job.objects.filter(pk=load.job_id, state__in=ACTIVE).exists():
        raise Conflict("This load is still running. It can be withdrawn when it has ended.")


def _check(load: Load, share: Share, actor: User | None) -> None:
    with writing(load.matter, actor) as write:
        check_withdrawable(write, [document.number for document in share.going])


def _shares(load: Load) -> Iterator[Share]:
    after, end = document_key(load.matter_id, 0) - 1, document_key(load.matter_id + 1, 0)
    own = Copy.objects.filter(job=load.job_id, document__lt=end).order_by("document")
    while rows := list(own.filter(document__gt=after).values_list("document", "document__head")[:COPIES_AT_ONCE]):
        after = rows[-1][0]
        yield _share(load, list(whole_families(list({head or key for key, head in rows}))))


def _share(load: Load, documents: list[Document]) -> Share:
    copies = list(Copy.objects.filter(document__in=documents).order_by("pk"))
    positions = {copy.position for copy in copies if copy.job_id == load.job_id}
    repeats = Repeat.objects.filter(earlier_job=load.job_id, earlier_position__in=positions).exclude(load=load)
    share = Share(list(repeats.select_related("load").order_by("pk")))
    repeated = {repeat.earlier_position for repeat in share.repeats}
    for copy in copies:
        lost = copy.job_id == load.job_id and copy.position not in repeated
        (share.lost if lost else share.left)[copy.document_id].append(copy)
    own = {copy.document_id for copy in copies if copy.job_id == load.job_id}
    gone, heads = set(), dict[int, int]()
    for document in documents:  # Parents come first.
        key, parent = document.pk, document.parent_id
        if parent and share.lost[key] and not share.left[key]:
            _follow_parent(share, key, parent)
        if key in own and not share.left[key]:
            share.going.append(document)
            gone.add(key)
            continue
        if key in own:
            share.staying.append(document)
        # A production's later volume can have brought an attachment of a document that goes.
        heads[key] = key if parent is None or parent in gone else heads.get(parent, parent)
        if document.head_id in gone or parent in gone or (document.head_id or key) != heads[key]:
            share.moves[key] = (None, None) if heads[key] == key else (parent, heads[key])
    return share


def _follow_parent(share: Share, key: int, parent: int) -> None:
    """An attachment that a retry found has no copy from a later load of its parent, which could not open it."""
    lost = share.lost[key][0]
    for beside in share.lost[parent][:1]:
        if lost.position == beside.position:
            for copy in share.left[parent]:
                where = {"custodian": copy.custodian, "job_id": copy.job_id, "position": copy.position}
                source = copy.source + lost.source.removeprefix(beside.source)
                share.left[key].append(Copy(document_id=key, source=source, sha256=lost.sha256, **where))


def _withdraw(withdrawal: Withdrawal, share: Share, aids: Aids) -> None:
    load = withdrawal.load
    changes = _changes(load, share, aids)
    with writing(load.matter, withdrawal.job.created_by) as write:
        _report_orphans(write, load, share)
        if share.going:
            withdraw_documents(write, [document.number for document in share.going])
        for key, (parent, head) in share.moves.items():
            Document.objects.filter(pk=key).update(parent=parent, head=head)
        for model in (Attempt, Replacement, Problem):
            model.objects.filter(document__in=share.going).delete()
        _pass_on(load, share)
        Copy.objects.filter(document__in=share.staying, job=load.job_id).delete()
        Copy.objects.bulk_create(copy for copies in share.left.values() for copy in copies if copy.pk is None)
        for document, columns in changes:
            revise_document(write, document, content_of(document), why="its first copy was withdrawn", **columns)
        Withdrawal.objects.filter(pk=withdrawal.pk).update(
            documents=F("documents") + len(share.going), kept=F("kept") + len(share.staying)
        )
        if share.staying:
            write.audit("copies.withdrawn", load=load.pk, numbers=[document.number for document in share.staying])


def _report_orphans(write: Write, load: Load, share: Share) -> None:
    """Loading their parent again cannot mend these families, since a parent is numbered before its attachments."""
    names = {document.pk: document.identifier for document in share.going}
    keys = [key for key, (parent, _) in share.moves.items() if parent is None]
    for orphan in Document.objects.filter(pk__in=keys, parent__in=names):
        parent = names[orphan.parent_id or 0]
        write.audit("document.orphaned", document=orphan.identifier, parent=parent, load=load.pk)
        reason = f"Its parent {parent} was withdrawn, so it has none. To mend that, withdraw this load and load both."
        for source, other in (
            orphan.copies.exclude(job__load=None).order_by("pk").values_list("source", "job__load")[:1]
        ):
            Problem.objects.create(
                load_id=other, kind=Problem.Kind.WARNING, source=source, reason=reason, document=orphan
            )


def _pass_on(load: Load, share: Share) -> None:
    """What a later load found here already becomes that load's, as if this one had never been."""
    repeats = Repeat.objects.filter(earlier_job=load.job_id, earlier_position=OuterRef("position"))
    heir = repeats.exclude(load=load).order_by("pk")[:1]
    heirs: dict[int, Repeat] = {}
    Copy.objects.filter(
        document__in=share.staying, job=load.job_id, position__in={each.earlier_position for each in share.repeats}
    ).update(job=Subquery(heir.values("load__job")), position=Subquery(heir.values("position")))
    for repeat in share.repeats:
        if (first := heirs.setdefault(repeat.earlier_position, repeat)) is not repeat:
            repeat.earlier_job_id, repeat.earlier_position = first.load.job_id, first.position
            repeat.save()
    Repeat.objects.filter(pk__in=[repeat.pk for repeat in heirs.values()]).delete()


def _changes(load: Load, share: Share, aids: Aids) -> list[tuple[Document, dict[str, Any]]]:
    """A document that had its name, native and headers from a withdrawn copy takes those of a copy that stays."""
    changes, files, reread = [], [], []
    for document in share.staying:
        gone, kept = share.lost[document.pk], [copy for copy in share.left[document.pk] if copy.pk and copy.sha256]
        if not (gone and kept and gone[0].pk < kept[0].pk and gone[0].sha256 == document.sha256):
            continue
        columns: dict[str, Any] = {}
        if (name := PurePosixPath(kept[0].source).name) != document.name == PurePosixPath(gone[0].source).name:
            columns["name"] = name
        if kept[0].sha256 != document.sha256:
            blob = stored_blob(load.matter, kept[0].sha256)
            columns |= {"sha256": blob.sha256, "md5": blob.md5, "size": blob.size}
            files.append(File(name, blob))
            reread.append(columns)
        if columns:
            changes.append((document, columns))
    for columns, family in zip(reread, read_isolated(files, aids) if files else [], strict=True):
        if not family.members[0].content.exception:
            columns["metadata"] = family.members[0].content.metadata
    return changes
